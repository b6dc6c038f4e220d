//! Tensor files and literals. `tests/tensors/make.py` wrote the files that these read.

use std::io::{Cursor, Write};

use crate::support::{Folder, SUBTRACT, assert_contains, identity};

/// What the identity on `ty` prints for `input`, without spaces.
#[track_caller]
fn read(ty: &str, input: &str) -> String {
    let printed = Folder::with_program(identity(ty)).succeeds(&format!("run p.mlir -i {input}"));
    printed.replace(char::is_whitespace, "").strip_prefix("out0=").unwrap().to_owned()
}

#[test]
fn npy_in_every_version_order_and_endianness() {
    for name in ["v1", "v2", "v3", "fortran", "big_endian"] {
        let cube = read("2x3x2xi32", &format!("cube_{name}.npy"));
        assert_eq!(cube, "[[[0,1],[2,3],[4,5]],[[6,7],[8,9],[10,11]]]", "{name}");
    }
}

#[test]
fn npy_elements_become_the_parameters_type() {
    for (ty, file, values) in [
        ("2xcomplex<f32>", "complex_big_endian.npy", "(1,2),(-3,0.5)"),
        ("2xbf16", "bf16.npy", "1.5,-2"),
        ("2xf8E5M2", "f8e5m2.npy", "1.5,-2"),
        ("2xi4", "i4.npy", "7,-2"),
    ] {
        assert_eq!(read(ty, file), read(ty, &format!("{ty}={values}")));
    }
    let folder = Folder::with_program(identity("2xf16"));
    assert_contains(&folder.refuses("run p.mlir -i bf16.npy"), "not tensor<2xV2>");
    let folder = Folder::with_program(identity("2xf8E4M3FN"));
    assert_contains(&folder.refuses("run p.mlir -i f8e5m2.npy"), "not tensor<2xf8E5M2>");
}

#[test]
fn keys_find_their_parameters() {
    let folder = Folder::with_program(SUBTRACT);
    folder.write("SHOUTING.NPZ", folder.read("unnamed.npz"));
    for inputs in [
        "unnamed.npz",
        "numbered.npz",
        "named_deflated.npz",
        "zip64.npz",
        "SHOUTING.NPZ",
        "checkpoint.safetensors -i 2xi32=10,20",
        "2xi32=10,20 -i checkpoint.safetensors",
    ] {
        assert_eq!(folder.succeeds(&format!("run p.mlir -i {inputs}")), "out0 = [9, 18]\n");
    }
    assert_contains(&folder.refuses("run p.mlir -i checkpoint.safetensors"), "ignored");
    let other = Folder::with_program(identity("2xi32"));
    for file in ["named_deflated.npz", "checkpoint.safetensors"] {
        assert_contains(&other.refuses(&format!("run p.mlir -i {file}")), "names no parameter");
    }
}

#[test]
fn saved_results_hold_the_bytes_that_numpy_writes() {
    for (ty, file, descr, size) in [
        ("2x3x2xi32", "cube_v1.npy", "'<i4', 'fortran_order': False, 'shape': (2,3,2,)", 48),
        ("2xbf16", "bf16.npy", "'|V2'", 4),
        ("2xi4", "i4.npy", "'|V1'", 2),
    ] {
        let folder = Folder::with_program(identity(ty));
        folder.succeeds(&format!("run p.mlir -i {file} -o out.npy"));
        let (ours, numpys) = (folder.read("out.npy"), folder.read(file));
        assert_contains(&String::from_utf8_lossy(&ours), descr);
        assert_eq!(ours.len() % 64, size);
        assert_eq!(ours[ours.len() - size..], numpys[numpys.len() - size..]);
    }
}

#[test]
fn saved_archives_read_back_by_result_number() {
    let folder = Folder::with_program(
        r#"func.func @main(%a: tensor<3xi1> loc("out0"), %b: tensor<i64> loc("out1"))
            -> (tensor<3xi1>, tensor<i64>) { return %a, %b : tensor<3xi1>, tensor<i64> }"#,
    );
    for file in ["out.npz", "out.SafeTensors"] {
        assert_eq!(
            folder.succeeds(&format!("run p.mlir -i 3xi1=1,false,1 -i i64=-9 -o {file}")),
            ""
        );
        let printed = folder.succeeds(&format!("run p.mlir -i {file}"));
        assert_eq!(printed, "out0 = [true, false, true]\nout1 = -9\n");
    }
}

