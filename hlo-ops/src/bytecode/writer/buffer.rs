//! The numbers, lists and blobs that bytecode is made of.

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Buffer(pub Vec<u8>);

impl Buffer {
    pub fn byte(&mut self, byte: u8) -> &mut Self {
        self.0.push(byte);
        self
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    /// A varint. The zero bits at the low end of its first byte count the bytes that follow.
    pub fn number(&mut self, number: u64) -> &mut Self {
        match (u64::BITS - number.leading_zeros()).div_ceil(7).max(1) as usize {
            length @ ..=8 => {
                self.bytes(&((number << 1 | 1) << (length - 1)).to_le_bytes()[..length])
            }
            _ => self.byte(0).bytes(&number.to_le_bytes()),
        }
    }

    pub fn count(&mut self, count: usize) -> &mut Self {
        self.number(count as u64)
    }

    /// A number in zigzag form.
    pub fn signed(&mut self, number: i64) -> &mut Self {
        self.number((number << 1 ^ number >> 63) as u64)
    }

    /// A number with a flag in its lowest bit.
    pub fn flagged(&mut self, number: u64, flag: bool) -> &mut Self {
        self.number(number << 1 | u64::from(flag))
    }

    /// A number with its flag, if it has one.
    pub fn flagged_if(&mut self, number: u64, flag: Option<bool>) -> &mut Self {
        match flag {
            Some(flag) => self.flagged(number, flag),
            None => self.number(number),
        }
    }

    pub fn list(&mut self, numbers: &[u64]) -> &mut Self {
        numbers.iter().fold(self.count(numbers.len()), |buffer, &number| buffer.number(number))
    }

    pub fn signed_list(&mut self, numbers: &[i64]) -> &mut Self {
        numbers.iter().fold(self.count(numbers.len()), |buffer, &number| buffer.signed(number))
    }

    pub fn blob(&mut self, bytes: &[u8]) -> &mut Self {
        self.count(bytes.len()).bytes(bytes)
    }

    /// The bits of an integer or a float whose type has `width` of them, from 1 to 64.
    pub fn bits(&mut self, bits: u64, width: u32) -> &mut Self {
        let bits = bits & u64::MAX >> (64 - width);
        if width <= 8 { self.byte(bits as u8) } else { self.signed(bits as i64) }
    }

    pub fn double(&mut self, value: f64) -> &mut Self {
        self.bits(value.to_bits(), 64)
    }

    pub fn section(&mut self, id: u8, contents: &Self) -> &mut Self {
        self.byte(id).blob(&contents.0)
    }
}
