//! Tensors written on the command line, such as `2x2xf32=1,2,3,4` or `64xf32=0.5`.

use anyhow::{Context, Result, anyhow, bail, ensure};
use hlo_backend::Tensor;
use hlo_ops::ir::{ElementType, FloatFormat, IntegerType, Type};

use super::{Contents, Encoding, Header, Source};
use hlo_opt::report::brief;

pub(super) fn open(ty: &str, values: &str) -> Result<Source> {
    let malformed =
        || format!("`{}` is not a shape and a type, as in 3xf32=1,2,3 or x=3xf32=1,2,3", brief(ty));
    let parsed = format!("tensor<{ty}>").parse::<Type>();
    let parsed = parsed.map_err(|error| anyhow!("{}: {}", malformed(), error.message()))?;
    let (element, shape) = (parsed.as_tensor())
        .and_then(|ty| Some((ty.element(), ty.static_shape()?)))
        .with_context(malformed)?;
    let count = shape.iter().fold(1, |count: usize, &size| count.saturating_mul(size));

    let is_separator = |c: char| c.is_whitespace() || ",[]()".contains(c);
    let words: Vec<_> = values.split(is_separator).filter(|word| !word.is_empty()).collect();
    let parts = if matches!(element, ElementType::Complex(_)) { 2 } else { 1 };
    let wanted = count.saturating_mul(parts);
    ensure!(
        words.len() == wanted || words.len() == parts,
        "{} takes {wanted} numbers, or {parts} to repeat, but there are {}",
        brief(ty),
        words.len()
    );
    let mut bytes = Vec::new();
    for word in words {
        let bits = match (element, element.stored_integer()) {
            (ElementType::Float(format) | ElementType::Complex(format), _) => float(word, *format)?,
            (_, Some(ty)) if ty.width() <= 64 => integer(word, ty)?,
            _ => bail!("a literal cannot have elements of type {element}"),
        };
        bytes.extend(&bits.to_le_bytes()[..element.byte_size() / parts]);
    }

    let header =
        Header { key: None, encoding: Encoding::Typed(element.clone()), shape: shape.into() };
    let read = move |_, tensor: &mut Tensor| {
        // Pages of zeros that are never written take no memory.
        if bytes.iter().any(|&byte| byte != 0) {
            let repeats = tensor.as_bytes_mut().chunks_exact_mut(bytes.len());
            repeats.for_each(|repeat| repeat.copy_from_slice(&bytes));
        }
        Ok(())
    };
    Ok(Source { headers: vec![header], contents: Contents::Unread(Box::new(read)) })
}

fn integer(word: &str, ty: IntegerType) -> Result<u64> {
    let value = match word.to_ascii_lowercase().as_str() {
        "true" if ty.is_bool() => Some(1),
        "false" if ty.is_bool() => Some(0),
        digits => digits.parse().ok().filter(|value| ty.range().contains(value)),
    };
    let (min, max) = ty.range().into_inner();
    Ok(value.with_context(|| format!("`{}` is not an integer from {min} to {max}", brief(word)))?
        as u64)
}

fn float(word: &str, format: FloatFormat) -> Result<u64> {
    // Going through f64 would round an f32 twice.
    let value = match format {
        FloatFormat::F32 => word.parse::<f32>().map(f64::from),
        _ => word.parse(),
    };
    let value = value.ok().with_context(|| format!("`{}` is not a number", brief(word)))?;
    let stored = format.round(value);
    let fits = if word.contains(|c: char| c.is_ascii_digit()) {
        stored.is_finite()
    } else {
        stored == value || (stored.is_nan() && value.is_nan())
    };
    ensure!(fits, "`{}` is beyond the range of {}", brief(word), format.name());
    Ok(format.encode(value))
}
