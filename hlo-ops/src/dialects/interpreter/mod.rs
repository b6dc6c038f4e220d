//! The op with which StableHLO's own tests run a grid of processes.
//!
//! ```
//! use hlo_ops::dialects::interpreter::RunParallel;
//!
//! assert_eq!(RunParallel::def().name(), "interpreter.run_parallel");
//! ```

use crate::dialect::hooks::VerifyLinks;
use crate::dialects::func::Func;
use crate::ir::{Diagnostic, SymbolTable, Type};

hlo_macros::builtin_dialect!("interpreter");

impl VerifyLinks for RunParallel<'_> {
    fn verify_links(self, symbols: &SymbolTable<'_>) -> Result<(), Diagnostic> {
        let function = |name: &str| {
            let found = symbols.get(name).and_then(|op| op.cast::<Func>());
            found.ok_or_else(|| self.error(format_args!("names @{name}, which is no function")))
        };
        let (mut inputs, mut results) = (Vec::<&Type>::new(), Vec::<&Type>::new());
        for name in self.programs().into_iter().flatten() {
            let program = function(name)?;
            inputs.extend(program.argument_types());
            results.extend(program.result_types());
        }
        if !self.inputs().types().eq(inputs) || !self.results().types().eq(results) {
            return Err(self.error("must take and return what its `programs` do, in order"));
        }
        self.infeed().into_iter().flatten().try_for_each(|name| function(name).map(drop))
    }
}
