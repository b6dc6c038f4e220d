//! Each `tests/files/NAME.mlir` has `// RUN: hlo ...` lines, in which `%s` is the file. Every
//! command must succeed, and print what `NAME.out` holds, or nothing. `BLESS=1` rewrites those.

use std::{env, fs};

use crate::support::{hlo, in_package, succeeds};

#[test]
fn each_file_prints_what_is_expected() {
    let folder = in_package("tests/files");
    let paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|ext| ext == "mlir")) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let text = fs::read_to_string(&path).unwrap();
        let runs: Vec<_> = text.lines().filter_map(|l| l.strip_prefix("// RUN: hlo ")).collect();
        assert!(!runs.is_empty(), "{name} has no RUN line");
        let expectation = path.with_extension("out");
        for (index, arguments) in runs.into_iter().enumerate() {
            let printed = succeeds(hlo(&arguments.replace("%s", name)).current_dir(&folder));
            if index == 0 && !printed.is_empty() && env::var_os("BLESS").is_some() {
                fs::write(&expectation, &printed).unwrap();
            }
            // A file that only expects errors prints nothing.
            let expected = fs::read_to_string(&expectation).unwrap_or_default();
            assert_eq!(printed, expected.replace("\r\n", "\n"), "{name}: hlo {arguments}");
        }
    }
}
