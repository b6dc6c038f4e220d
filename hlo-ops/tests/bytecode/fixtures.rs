//! Reading what jaxlib wrote. `make_fixtures.py` makes the files.

use hlo_ops::ir::DebugLocation;

use super::*;

#[test]
fn artifacts_read_as_their_text() {
    let mut count = 0;
    for file in fs::read_dir(tests_folder().join("bytecode/fixtures")).unwrap() {
        let file = file.unwrap().file_name().into_string().unwrap();
        let Some((name, _version)) = file.split_once('-') else { continue };
        let (read, parsed) = (bytecode::read(&file, &fixture(&file)).unwrap(), case(name));
        assert_eq!(generic(&read), generic(&parsed), "{file}");
        for (read, parsed) in read.walk().zip(parsed.walk()) {
            let given = parsed.location().debug();
            assert!(given.is_none() || given == read.location().debug(), "{file}: {read:?}");
        }
        count += 1;
    }
    assert_eq!(count, 16);
}

#[test]
fn an_export_gives_its_module_with_names_and_lines() {
    let export = fixture("scale.export");
    let module = hlo_ops::read("f", &export).unwrap();
    let body = module.symbols().get("main").unwrap().regions().next().unwrap();
    // JAX drops the argument that is unused.
    assert_eq!(body.arguments().single().unwrap().location().name(), Some("pixels"));
    let product = body.ops().find(|op| op.name() == "stablehlo.multiply").unwrap();
    assert!(matches!(**product.location().debug().unwrap(), DebugLocation::Named { .. }));
    let error = product.error("is wrong").to_string();
    assert!(error.starts_with("make_fixtures.py:27:11: error: `stablehlo.multiply`"), "{error}");

    assert!(bytecode::find(&export).unwrap().starts_with(bytecode::MAGIC));
    assert!(bytecode::read("f", &export).unwrap_err().to_string().contains("not MLIR bytecode"));
    assert!(refusal(&export[..export.len() / 2]).contains("cut short or damaged"));
}

#[test]
fn an_export_may_keep_its_module_in_a_later_field() {
    let module = written(&case("main"));
    // The root's offset; a vtable of 20 fields, of which only the last is set; the root; its vector.
    let mut export = 48u32.to_le_bytes().to_vec();
    export.extend([44u16, 8].into_iter().chain([0; 19]).chain([4]).flat_map(u16::to_le_bytes));
    export.extend([44, 4, module.len() as u32].into_iter().flat_map(u32::to_le_bytes));
    export.extend(&module);
    assert_eq!(bytecode::find(&export), Some(&module[..]));
}

#[test]
fn resources_are_constants() {
    let module = bytecode::read("f", &fixture("resource.mlirbc")).unwrap();
    assert_eq!(generic(&module), generic(&parse(include_str!("resource.mlir"))));
    let inline = bytecode::read("f", &written(&module)).unwrap().to_string();
    assert!(inline.contains("dense<[1, 2, -1]>") && inline.contains("-2.0"), "{inline}");
}

#[test]
fn an_encoding_that_is_unknown_is_refused_with_advice() {
    let errors = refusal(&fixture("chlo.mlirbc"));
    assert!(errors.contains("the dialect `chlo`") && errors.contains("portable"), "{errors}");
}
