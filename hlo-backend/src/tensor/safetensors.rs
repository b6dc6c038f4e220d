//! The `.safetensors` format: a length, a JSON table of tensors, then their bytes.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::sync::Arc;

use hlo_ops::ir::{ElementType, FloatFormat};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use super::weights::{SharedBytes, Weight};
use super::{Tensor, TensorView, Weights};

/// The format's own limit on the size of the table.
const TABLE_LIMIT: u64 = 100_000_000;

static TYPES: [(Dtype, ElementType); 19] = [
    (Dtype::BOOL, ElementType::I1),
    (Dtype::I8, ElementType::I8),
    (Dtype::I16, ElementType::I16),
    (Dtype::I32, ElementType::I32),
    (Dtype::I64, ElementType::I64),
    (Dtype::U8, ElementType::U8),
    (Dtype::U16, ElementType::U16),
    (Dtype::U32, ElementType::U32),
    (Dtype::U64, ElementType::U64),
    (Dtype::F8_E4M3, ElementType::Float(FloatFormat::F8E4M3FN)),
    (Dtype::F8_E4M3FNUZ, ElementType::Float(FloatFormat::F8E4M3FNUZ)),
    (Dtype::F8_E5M2, ElementType::Float(FloatFormat::F8E5M2)),
    (Dtype::F8_E5M2FNUZ, ElementType::Float(FloatFormat::F8E5M2FNUZ)),
    (Dtype::F8_E8M0, ElementType::Float(FloatFormat::F8E8M0FNU)),
    (Dtype::BF16, ElementType::BF16),
    (Dtype::F16, ElementType::F16),
    (Dtype::F32, ElementType::F32),
    (Dtype::F64, ElementType::F64),
    (Dtype::C64, ElementType::C64),
];

impl Weights {
    /// Copies a `.safetensors` file into memory.
    ///
    /// # Errors
    /// If the file cannot be opened, and as [`read`](Self::read).
    ///
    /// ```no_run
    /// let weights = hlo_backend::Weights::open("model.safetensors")?;
    /// for (name, tensor) in weights.iter() {
    ///     println!("{name}: {}", tensor.ty());
    /// }
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::read(File::open(path)?)
    }

    /// Maps a `.safetensors` file into memory, so that a tensor is read only when it is used.
    ///
    /// Tensors that the file does not align to their element size are copied, as is all of a file
    /// that cannot be mapped.
    ///
    /// # Safety
    /// Nothing may write or truncate the file while these weights, or executables that bind them,
    /// live. Deleting it or renaming another onto it is harmless.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    ///
    /// ```no_run
    /// // SAFETY: this file is never changed once it has been downloaded.
    /// let weights = unsafe { hlo_backend::Weights::map("model.safetensors") }?;
    /// # Ok::<(), std::io::Error>(())
    /// ```
    #[allow(unsafe_code)]
    pub unsafe fn map(path: impl AsRef<Path>) -> io::Result<Self> {
        let file = File::open(path)?;
        // SAFETY: the mapping is only read, and the caller promises that the file does not change.
        match unsafe { memmap2::Mmap::map(&file) } {
            Ok(mapping) => parse(Arc::new(mapping)),
            Err(_) => Self::read(file),
        }
    }

    /// Copies all of `input`, which is in the `.safetensors` format, into memory.
    ///
    /// # Errors
    /// Those of `input`, and [invalid data](ErrorKind::InvalidData) if it is malformed or has a
    /// packed element type.
    ///
    /// ```
    /// use hlo_backend::{Tensor, Weights};
    ///
    /// let bias = Tensor::from_slice(&[2], &[0.5f32, 1.5])?;
    /// let mut file = Vec::new();
    /// Weights::from_iter([("bias", bias.clone())]).write(&mut file)?;
    /// assert_eq!(Weights::read(&file[..])?.get("bias"), Some(bias.view()));
    /// assert!(Weights::read(&file[..file.len() - 1]).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read(mut input: impl Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        input.read_to_end(&mut bytes)?;
        bytes.shrink_to_fit();
        parse(Arc::new(bytes))
    }

    /// Writes the tensors in the `.safetensors` format.
    ///
    /// # Errors
    /// Those of `out`, and [invalid data](ErrorKind::InvalidData) for an element type that the
    /// format lacks.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        write(&mut out, self.iter().collect())
    }
}

fn malformed(message: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, message.into())
}

