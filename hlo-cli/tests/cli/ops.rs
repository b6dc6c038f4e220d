use crate::support::{assert_contains, fails, hlo, succeeds};

#[test]
fn lists_one_op_a_line_with_its_full_name_first() {
    let all = succeeds(&mut hlo("ops"));
    assert_eq!(all.lines().filter(|line| line.starts_with("stablehlo.add ")).count(), 1);
    let func = succeeds(&mut hlo("ops func"));
    assert_contains(&func, "func.return ");
    assert!(func.lines().all(|line| line.starts_with("func.")), "{func}");
}

#[test]
fn prints_the_page_of_an_op() {
    let page = succeeds(&mut hlo("ops stablehlo.transpose"));
    assert_contains(&page, "`permutation: dims`");
    assert_contains(&page, "C2");
    assert_eq!(succeeds(&mut hlo("ops transpose")), page);
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    assert_contains(&fails(&mut hlo("ops stablehlo.transpos"), 1), "`stablehlo.transpose`");
    assert_contains(&fails(&mut hlo("ops stabelhlo"), 1), "`stablehlo`");
    assert_contains(&fails(&mut hlo("ops transpos"), 1), "`stablehlo.transpose`");
    assert_contains(&fails(&mut hlo("ops erf"), 1), "`chlo.erf`");
}
