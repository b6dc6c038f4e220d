use hlo_ops::dialects::stablehlo::{Add, AnyOp, Negate, Reshape, Transpose, UniformQuantize};
use hlo_ops::ir::{Builder, FloatFormat, InsertPoint, IntegerType, Op, QuantizedType, Signedness};

use crate::{assert_module, parse};

const PROGRAM: &str = "func.func @main(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = stablehlo.add %x, %x : tensor<2x3xf32>
  %1 = stablehlo.transpose %0, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}";

#[test]
fn ops_are_read_through_checked_views() {
    let module = parse(PROGRAM);
    let transpose: Transpose = module.walk().find_map(Op::cast).unwrap();
    assert_eq!(transpose.permutation(), [1, 0]);
    assert!(transpose.operand().defined_by::<Negate>().is_none());
    let Some(AnyOp::Add(add)) = transpose.operand().defined_by() else { panic!("not an add") };
    assert_eq!(add.lhs().uses().len(), 2);
    assert_eq!(add.location().position().unwrap().to_string(), "test.mlir:2:8");
}

#[test]
fn replacing_an_op_moves_its_uses() {
    let mut module = parse(PROGRAM);
    let add: Add = module.walk().find_map(Op::cast).unwrap();
    let (add, x) = (add.id(), add.lhs().id());
    let negated = Builder::before(&mut module, add).value(Negate::build(x)).unwrap();
    module.replace_op(add, &[negated]);
    assert_eq!(module.value(x).uses().len(), 1);
    assert_module(&module, &PROGRAM.replace("add %x, %x", "negate %x"));
}

#[test]
fn a_refused_edit_changes_nothing() {
    let mut module = parse(PROGRAM);
    let transpose: Transpose = module.walk().find_map(Op::cast).unwrap();
    let (op, operand) = (transpose.id(), transpose.operand().id());
    assert!(
        module
            .set_attribute(op, "permutation", "text")
            .unwrap_err()
            .message()
            .contains("array<i64")
    );
    assert!(module.set_operands(op, &[]).unwrap_err().message().contains("needs 1 operand"));
    let mut builder = Builder::new(&mut module, InsertPoint::Before(op));
    assert!(
        builder.value(Reshape::build(operand)).unwrap_err().message().contains("shape of `result`")
    );
    assert!(
        builder
            .value(Reshape::build(operand).result_shape(&[7]))
            .unwrap_err()
            .message()
            .contains("reshape C2")
    );
    assert_eq!(module.value(operand).uses().len(), 1);
    assert_module(&module, PROGRAM);
}

#[test]
fn a_use_of_an_erased_op_fails_verification() {
    let mut module = parse(PROGRAM);
    let add = module.walk().find(|op| op.is::<Add>()).unwrap().id();
    module.erase_op(add);
    assert!(module.verify().unwrap_err().to_string().starts_with("test.mlir:3:8: error"));
}

#[test]
fn a_quantized_type_that_could_not_be_read_back_fails_verification() {
    let mut module = parse(PROGRAM);
    let add: Add = module.walk().find_map(Op::cast).unwrap();
    let (add, x) = (add.id(), add.lhs().id());
    let byte = IntegerType::new(8, Signedness::Signless);
    let scaled = |scale| QuantizedType::per_tensor(byte, FloatFormat::F32, scale, 0);
    let mut quantize = |quantized: QuantizedType| {
        let build = UniformQuantize::build(x).result_element(quantized.into());
        Builder::before(&mut module, add).value(build).map_err(|error| error.to_string())
    };
    assert!(quantize(scaled(0.5)).is_ok());
    assert!(quantize(scaled(0.0)).unwrap_err().contains("not positive and finite"));
    assert!(quantize(scaled(1e300)).unwrap_err().contains("not positive and finite"));
    let too_wide = scaled(0.5).with_storage_range(0, 255);
    assert!(quantize(too_wide).unwrap_err().contains("within the storage type"));
}
