use crate::tensor::TensorView;

/// The tensors that a caller passes for the parameters.
#[derive(Clone, Copy)]
pub(crate) enum Arguments<'a> {
    All(&'a [TensorView<'a>]),
    /// The donated ones are left out, since they lie in their results.
    Undonated(&'a [TensorView<'a>]),
}

/// Where the tensor of one parameter is.
pub(crate) enum Argument<'a> {
    Given(&'a TensorView<'a>),
    InResult(usize),
}

impl<'a> Arguments<'a> {
    /// One for each parameter, given the result that each is donated to; fewer if tensors run out.
    pub(crate) fn each(
        self,
        donations: impl Iterator<Item = Option<usize>>,
    ) -> impl Iterator<Item = Argument<'a>> {
        let (Self::All(given) | Self::Undonated(given)) = self;
        let mut given = given.iter();
        donations.map_while(move |donation| match (self, donation) {
            (Self::Undonated(_), Some(result)) => Some(Argument::InResult(result)),
            _ => given.next().map(Argument::Given),
        })
    }
}
