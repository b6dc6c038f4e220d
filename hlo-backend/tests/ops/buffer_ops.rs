//! Makes a self-checking program of each line of `buffer_ops.txt`.

use std::fmt::Write;

const ON_BUFFERS: [&str; 2] = [
    r#"{ ^bb0(%x: memref<i32>, %y: memref<i32>, %z: memref<i32>):
        "lmhlo.add"(%x, %y, %z) : (memref<i32>, memref<i32>, memref<i32>) -> ()
        "lmhlo.terminator"() : () -> () }"#,
    r#"{ ^bb0(%x: memref<i32>, %y: memref<i32>, %z: memref<i1>):
        "lmhlo.compare"(%x, %y, %z) {comparison_direction = "GT"} : (memref<i32>, memref<i32>, memref<i1>) -> ()
        "lmhlo.terminator"() : () -> () }"#,
];

const ON_TENSORS: [&str; 2] = [
    "{ ^bb0(%x: tensor<i32>, %y: tensor<i32>):
        %z = stablehlo.add %x, %y : tensor<i32>
        stablehlo.return %z : tensor<i32> }",
    "{ ^bb0(%x: tensor<i32>, %y: tensor<i32>):
        %z = stablehlo.compare GT, %x, %y : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %z : tensor<i1> }",
];

fn program(line: &str) -> Result<String, std::fmt::Error> {
    let mut columns = line.split(" | ");
    let [name, operands, rest] = std::array::from_fn(|_| columns.next().unwrap_or_default());
    let (mut before, mut after) = (String::new(), String::new());
    let (mut values, mut types) = (Vec::new(), Vec::new());
    for (number, operand) in operands.split("; ").enumerate() {
        let (operand, due) =
            operand.split_once(" -> ").map_or((operand, None), |(a, b)| (a, Some(b)));
        let (ty, given) = operand.split_once(" = ").map_or((operand, None), |(a, b)| (a, Some(b)));
        let (value, buffer) = (format!("%b{number}"), format!("memref<{ty}>"));
        let tensor = format!("tensor<{}>", ty.split(',').next().unwrap_or(ty));
        writeln!(before, "{value} = alloc() : {buffer}")?;
        if let Some(given) = given {
            writeln!(before, "%c{number} = stablehlo.constant dense<{given}> : {tensor}")?;
            writeln!(before, "%h{number} = stablehlo.optimization_barrier %c{number} : {tensor}")?;
            writeln!(before, "tensor_store %h{number}, {value} : {buffer}")?;
        }
        // An input must be left as it was.
        let due = due.or(given).unwrap_or_default();
        writeln!(after, "%t{number} = tensor_load {value} : {buffer}")?;
        writeln!(after, "check.expect_almost_eq_const %t{number}, dense<{due}> : {tensor}")?;
        values.push(value);
        types.push(buffer);
    }
    let op =
        format!(r#""lmhlo.{name}"({}) {rest} : ({}) -> ()"#, values.join(", "), types.join(", "));
    Ok(format!("func @main() {{\n{before}{op}\n{after}return\n}}\n"))
}

/// All the programs, as one file.
pub fn programs() -> String {
    let lines = include_str!("buffer_ops.txt").lines();
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let mut programs: Vec<String> = lines
        .map(|line| program(line).unwrap())
        .flat_map(|text| {
            [ON_BUFFERS, ON_TENSORS]
                .map(|[sum, greater]| text.replace("SUM", sum).replace("GREATER", greater))
        })
        .collect();
    programs.dedup();
    programs.join("// -----\n")
}
