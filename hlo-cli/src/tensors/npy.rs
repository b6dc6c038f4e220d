//! NumPy's `.npy` format, versions 1 to 3.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use hlo_backend::Tensor;
use hlo_ops::ir::{ElementType, FloatFormat};

use super::encoding::{self, Encoding};
use super::{Contents, Header, Source};

const MAGIC: &[u8; 6] = b"\x93NUMPY";
/// The elements start at a multiple of this.
const ALIGNMENT: usize = 64;
/// A compressed header could be gigabytes of spaces. NumPy's own limit is 10,000.
const MAX_HEADER_BYTES: u64 = 1 << 20;

pub(super) fn open(path: &Path) -> Result<Source> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    ensure!(metadata.is_file(), "it is not a regular file");
    let size = metadata.len();
    let layout = Layout::read(&mut file, size)?;
    let path = path.to_owned();
    // Opened again later, because there may be more inputs than file handles.
    let read = move |_, tensor: &mut Tensor| read(File::open(&path)?, size, tensor);
    Ok(Source {
        headers: vec![layout.into_header(None)],
        contents: Contents::Unread(Box::new(read)),
    })
}

/// Reads a whole array of `size` bytes into `tensor`, which was made to fit its header.
pub(super) fn read(mut input: impl Read, size: u64, tensor: &mut Tensor) -> Result<()> {
    let layout = Layout::read(&mut input, size)?;
    let element_size = layout.encoding.byte_size();
    ensure!(
        layout.shape == tensor.shape() && element_size == tensor.element().byte_size(),
        "the file changed while it was being read"
    );
    let is_complex = matches!(tensor.element(), ElementType::Complex(_));
    let bytes = tensor.as_bytes_mut();
    let mut input = BufReader::new(input);
    let outcome = if layout.fortran_order {
        read_column_major(&mut input, &layout.shape, element_size, bytes)
    } else {
        input.read_exact(bytes)
    };
    match outcome {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
            bail!("there is less data than the header says")
        }
        outcome => outcome?,
    }
    // Reaching the end also makes an archive compare its checksum.
    ensure!(input.read(&mut [0])? == 0, "there is more data than the header says");
    if layout.big_endian {
        let number_size = if is_complex { element_size / 2 } else { element_size };
        bytes.chunks_exact_mut(number_size).for_each(<[u8]>::reverse);
    }
    Ok(())
}

/// Puts each element, arriving with the first index changing fastest, in its row-major place.
fn read_column_major(
    input: &mut impl Read,
    shape: &[usize],
    element_size: usize,
    bytes: &mut [u8],
) -> io::Result<()> {
    let mut index = vec![0; shape.len()];
    for _ in 0..bytes.len() / element_size {
        let place = index.iter().zip(shape).fold(0, |place, (at, size)| place * size + at);
        input.read_exact(&mut bytes[place * element_size..][..element_size])?;
        for (at, &size) in index.iter_mut().zip(shape) {
            *at += 1;
            if *at < size {
                break;
            }
            *at = 0;
        }
    }
    Ok(())
}

pub(super) fn write(out: &mut impl Write, tensor: &Tensor) -> Result<()> {
    let encoding = Encoding::in_numpy(tensor.element());
    let kind = match &encoding {
        Encoding::Raw(_) => 'V',
        Encoding::Typed(ElementType::I1) => 'b',
        Encoding::Typed(ElementType::Integer(ty)) if ty.is_signed() => 'i',
        Encoding::Typed(ElementType::Integer(_)) => 'u',
        Encoding::Typed(ElementType::Complex(_)) => 'c',
        Encoding::Typed(_) => 'f',
    };
    let size = encoding.byte_size();
    let order = if kind == 'V' || size == 1 { '|' } else { '<' };
    let shape: String = tensor.shape().iter().map(|size| format!("{size},")).collect();
    let dictionary =
        format!("{{'descr': '{order}{kind}{size}', 'fortran_order': False, 'shape': ({shape})}}");
    let preamble = MAGIC.len() + 4;
    let length = (preamble + dictionary.len() + 1).next_multiple_of(ALIGNMENT) - preamble;
    out.write_all(MAGIC)?;
    out.write_all(&[1, 0])?;
    out.write_all(&u16::try_from(length).context("too many dimensions")?.to_le_bytes())?;
    writeln!(out, "{dictionary:width$}", width = length - 1)?;
    Ok(out.write_all(&encoding::file_bytes(tensor))?)
}

