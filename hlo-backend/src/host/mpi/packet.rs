//! What ranks tell each other, and its bytes.

use hlo_ops::ir::Type;

use crate::tensor::Tensor;

/// The messages that a rank has sent to each other rank during this call, and received from each.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Counts {
    pub sent: Vec<usize>,
    pub received: Vec<usize>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Packet<Tensors = Vec<Tensor>> {
    /// The sender's part of a collective, or what it sends on a channel.
    Message { channel: Option<i64>, purpose: String, tensors: Tensors },
    /// The sender can do nothing until another message comes.
    Waiting(Counts),
    /// The sender's last packet of this call, with its results if the others need them.
    Finished(Tensors),
    /// Its last packet of this call, with its error.
    Failed(String),
    /// Its last packet of all.
    Left,
}

impl Packet<&[Tensor]> {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Writer(Vec::new());
        match self {
            Self::Message { channel: None, purpose, tensors } => {
                out.number(0).bytes(purpose.as_bytes()).tensors(tensors)
            }
            Self::Message { channel: Some(handle), purpose, tensors } => {
                out.number(1).number(*handle as u64).bytes(purpose.as_bytes()).tensors(tensors)
            }
            Self::Waiting(counts) => out.number(2).sizes(&counts.sent).sizes(&counts.received),
            Self::Finished(results) => out.number(3).tensors(results),
            Self::Failed(error) => out.number(4).bytes(error.as_bytes()),
            Self::Left => out.number(5),
        };
        out.0
    }
}

impl Packet {
    /// `None` if the bytes are not from [`encode`](Packet::encode), or memory has run out.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let mut from = Reader(bytes);
        Some(match from.number()? {
            kind @ (0 | 1) => Self::Message {
                channel: if kind == 1 { Some(from.number()? as i64) } else { None },
                purpose: from.text()?.to_owned(),
                tensors: from.tensors()?,
            },
            2 => Self::Waiting(Counts { sent: from.sizes()?, received: from.sizes()? }),
            3 => Self::Finished(from.tensors()?),
            4 => Self::Failed(from.text()?.to_owned()),
            5 => Self::Left,
            _ => return None,
        })
    }
}

struct Writer(Vec<u8>);

impl Writer {
    fn number(&mut self, number: u64) -> &mut Self {
        self.0.extend(number.to_le_bytes());
        self
    }

    fn sizes(&mut self, sizes: &[usize]) -> &mut Self {
        sizes.iter().fold(self.number(sizes.len() as u64), |out, &size| out.number(size as u64))
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.number(bytes.len() as u64).0.extend_from_slice(bytes);
        self
    }

    fn tensors(&mut self, tensors: &[Tensor]) -> &mut Self {
        tensors.iter().fold(self.number(tensors.len() as u64), |out, tensor| {
            out.bytes(tensor.ty().to_string().as_bytes()).bytes(tensor.as_bytes())
        })
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn number(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?))
    }

    fn size(&mut self) -> Option<usize> {
        self.number()?.try_into().ok()
    }

    fn sizes(&mut self) -> Option<Vec<usize>> {
        (0..self.number()?).map(|_| self.size()).collect()
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.size()?;
        self.0.split_off(..length)
    }

    fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.bytes()?).ok()
    }

    fn tensors(&mut self) -> Option<Vec<Tensor>> {
        (0..self.number()?).map(|_| self.tensor()).collect()
    }

    fn tensor(&mut self) -> Option<Tensor> {
        let ty: Type = self.text()?.parse().ok()?;
        Tensor::from_bytes(ty.element()?.clone(), ty.static_shape()?, self.bytes()?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_comes_back_whole_or_not_at_all() {
        let tensors = vec![
            Tensor::from_slice(&[2, 1], &[1.5f32, f32::NAN]).unwrap(),
            Tensor::from_slice::<bool>(&[0], &[]).unwrap(),
        ];
        let (channel, purpose) = (Some(-7), "`send`".to_owned());
        let bytes =
            Packet::Message { channel, purpose: purpose.clone(), tensors: &tensors[..] }.encode();
        assert_eq!(Packet::decode(&bytes), Some(Packet::Message { channel, purpose, tensors }));
        assert!((0..bytes.len()).all(|length| Packet::decode(&bytes[..length]).is_none()));
    }
}
