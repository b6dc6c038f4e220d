//! Scans that are running sums or products, as JAX writes `cumsum` and `cumprod` for accelerators.

use hlo_ops::dialects::{chlo, stablehlo};
use hlo_ops::ir::{Attribute, ElementType, Op};

/// An associative scan of one array of floats. Its operands are the array and the first carry, and
/// its results are the running totals and the last of them.
#[derive(Clone, Copy)]
pub(crate) struct Running {
    pub dimension: usize,
    pub is_reverse: bool,
    pub is_product: bool,
}

impl Running {
    pub(crate) fn of(op: Op<'_>) -> Option<Self> {
        let attributes = op.is::<chlo::Scan>().then(|| op.attributes())?;
        let is_set = |name| attributes.get(name) == Some(&Attribute::Bool(true));
        let (body, operands) = (op.regions().next()?, op.operands());
        let step = body.ops().next().filter(|_| body.ops().count() == 2)?;
        let (&[x, y], &[total]) = (body.arguments().ids(), step.results().ids()) else {
            return None;
        };
        let dimension = usize::try_from(attributes.get("dimension")?.as_i64()?).ok()?;
        let (array, carry) = (operands.get(0)?.ty(), operands.get(1)?.ty());
        let mut others = array.dims()?.to_vec();
        (dimension < others.len()).then(|| others.remove(dimension))?;
        let is_product = step.is::<stablehlo::Multiply>();
        let suits = is_set("is_associative")
            && (is_product || step.is::<stablehlo::Add>())
            && [[x, y], [y, x]].iter().any(|pair| pair == step.operands().ids())
            && body.yielded().ids() == [total, total]
            && operands.len() == 2
            && operands.types().eq(op.results().types())
            && (carry.dims(), carry.element()) == (Some(&others), array.element())
            && matches!(array.element()?, ElementType::Float(_) | ElementType::Complex(_));
        suits.then(|| Self { dimension, is_reverse: is_set("is_reverse"), is_product })
    }
}