fn archive(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn an_archive_may_be_made_by_hand() {
    let folder = Folder::with_program(identity("2x3x2xi32"));
    let cube = folder.read("cube_v1.npy");
    let entries = [("__MACOSX/._arg0.NPY", &b"junk"[..]), ("empty/", b""), ("arg0.NPY", &cube)];
    folder.write("a.npz", archive(&entries));
    assert_eq!(
        folder.succeeds("run p.mlir -i a.npz"),
        folder.succeeds("run p.mlir -i cube_v1.npy")
    );
}

#[test]
fn a_file_that_lies_is_refused() {
    let folder = Folder::with_program(identity("2x3x2xi32"));
    let cube = folder.read("cube_v1.npy");
    let edited = |from: &str, to: &str| {
        let at = cube.windows(from.len()).position(|bytes| bytes == from.as_bytes()).unwrap();
        [&cube[..at], to.as_bytes(), &cube[at + to.len()..]].concat()
    };
    let endless_header = [&b"\x93NUMPY\x02\0\0\0\x20\0"[..], &vec![b' '; 1 << 21]].concat();
    let checkpoint = folder.read("checkpoint.safetensors");
    for (name, bytes, message) in [
        ("a.npy", cube[..cube.len() - 1].to_vec(), "48 bytes of data, but there are 47"),
        ("a.npy", [&cube[..], &[0]].concat(), "48 bytes of data, but there are 49"),
        ("a.npy", edited("(2, 3", "(9999999999, 9999999999)}"), "but there are 48"),
        ("a.npy", edited("(2, 3", "(2,-3"), "not a tuple of sizes"),
        ("a.npy", edited("False", "Maybe"), "neither True nor False"),
        ("a.npy", edited("NUMPY", "NUMPY\x07"), "version 7"),
        ("a.npy", cube[..40].to_vec(), "cut short"),
        ("a.npy", vec![], "not in NumPy's .npy format"),
        ("a.npy", folder.read("strings.npy"), "`<U1` has no counterpart"),
        ("a.npy", folder.read("unnamed.npz"), "must end in .npz"),
        ("a.npz", archive(&[("a.npy", &endless_header)]), "the header is longer than"),
        ("a.npz", archive(&[(&"x".repeat(60_000), b"")]), "x...: this is not in NumPy's"),
        ("a.npz", cube.clone(), "cannot read a.npz"),
        ("a.safetensors", cube.clone(), "not in the safetensors format"),
        ("a.safetensors", checkpoint[..20].to_vec(), "cut short"),
        ("a.safetensors", checkpoint[..checkpoint.len() - 1].to_vec(), "but there are 31"),
    ] {
        folder.write(name, bytes);
        assert_contains(&folder.refuses(&format!("run p.mlir -i {name}")), message);
    }
}

#[test]
fn damaged_data_fails_an_archives_checksum() {
    let folder = Folder::with_program(SUBTRACT);
    let mut bytes = folder.read("unnamed.npz");
    let at = bytes.windows(8).position(|data| data == [10, 0, 0, 0, 20, 0, 0, 0]).unwrap();
    bytes[at] = 11;
    folder.write("damaged.npz", bytes);
    assert_contains(&folder.refuses("run p.mlir -i damaged.npz"), "checksum");
}

#[test]
fn literals() {
    assert_eq!(read("2x2xi8", "2x2xi8=[[1,-2],[3,4]]"), "[[1,-2],[3,4]]");
    assert_eq!(read("3xf32", "3xf32=0.5"), "[0.5,0.5,0.5]");
    assert_eq!(read("ui64", "ui64=18446744073709551615"), "18446744073709551615");
    assert_eq!(read("2xf16", "2xf16=-inf,2.5e-1"), "[-inf,0.25]");
    assert_eq!(read("0xf32", "0xf32="), "[]");
    let folder = Folder::with_program(identity("i8"));
    for (literal, message) in [
        ("i8=128", "not an integer from -128 to 127"),
        ("i8=1.5", "not an integer"),
        ("f32=one", "`one` is not a number"),
        ("f16=1e9", "beyond the range of f16"),
        ("3xf32=1,2", "takes 3 numbers, or 1 to repeat, but there are 2"),
        ("?xf32=1", "not a shape and a type"),
        ("99999999999999xf32=1", "must be tensor<i8>"),
        ("data.csv", "expected a .npy, .npz or .safetensors file"),
    ] {
        assert_contains(&folder.refuses(&format!("run p.mlir -i {literal}")), message);
    }
}