/// What the header of an array says.
pub(super) struct Layout {
    encoding: Encoding,
    big_endian: bool,
    fortran_order: bool,
    shape: Vec<usize>,
}

impl Layout {
    /// Reads the header of an array and checks it against the array's whole `size` in bytes.
    pub(super) fn read(input: &mut impl Read, size: u64) -> Result<Self> {
        let mut start = [0; 8];
        if size >= start.len() as u64 {
            input.read_exact(&mut start)?;
        }
        ensure!(!start.starts_with(b"PK"), "this is a zip archive, whose name must end in .npz");
        ensure!(start.starts_with(MAGIC), "this is not in NumPy's .npy format");
        let width = match start[6] {
            1 => 2,
            2 | 3 => 4,
            version => bail!("version {version} of the .npy format is unknown"),
        };
        let mut length = [0; 4];
        input.read_exact(&mut length[..width]).context("the header is cut short")?;
        let length = u64::from(u32::from_le_bytes(length));
        let present = size.checked_sub((start.len() + width) as u64 + length);
        let present = present.context("the header is cut short")?;
        ensure!(length <= MAX_HEADER_BYTES, "the header is longer than {MAX_HEADER_BYTES} bytes");
        let mut text = Vec::new();
        input.take(length).read_to_end(&mut text)?;

        let layout = Self::parse(&String::from_utf8_lossy(&text))?;
        let element_size = layout.encoding.byte_size() as u64;
        let promised =
            layout.shape.iter().fold(element_size, |total, &n| total.saturating_mul(n as u64));
        ensure!(
            promised == present,
            "the header describes {promised} bytes of data, but there are {present}"
        );
        Ok(layout)
    }

    pub(super) fn into_header(self, key: Option<String>) -> Header {
        Header { key, encoding: self.encoding, shape: self.shape }
    }

    /// Reads a Python dictionary such as `{'descr': '<f4', 'fortran_order': False, 'shape': (2,)}`.
    fn parse(dictionary: &str) -> Result<Self> {
        let text = dictionary.replace('"', "'").replace(char::is_whitespace, "");
        let field = |key: &str, open: &str, close: &[char]| {
            let (_, rest) = text.split_once(&format!("'{key}':{open}"))?;
            Some(rest.split_once(close)?.0)
        };
        let descr = field("descr", "'", &['\'']).context("the header has no plain `descr`")?;
        let fortran_order = match field("fortran_order", "", &[',', '}']) {
            Some("True") => true,
            Some("False") => false,
            _ => bail!("the header's `fortran_order` is neither True nor False"),
        };
        // Python 2 wrote an `L` after long integers.
        let size = |text: &str| text.trim_end_matches('L').parse().ok();
        let shape = field("shape", "(", &[')'])
            .and_then(|sizes| sizes.split_terminator(',').map(size).collect())
            .context("the header's `shape` is not a tuple of sizes")?;
        let encoding = encoding_of(descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(descr))
            .with_context(|| {
                let hint =
                    if descr == "|O" { "; save the arrays of `jax.tree.leaves`" } else { "" };
                format!("NumPy's type `{descr:.20}` has no counterpart in programs{hint}")
            })?;
        Ok(Self { encoding, big_endian: descr.starts_with('>'), fortran_order, shape })
    }
}

fn encoding_of(code: &str) -> Option<Encoding> {
    let (kind, size) = code.split_at_checked(1)?;
    let size: u32 = size.parse().ok()?;
    Some(Encoding::Typed(match (kind, size) {
        // `ml_dtypes` saves float8_e5m2 as `f1`, and its other types as `V`.
        ("f", 1) => ElementType::Float(FloatFormat::F8E5M2),
        ("V", 1 | 2 | 4) => return Some(Encoding::Raw(size as usize)),
        ("b", 1) => ElementType::I1,
        ("i", 1 | 2 | 4 | 8) => ElementType::signless(8 * size),
        ("u", 1 | 2 | 4 | 8) => ElementType::unsigned(8 * size),
        ("f", 2) => ElementType::F16,
        ("f", 4) => ElementType::F32,
        ("f", 8) => ElementType::F64,
        ("c", 8) => ElementType::C64,
        ("c", 16) => ElementType::C128,
        _ => return None,
    }))
}
