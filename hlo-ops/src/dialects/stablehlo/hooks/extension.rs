//! The rules of `custom_call`, `composite` and `async_start` that look beyond types.

use super::{AsyncStart, Composite, CustomCall, CustomCallApiVersion, OutputOperandAlias};
use crate::dialect::hooks::{Effects, Verify, VerifyLinks};
use crate::dialects::func::Func;
use crate::dialects::stablehlo::traits;
use crate::ir::{Attribute, Diagnostic, SymbolTable, Type};

impl Verify for CustomCall<'_> {
    fn verify(self) -> Result<(), Diagnostic> {
        self.check_backend_config()?;
        self.output_operand_aliases().iter().try_for_each(|alias| self.check_alias(alias))?;
        self.check_buffer_target()
    }
}

impl Effects for CustomCall<'_> {
    fn has_no_effects(self) -> bool {
        let touches_buffer = self.inputs().types().chain(self.results().types()).any(holds_buffer);
        // Test programs call their assertions without saying that they have effects.
        !(self.has_side_effect() || touches_buffer || self.call_target_name().starts_with("check."))
    }
}

fn holds_buffer(ty: &Type) -> bool {
    match ty {
        Type::Tuple(members) => members.iter().any(holds_buffer),
        _ => ty.as_memref().is_some(),
    }
}

impl CustomCall<'_> {
    fn check_backend_config(self) -> Result<(), Diagnostic> {
        let is_typed = self.api_version() == CustomCallApiVersion::ApiVersionTypedFfi;
        match self.backend_config() {
            None => Ok(()),
            Some(Attribute::Dictionary(_)) if is_typed => Ok(()),
            Some(Attribute::String(_)) if !is_typed => Ok(()),
            Some(_) => Err(self.error(
                "needs a dictionary as `backend_config` for `api_version` 4, and a string otherwise",
            )),
        }
    }

    fn check_alias(self, alias: &OutputOperandAlias) -> Result<(), Diagnostic> {
        let index = alias.operand_index();
        let operand = usize::try_from(index).ok().and_then(|index| self.inputs().get(index));
        let operand = operand
            .ok_or_else(|| self.error(format_args!("aliases operand {index}, which it lacks")))?;
        let output = match self.results().single() {
            Some(result) => result.ty().clone(),
            None => Type::Tuple(self.results().types().cloned().collect()),
        };
        let part = |whole: &Type, path: &[i64]| {
            member_at(whole, path).cloned().ok_or_else(|| {
                self.error(format_args!("aliases member {path:?} of {whole}, which has none there"))
            })
        };
        let input = part(operand.ty(), alias.operand_tuple_indices())?;
        let output = part(&output, alias.output_tuple_indices())?;
        if input == output {
            return Ok(());
        }
        Err(self.error(format_args!("aliases an operand of type {input} to an output of {output}")))
    }

    /// The targets that create buffers and convert between them and tensors have fixed signatures.
    fn check_buffer_target(self) -> Result<(), Diagnostic> {
        let inputs: Vec<_> = self.inputs().types().collect();
        let results: Vec<_> = self.results().types().collect();
        let mirrors = |tensor: &[&Type], buffer: &[&Type]| match (tensor, buffer) {
            ([Type::Tensor(tensor)], [Type::MemRef(buffer)]) => {
                tensor.dims() == buffer.dims() && tensor.element() == buffer.element()
            }
            _ => false,
        };
        let target = self.call_target_name();
        let signature = match target {
            "CreateBuffer" if !(inputs.is_empty() && matches!(results[..], [Type::MemRef(_)])) => {
                "takes nothing and returns one buffer"
            }
            "Pin" if !mirrors(&inputs, &results) => "takes a tensor and returns a buffer like it",
            "Unpin" if !mirrors(&results, &inputs) => "takes a buffer and returns a tensor like it",
            _ => return Ok(()),
        };
        Err(self.error(format_args!("calls `{target}`, which {signature}")))
    }
}

/// The type that `path` leads to through nested tuples.
fn member_at<'t>(ty: &'t Type, path: &[i64]) -> Option<&'t Type> {
    path.iter().try_fold(ty, |ty, &index| match ty {
        Type::Tuple(members) => members.get(usize::try_from(index).ok()?),
        _ => None,
    })
}

impl VerifyLinks for Composite<'_> {
    fn verify_links(self, symbols: &SymbolTable<'_>) -> Result<(), Diagnostic> {
        let name = self.attribute("name").and_then(Attribute::as_str).unwrap_or_default();
        if !is_namespaced(name) {
            return Err(self.error(format_args!("breaks C1: `{name}` is not like `dialect.op`")));
        }
        let callee = self.decomposition();
        let Some(function) = symbols.get(callee).and_then(|op| op.cast::<Func>()) else {
            return Err(self.error(format_args!("breaks C2: there is no function @{callee}")));
        };
        if !self.inputs().types().eq(function.argument_types()) {
            return Err(self.error(format_args!("breaks C3: @{callee} takes other types")));
        }
        if !self.results().types().eq(function.result_types()) {
            return Err(self.error(format_args!("breaks C4: @{callee} returns other types")));
        }
        Ok(())
    }
}

fn is_namespaced(name: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c))
    };
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.contains('.')
        && name.split('.').all(is_word)
}

impl Verify for AsyncStart<'_> {
    fn verify(self) -> Result<(), Diagnostic> {
        match self.body().ops().take(3).collect::<Vec<_>>()[..] {
            [op, _terminator] if op.has_trait(traits::ASYNCHRONOUS) => Ok(()),
            _ => Err(self.error("must hold exactly one collective or slicing op")),
        }
    }
}
