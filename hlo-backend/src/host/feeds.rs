use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::tensor::Tensor;

/// The queues through which a program and its caller exchange tensors during a call.
///
/// Each replica has its own. An entry holds the tensors of one op, without its token. Reading
/// from an empty queue fails the call rather than waiting.
///
/// ```
/// use hlo_backend::{Executable, Feeds, Options, Tensor};
///
/// let text = r#"func.func @main(%token: !stablehlo.token) -> tensor<i32> {
///     %0:2 = "stablehlo.infeed"(%token) : (!stablehlo.token) -> (tensor<i32>, !stablehlo.token)
///     return %0#0 : tensor<i32>
/// }"#;
/// let next = Executable::compile(&hlo_ops::text::parse("next.mlir", text)?, &Options::new())?;
/// let feeds = Feeds::new();
/// feeds.push_infeed(0, vec![Tensor::from_slice(&[], &[7])?]);
/// assert_eq!(next.with_feeds(&feeds).call(&[])?[0].as_slice::<i32>()?, [7]);
/// assert!(next.with_feeds(&feeds).call(&[]).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Feeds(Mutex<FxHashMap<Queue, VecDeque<Vec<Tensor>>>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Queue {
    Infeed {
        replica: usize,
    },
    Outfeed {
        replica: usize,
    },
    FromHost {
        replica: usize,
        channel: i64,
    },
    ToHost {
        replica: usize,
        channel: i64,
    },
    /// What a lone process sends to itself.
    Loopback {
        channel: i64,
    },
}

impl Feeds {
    /// Empty queues.
    pub fn new() -> Self {
        Self::default()
    }

    /// Queues the results of one `stablehlo.infeed` of `replica`.
    pub fn push_infeed(&self, replica: usize, tensors: Vec<Tensor>) {
        self.push(Queue::Infeed { replica }, tensors);
    }

    /// Takes the operands of the earliest `stablehlo.outfeed` of `replica`.
    pub fn pop_outfeed(&self, replica: usize) -> Option<Vec<Tensor>> {
        self.pop(Queue::Outfeed { replica })
    }

    /// Queues the results of one `stablehlo.recv` from the host on `channel`.
    pub fn push_recv(&self, replica: usize, channel: i64, tensors: Vec<Tensor>) {
        self.push(Queue::FromHost { replica, channel }, tensors);
    }

    /// Takes the operands of the earliest `stablehlo.send` to the host on `channel`.
    pub fn pop_send(&self, replica: usize, channel: i64) -> Option<Vec<Tensor>> {
        self.pop(Queue::ToHost { replica, channel })
    }

    pub(super) fn push(&self, queue: Queue, tensors: Vec<Tensor>) {
        self.queues().entry(queue).or_default().push_back(tensors);
    }

    pub(super) fn pop(&self, queue: Queue) -> Option<Vec<Tensor>> {
        self.queues().get_mut(&queue)?.pop_front()
    }

    fn queues(&self) -> MutexGuard<'_, FxHashMap<Queue, VecDeque<Vec<Tensor>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
