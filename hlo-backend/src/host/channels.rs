//! One-way transfers: infeed, outfeed, send and recv.

use std::sync::Arc;

use hlo_ops::dialects::stablehlo::{Recv, Send};

use super::feeds::Queue;
use super::groups::{Numbering, Pairs};
use super::parts::zeros;
use super::transport::{Message, Route};
use super::{Action, copies, tensor_types};

pub(super) fn infeed() -> Action<'static> {
    Box::new(|process, _| {
        let shared = process.simulation.and_then(|feeds| feeds.pop(Queue::Infeed { replica: 0 }));
        let entry =
            shared.or_else(|| process.feeds.pop(Queue::Infeed { replica: process.replica() }));
        entry.ok_or_else(|| "found the infeed queue empty".into())
    })
}

pub(super) fn outfeed() -> Action<'static> {
    Box::new(|process, operands| {
        process.feeds.push(Queue::Outfeed { replica: process.replica() }, copies(operands)?);
        Ok(Vec::new())
    })
}

pub(super) fn send(op: Send<'_>) -> Action<'static> {
    let (channel, to_host) = (op.channel_handle().handle(), op.is_host_transfer());
    let pairs = Pairs::new(op.source_target_pairs(), Numbering::Global);
    Box::new(move |process, operands| {
        let ([_, to], tensors) = (pairs.source_and_target(process)?, copies(operands)?);
        match process.transport {
            _ if to_host && process.simulation.is_none() => {
                process.feeds.push(Queue::ToHost { replica: process.replica(), channel }, tensors);
            }
            _ if to.is_none() && !pairs.is_empty() => {}
            Some(transport) => {
                let message = Message { purpose: String::new(), tensors };
                transport.send(Route::Channel { handle: channel, to }, Arc::new(message))?;
            }
            None => process.feeds.push(Queue::Loopback { channel }, tensors),
        }
        Ok(Vec::new())
    })
}

/// A process that is no target of the op's pairs receives zeros.
pub(super) fn recv(op: Recv<'_>) -> Action<'static> {
    let (channel, from_host) = (op.channel_handle().handle(), op.is_host_transfer());
    let pairs = Pairs::new(op.source_target_pairs(), Numbering::Global);
    let types = tensor_types(op.results().types());
    Box::new(move |process, _| {
        let [source, _] = pairs.source_and_target(process)?;
        let entry = match process.transport {
            _ if from_host && process.simulation.is_none() => {
                process.feeds.pop(Queue::FromHost { replica: process.replica(), channel })
            }
            _ if source.is_none() && !pairs.is_empty() => return types.iter().map(zeros).collect(),
            Some(transport) => {
                let route = Route::Channel { handle: channel, to: source.map(|_| process.id) };
                transport.receive(route).map(|message| message.tensors.clone())
            }
            None => process.feeds.pop(Queue::Loopback { channel }),
        };
        entry.ok_or_else(|| format!("waits on channel {channel}, where nothing is sent").into())
    })
}
