use crate::tensor::Weight;

/// Where a parameter of a function gets its tensor.
#[derive(Clone)]
pub(crate) enum Parameter {
    /// From each call, which may put it in the memory of a result.
    Given {
        donated_to: Option<usize>,
    },
    Bound(Weight),
}

impl Parameter {
    pub(crate) fn weight(&self) -> Option<&Weight> {
        if let Self::Bound(weight) = self { Some(weight) } else { None }
    }

    pub(crate) fn donated_to(&self) -> Option<usize> {
        if let Self::Given { donated_to } = *self { donated_to } else { None }
    }
}
