//! The life of buffers, their single elements, and the way between buffers and tensors.
//!
//! ```
//! use hlo_ops::dialects::memref::Alloc;
//!
//! let text = "func.func @f() {
//!     %buffer = memref.alloc() : memref<4xf32>
//!     return
//! }";
//! let module = hlo_ops::text::parse("f.mlir", text)?;
//! let op = module.walk().find_map(|op| op.cast::<Alloc>()).unwrap();
//! assert!(op.results().at(0).ty().as_memref().is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::dialect::hooks::{Canonicalize, Syntax, Verify};
use crate::ir::{Builder, Diagnostic, Op, OpId, ValueId};
use crate::text::{OpParts, Parser, Printer, Slot};

hlo_macros::builtin_dialect!("memref");

impl Canonicalize for Dealloc<'_> {
    /// A buffer that is only freed need not be made.
    fn canonicalize(
        op: OpId,
        builder: &mut Builder<'_>,
    ) -> Result<Option<Vec<ValueId>>, Diagnostic> {
        let buffer = builder.module().op(op).operands().at(0);
        Ok((buffer.defined_by::<Alloc>().is_some() && buffer.uses().len() == 1).then(Vec::new))
    }
}

impl Verify for Cast<'_> {
    fn verify(self) -> Result<(), Diagnostic> {
        let (from, to) = (self.source().ty(), self.result().ty());
        let [Some(old), Some(new)] = [from, to].map(|ty| ty.as_memref()?.layout()) else {
            return Ok(());
        };
        let strides = old.strides().iter().copied().zip(new.strides().iter().copied());
        let mut pairs = strides.chain([(old.offset(), new.offset())]);
        match pairs.any(|pair| matches!(pair, (Some(old), Some(new)) if old != new)) {
            true => Err(self.error(format_args!("cannot change the layout of {from} to {to}"))),
            false => Ok(()),
        }
    }
}

/// Skips the promises about aliasing that `bufferization` ops make, which nothing here relies on.
fn skip_promises(parser: &mut Parser<'_>) {
    parser.eat("restrict");
    parser.eat("writable");
}

/// Writes the operands and the type of the last, which is the buffer.
fn print_with_buffer_type(printer: &mut Printer, op: Op<'_>) -> Option<()> {
    let buffer = op.operands().types().last()?;
    printer.text(" ").values(op.operands()).attribute_dictionary(op, &[]).text(" : ").ty(buffer);
    Some(())
}

impl Syntax for TensorLoad<'_> {
    fn parse(parser: &mut Parser<'_>, op: &mut OpParts) -> Result<(), Diagnostic> {
        parser.slot(op, Slot::Operand(0))?;
        skip_promises(parser);
        parser.attribute_dictionary(op)?;
        parser.expect(":")?;
        parser.slot(op, Slot::OperandType(0))?;
        if parser.eat("to") { parser.slot(op, Slot::ResultType(0)) } else { Ok(()) }
    }

    fn print(printer: &mut Printer, op: Op<'_>) -> Option<()> {
        let (buffer, tensor) = (op.operands().at(0).ty(), op.results().at(0).ty());
        print_with_buffer_type(printer, op)?;
        let has_encoding = tensor.as_tensor()?.encoding().is_some();
        if (buffer.dims(), buffer.element()) != (tensor.dims(), tensor.element()) || has_encoding {
            printer.text(" to ").ty(tensor);
        }
        Some(())
    }
}

impl Syntax for TensorStore<'_> {
    fn parse(parser: &mut Parser<'_>, op: &mut OpParts) -> Result<(), Diagnostic> {
        parser.slot(op, Slot::Operand(0))?;
        let materializes = parser.eat("in");
        if materializes {
            skip_promises(parser);
        } else {
            parser.expect(",")?;
        }
        parser.slot(op, Slot::Operand(1))?;
        parser.attribute_dictionary(op)?;
        parser.expect(":")?;
        match materializes {
            true => parser.functional_type(op, Slot::AllOperandTypes, Slot::AllResultTypes),
            false => parser.slot(op, Slot::OperandType(1)),
        }
    }

    fn print(printer: &mut Printer, op: Op<'_>) -> Option<()> {
        print_with_buffer_type(printer, op)
    }
}
