//! What people save in place of MLIR text, and what to do about it.

use crate::bytecode::{self, MAGIC};
use crate::ir::{Diagnostic, Location};

const READ_INSTEAD: &str = "`hlo_ops::read` takes it as well as text";
const LOWER_AGAIN: &str =
    "for StableHLO text, save `jax.export.export(jax.jit(f))(*args).mlir_module()`";

pub(super) struct Format {
    name: &'static str,
    advice: &'static str,
}

impl Format {
    pub fn refusal(&self, location: Location) -> Diagnostic {
        let message = format!("this is {}, and not MLIR text", self.name);
        Diagnostic::new(location, message).with_note(self.advice)
    }
}

/// The format of `text`, which starts at its first token.
pub(super) fn text_format(text: &str) -> Option<Format> {
    let starts = |fields: &[&str]| fields.iter().any(|field| text.starts_with(field));
    let name = if text.split_ascii_whitespace().next() == Some("HloModule") {
        "XLA's `HloModule` text"
    } else if starts(&["name:", "hlo_module {", "hlo {"]) && text.contains("computations {") {
        "an HLO proto in the text format"
    } else {
        return None;
    };
    Some(Format { name, advice: LOWER_AGAIN })
}

/// The format of `bytes`, if it is one that is not text.
pub(super) fn binary_format(bytes: &[u8]) -> Option<Format> {
    // An export is a FlatBuffer, which starts with the small, aligned offset of its root.
    let is_flat_buffer = matches!(bytes, [low, _, 0, 0, ..] if low % 4 == 0);
    if !is_flat_buffer && !bytes.starts_with(MAGIC) {
        return proto_format(bytes);
    }
    Some(match memchr::memmem::find(bytes, MAGIC)? {
        0 => Format { name: "MLIR bytecode", advice: READ_INSTEAD },
        _ if bytecode::find(bytes).is_some() => {
            Format { name: "a serialized `jax.export`", advice: READ_INSTEAD }
        }
        _ => Format {
            name: "a serialized `jax.export` that is cut short or damaged",
            advice: LOWER_AGAIN,
        },
    })
}

/// Recognises XLA's `HloModuleProto`, alone or as the first field of an `HloProto`, which may be the
/// first of an `HloSnapshot`. A small one can be valid UTF-8.
fn proto_format(bytes: &[u8]) -> Option<Format> {
    let messages = std::iter::successors(Some(bytes), |message| Some(field(message, 1)?.0));
    Some(match messages.take(3).position(is_hlo_module)? {
        0 => Format {
            name: "an HLO proto (`HloModuleProto`)",
            advice: "for the text, save `str(jax.extend.mlir.deserialize_portable_artifact(jax.extend.mlir.hlo_to_stablehlo(data), jax.interpreters.mlir.make_ir_context()))` after `import jax.extend`",
        },
        _ => Format { name: "an HLO proto (`HloProto` or `HloSnapshot`)", advice: LOWER_AGAIN },
    })
}

/// Whether `message` starts with its name, that of its entry and a computation.
fn is_hlo_module(message: &[u8]) -> bool {
    let after_name = |bytes, number| {
        let (name, rest) = field(bytes, number)?;
        name.iter().all(|byte| !byte.is_ascii_control()).then_some(rest)
    };
    let rest = after_name(message, 1).and_then(|rest| after_name(rest, 2));
    rest.is_some_and(|rest| field(rest, 3).is_some())
}

/// The contents of the length-delimited protobuf field `number` that `bytes` start with, and the rest.
fn field(bytes: &[u8], number: u8) -> Option<(&[u8], &[u8])> {
    let bytes = bytes.strip_prefix(&[number << 3 | 2])?;
    let (varint, rest) = bytes.split_at(1 + bytes.iter().take(5).position(|&byte| byte < 0x80)?);
    let length = varint.iter().rfold(0, |length, &byte| length << 7 | usize::from(byte & 0x7f));
    rest.split_at_checked(length)
}