fn parse(file: SharedBytes) -> io::Result<Weights> {
    let bytes = (*file).as_ref();
    let (length, rest) = (bytes.split_first_chunk())
        .map(|(length, rest)| (u64::from_le_bytes(*length), rest))
        .filter(|&(length, _)| length <= TABLE_LIMIT)
        .ok_or_else(|| malformed("this is not in the safetensors format"))?;
    let (table, data) = rest
        .split_at_checked(length as usize)
        .ok_or_else(|| malformed("the header is cut short"))?;
    // Reading the table checks that the tensors' sizes and offsets agree.
    let table: Metadata = serde_json::from_slice(table).map_err(|error| {
        malformed(format!("the header is malformed: {:.200}", error.to_string()))
    })?;
    let (promised, present) = (table.data_len(), data.len());
    if promised != present {
        let fault =
            format!("the header describes {promised} bytes of data, but there are {present}");
        return Err(malformed(fault));
    }
    let data_start = bytes.len() - present;
    let entry = |(name, info): (String, &TensorInfo)| {
        let (_, element) = (TYPES.iter().find(|(dtype, _)| *dtype == info.dtype))
            .ok_or_else(|| malformed(format!("`{name:.80}` has the packed type {}", info.dtype)))?;
        let range = data_start + info.data_offsets.0..data_start + info.data_offsets.1;
        let stored = &bytes[range.clone()];
        let is_boolean = *element == ElementType::I1;
        let is_usable = !stored.is_empty()
            && TensorView::from_bytes(element.clone(), &info.shape, stored).is_ok()
            && !(is_boolean && stored.iter().any(|&byte| byte > 1));
        if is_usable {
            let shape = info.shape[..].into();
            return Ok((name, Weight::within(element.clone(), shape, file.clone(), range)));
        }
        let mut copy = Tensor::from_bytes(element.clone(), &info.shape, stored)
            .map_err(|error| malformed(format!("`{name:.80}`: {}", error.message())))?;
        if is_boolean {
            copy.as_bytes_mut().iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        }
        Ok((name, copy.into()))
    };
    table.tensors().into_iter().map(entry).collect::<io::Result<_>>().map(Weights)
}

fn write(out: &mut dyn Write, mut tensors: Vec<(&str, TensorView<'_>)>) -> io::Result<()> {
    // With the widest elements first, every tensor is aligned for readers that map the file.
    tensors.sort_by_key(|(_, tensor)| std::cmp::Reverse(tensor.element().byte_size()));
    let (mut entries, mut end) = (Vec::new(), 0);
    for (name, tensor) in &tensors {
        let element = tensor.element();
        let &(dtype, _) = (TYPES.iter().find(|(_, ty)| *ty == super::stored_as(element)))
            .ok_or_else(|| malformed(format!("safetensors has no type for {element}")))?;
        let data_offsets = (end, end + tensor.as_bytes().len());
        end = data_offsets.1;
        let info = TensorInfo { dtype, shape: tensor.shape().to_vec(), data_offsets };
        entries.push((name.to_string(), info));
    }
    let table = Metadata::new(None, entries).map_err(|error| malformed(error.to_string()))?;
    let mut table = serde_json::to_vec(&table)?;
    table.resize(table.len().next_multiple_of(8), b' ');
    out.write_all(&(table.len() as u64).to_le_bytes())?;
    out.write_all(&table)?;
    tensors.iter().try_for_each(|(_, tensor)| out.write_all(tensor.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aligned_tensors_stay_in_the_file_and_others_are_copied() {
        let table = r#"{"w":{"dtype":"F32","shape":[1],"data_offsets":[0,4]},
            "b":{"dtype":"BOOL","shape":[2],"data_offsets":[4,6]}}"#;
        for padding in 0..4 {
            let table = format!("{table:0$}", table.len().next_multiple_of(4) + padding);
            let length = (table.len() as u64).to_le_bytes();
            let bytes = [&length, table.as_bytes(), &1.5f32.to_le_bytes(), &[0, 7]].concat();
            let file = Tensor::from_slice(&[bytes.len()], &bytes).unwrap().bytes;
            let within = file.as_slice().as_ptr_range();
            let weights = parse(Arc::new(file)).unwrap();
            let (w, b) = (weights.get("w").unwrap(), weights.get("b").unwrap());
            assert_eq!(w.as_slice::<f32>().unwrap(), [1.5]);
            assert_eq!(b.as_slice::<bool>().unwrap(), [false, true]);
            assert!(padding > 0 || within.contains(&w.as_bytes().as_ptr()));
        }
    }
}
