//! Any bytes give a module or an error. A module reads back from its text, and no rewrite breaks it.

#![no_main]

use hlo_ops::text::{self, Chunk, ParseOptions, PrintOptions};
use hlo_ops::{Diagnostic, Module, rewrite};

type Pass = fn(&mut Module) -> Result<(), Diagnostic>;

const PASSES: [Pass; 4] =
    [rewrite::inline, rewrite::canonicalize, rewrite::cse, rewrite::legalize_chlo];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = ParseOptions::new().allow_unregistered(true);
    let parsed = text::decode("input", bytes.to_vec()).map_err(Into::into);
    let mut module = match parsed.and_then(|source| options.parse_chunk(&Chunk::whole(&source))) {
        Ok(module) => module,
        Err(errors) => return assert!(errors.to_string().contains("error: ")),
    };
    for form in [PrintOptions::new().debug_info(true), PrintOptions::new().generic(true)] {
        let printed = form.print(&module);
        match options.parse("printed", &printed) {
            Ok(again) => assert_eq!(again.to_string(), module.to_string()),
            // The printed form has an enclosing module, and spells out what the input may not.
            Err(errors) => assert!(errors.first().message().contains("the limit"), "{errors}"),
        }
    }
    for pass in PASSES {
        if pass(&mut module).is_err() {
            return;
        }
        module.verify().unwrap();
    }
});
