//! LMHLO has grown, and must go on accepting what it first did.

use std::collections::BTreeSet;

use hlo_ops::dialect::Effect;

const BODY: &str = r#"{ ^bb0(%unused: memref<f16>): "lmhlo.terminator"() : () -> () }"#;

fn check(name: &str, operands: &[Vec<&str>], rest: &str, results: &str) {
    let ty = |operand: &Vec<&str>| match operand[2] {
        "index" => "index".to_owned(),
        ty => format!("memref<{ty}>"),
    };
    let list =
        |item: &dyn Fn(&Vec<&str>) -> String| Vec::from_iter(operands.iter().map(item)).join(", ");
    let (values, types) = (list(&|operand| format!("%{}", operand[0])), list(&ty));
    let arguments = list(&|operand| format!("%{}: {}", operand[0], ty(operand)));
    let (rest, end) =
        (rest.replace("BODY", BODY), if name == "terminator" { "" } else { "return" });
    let op = format!(r#""lmhlo.{name}"({values}) {rest} : ({types}) -> ({results})"#);
    let module = hlo_ops::text::parse(name, &format!("func @f({arguments}) {{\n{op}\n{end}\n}}"));
    let module = module.unwrap_or_else(|errors| panic!("{errors}"));

    let op = module.walk().find(|op| op.name() == format!("lmhlo.{name}")).unwrap();
    let groups = op.def().unwrap().operands.iter().enumerate();
    let groups =
        groups.flat_map(|(at, group)| op.operand_group(at).iter().map(|value| (group.name, value)));
    let found = groups.map(|(name, value)| {
        let has = |effect| op.effects().contains(&effect);
        let access = ["-", "r", "w", "rw"];
        [
            name,
            access[usize::from(has(Effect::Read(value)))
                + 2 * usize::from(has(Effect::Write(value)))],
        ]
    });
    let due = operands.iter().map(|operand| [operand[0], operand[1]]);
    assert_eq!(Vec::from_iter(found), Vec::from_iter(due), "{name}");
}

#[test]
fn the_first_84_ops_keep_their_signatures_and_effects() {
    let mut checked = BTreeSet::new();
    let lines = include_str!("lmhlo_signatures.txt").lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let mut columns = line.split(" | ");
        let [names, operands, rest, results] =
            std::array::from_fn(|_| columns.next().unwrap_or_default());
        let operands = operands.split_terminator("; ").map(|operand| operand.split(' ').collect());
        let operands: Vec<Vec<&str>> = operands.collect();
        names.split(' ').for_each(|name| check(name, &operands, rest, results));
        checked.extend(names.split(' '));
    }
    assert_eq!(checked.len(), 84);
}
