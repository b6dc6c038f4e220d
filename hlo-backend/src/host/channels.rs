//! One-way transfers: infeed, outfeed, send and recv.

use std::fmt;
use std::sync::Arc;

use hlo_ops::dialects::stablehlo::{Recv, Send};

use super::feeds::Queue;
use super::groups::{Numbering, Pairs};
use super::outputs::Outputs;
use super::transport::{Message, Route};
use super::{Process, Result, copies};
use crate::tensor::{Tensor, TensorView};

pub(super) fn infeed(process: Process<'_>) -> Result<Vec<Tensor>> {
    let shared = process.simulation.and_then(|feeds| feeds.pop(Queue::Infeed { replica: 0 }));
    let entry = shared.or_else(|| process.feeds.pop(Queue::Infeed { replica: process.replica() }));
    entry.ok_or_else(|| "found the infeed queue empty".into())
}

pub(super) fn outfeed(process: Process<'_>, operands: &[TensorView<'_>]) -> Result<()> {
    process.feeds.push(Queue::Outfeed { replica: process.replica() }, copies(operands)?);
    Ok(())
}

/// The channel of a `send` or a `recv`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Channel {
    handle: i64,
    is_host_transfer: bool,
    pairs: Pairs,
}

impl Channel {
    pub fn of_send(op: Send<'_>) -> Self {
        Self {
            handle: op.channel_handle().handle(),
            is_host_transfer: op.is_host_transfer(),
            pairs: Pairs::new(op.source_target_pairs(), Numbering::Global),
        }
    }

    pub fn of_recv(op: Recv<'_>) -> Self {
        Self {
            handle: op.channel_handle().handle(),
            is_host_transfer: op.is_host_transfer(),
            pairs: Pairs::new(op.source_target_pairs(), Numbering::Global),
        }
    }

    pub fn send(&self, process: Process<'_>, operands: &[TensorView<'_>]) -> Result<()> {
        let (channel, [_, to]) = (self.handle, self.pairs.source_and_target(process)?);
        let tensors = copies(operands)?;
        match process.transport {
            _ if self.is_host_transfer && process.simulation.is_none() => {
                process.feeds.push(Queue::ToHost { replica: process.replica(), channel }, tensors);
            }
            _ if to.is_none() && !self.pairs.is_empty() => {}
            Some(transport) => {
                let message = Message { purpose: String::new(), tensors };
                transport.send(Route::Channel { handle: channel, to }, Arc::new(message))?;
            }
            None => process.feeds.push(Queue::Loopback { channel }, tensors),
        }
        Ok(())
    }

    /// A process that is no target of the op's pairs receives zeros.
    pub fn receive(&self, process: Process<'_>, outputs: Outputs<'_>) -> Result<()> {
        let (channel, [source, _]) = (self.handle, self.pairs.source_and_target(process)?);
        let silence = || format!("waits on channel {channel}, where nothing is sent");
        let queue = match process.transport {
            _ if self.is_host_transfer && process.simulation.is_none() => {
                Queue::FromHost { replica: process.replica(), channel }
            }
            _ if source.is_none() && !self.pairs.is_empty() => {
                let declared = outputs.declared;
                return outputs.zeros(declared);
            }
            Some(transport) => {
                let route = Route::Channel { handle: channel, to: source.map(|_| process.id) };
                return outputs.copy(&transport.receive(route).ok_or_else(silence)?.tensors);
            }
            None => Queue::Loopback { channel },
        };
        outputs.adopt(process.feeds.pop(queue).ok_or_else(silence)?)
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}channel {}", if self.is_host_transfer { "host " } else { "" }, self.handle)
    }
}
