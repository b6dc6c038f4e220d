use hlo_ops::text::ParseOptions;

use super::*;

fn every_version() -> impl Iterator<Item = Version> {
    let old = (Version::MINIMUM.minor()..=20).map(|minor| Version::new(0, minor, 0));
    let new = (0..=Version::CURRENT.minor()).map(|minor| Version::new(1, minor, 0));
    old.chain(new).chain([Version::CURRENT])
}

#[test]
fn a_program_reads_back_from_its_first_version_on_and_is_refused_before() {
    for text in cases() {
        let since = text.lines().find_map(|line| line.strip_prefix("// since ")).unwrap();
        let (module, since) = (parse(text), since.parse::<Version>().unwrap());
        for version in every_version() {
            let bytes = bytecode::write(&module, version);
            if version < since {
                let errors = bytes.expect_err(text);
                assert!(errors.first().location().position().unwrap().text.is_some());
                let expected = format!(", but {version} is being written");
                assert!(errors.first().message().ends_with(&expected), "{errors}");
                continue;
            }
            let read = bytecode::read("f", &bytes.unwrap()).unwrap();
            assert_eq!(generic(&read), generic(&module), "at {version}");
            if version == Version::CURRENT {
                let located = PrintOptions::new().debug_info(true);
                assert_eq!(located.print(&read), located.print(&module));
            }
        }
    }
}

/// These spell out some defaults, which the first reading drops.
#[test]
fn every_op_of_the_file_tests_reads_back() {
    let mut unseen = Vec::from(hlo_ops::dialects::stablehlo::DIALECT.ops());
    for file in fs::read_dir(tests_folder().join("filetests")).unwrap() {
        let path = file.unwrap().path();
        let name = path.file_name().unwrap().to_string_lossy();
        if !name.ends_with(".mlir")
            || !["rules_", "stablehlo_"].iter().any(|it| name.starts_with(it))
        {
            continue;
        }
        for text in fs::read_to_string(&path).unwrap().split(SPLIT_MARKER) {
            let Ok(module) = text::parse(&name, text) else { continue };
            let bytes = match bytecode::write(&module, Version::CURRENT) {
                Err(errors) if errors.first().message().ends_with("VHLO cannot hold") => continue,
                bytes => bytes.unwrap(),
            };
            let read = bytecode::read(&name, &bytes).unwrap();
            assert!(read.walk().map(|op| op.name()).eq(module.walk().map(|op| op.name())));
            assert_eq!(written(&read), written(&bytecode::read(&name, &written(&read)).unwrap()));
            module.walk().for_each(|op| unseen.retain(|&def| Some(def) != op.def()));
        }
    }
    assert!(unseen.len() < hlo_ops::dialects::stablehlo::DIALECT.ops().len() / 2, "{unseen:?}");
}

#[test]
fn what_a_version_lacks_is_named_with_the_version_that_has_it() {
    for (name, version, expected) in [
        ("fused", "1.23.9", "`stablehlo.fma` needs StableHLO 1.24.0, but 1.23.9"),
        ("batched", "1.0.0", "needs StableHLO 1.1.0 for `operand_batching_dims`"),
        ("variadic", "1.4.0", "needs StableHLO 1.5.0 for several operands"),
        ("narrow", "1.7.0", "needs StableHLO 1.8.0 for the type f4E2M1FN"),
        ("weak_order", "1.21.0", "needs StableHLO 1.22.0 for the comparison_type WEAKORDER"),
        ("shardy", "1.10.0", "`sdy.mesh` needs StableHLO 1.11.0"),
        ("main", "0.8.0", "StableHLO 0.8.0 cannot be written"),
        ("main", "9.0.0", "StableHLO 9.0.0 cannot be written"),
    ] {
        let errors = bytecode::write(&case(name), version.parse().unwrap()).unwrap_err();
        assert!(errors.first().message().contains(expected), "{errors}");
    }
    let odd = parse("func.func private @f(tensor<i3>)");
    let errors = bytecode::write(&odd, Version::CURRENT).unwrap_err();
    assert_eq!(errors.first().message(), "`func.func` has the type i3, which VHLO cannot hold");
}

#[test]
fn a_default_is_written_for_a_version_that_lacks_its_attribute() {
    let program = |attributes| {
        parse(&format!(
            "func.func @f(%x: tensor<f32>) {{ stablehlo.sine %x {attributes} : tensor<f32> return }}"
        ))
    };
    let mode = "#stablehlo.result_accuracy_mode<DEFAULT>";
    let spelled =
        program(format!("{{result_accuracy = #stablehlo.result_accuracy<mode = {mode}>}}"));
    let read = bytecode::read("f", &bytecode::write(&spelled, Version::MINIMUM).unwrap()).unwrap();
    assert_eq!(generic(&read), generic(&program(String::new())));
}

#[test]
fn options_apply_as_to_text() {
    let lenient = ParseOptions::new().allow_unregistered(true);
    let module = lenient.parse("f", r#""mine.halt"() {code = 3} : () -> ()"#).unwrap();
    let bytes = written(&module);
    assert!(refusal(&bytes).contains("unknown op `mine.halt`"));
    assert_eq!(generic(&lenient.read("f", &bytes).unwrap()), generic(&module));

    let invalid = replaced(&written(&case("main")), b"private\0", b"secrete\0");
    assert!(refusal(&invalid).contains("needs its visibility"));
    let unverified = ParseOptions::new().verify(false).read("f", &invalid).unwrap();
    assert!(bytecode::write(&unverified, Version::CURRENT).is_err());
}

#[test]
fn a_version_has_three_numbers() {
    for wrong in ["", "1.2", "1.2.3.4", "1.2.x", "v1.2.3", "1.+2.3", "1.2.-3"] {
        assert!(wrong.parse::<Version>().is_err(), "{wrong}");
    }
    assert!("1.9.0".parse::<Version>().unwrap() < "1.10.0".parse().unwrap());
}
