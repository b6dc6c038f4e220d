//! Any bytes give a module or an error. A module that can be written reads back, and then stays the same.

#![no_main]

use hlo_ops::bytecode::{self, Version};
use hlo_ops::text::ParseOptions;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytecode::find(bytes).is_none() {
        return;
    }
    let options = ParseOptions::new().allow_unregistered(true);
    let module = match options.read("input", bytes) {
        Ok(module) => module,
        Err(errors) => return assert!(errors.to_string().contains("error: ")),
    };
    for version in [Version::MINIMUM, Version::new(1, 11, 0), Version::CURRENT] {
        let Ok(written) = bytecode::write(&module, version) else { continue };
        match options.read("written", &written) {
            Ok(again) => {
                let rewritten = bytecode::write(&again, version).unwrap();
                let last = options.read("rewritten", &rewritten).unwrap();
                assert_eq!(last.to_string(), again.to_string());
            }
            // The written form has an enclosing module, and may be shorter than the input.
            Err(errors) => assert!(errors.first().message().contains("the limit"), "{errors}"),
        }
    }
});
