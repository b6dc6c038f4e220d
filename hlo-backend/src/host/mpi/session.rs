//! One call's traffic between the ranks.
//!
//! A call ends on a rank once every other has said that it finished or failed, so an error on one
//! rank is an error on all, and no packet strays into the next call.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::library::Mpi;
use super::packet::{Counts, Packet};
use crate::host::transport::{Message, Route, Transport};
use crate::host::{Cancellation, Result};
use crate::tensor::Tensor;

/// After waiting this long, a rank tells the others and sleeps between looks.
const PATIENCE: Duration = Duration::from_millis(50);
const NAP: Duration = Duration::from_millis(1);
/// The count of messages received from a rank that will send no more.
const ALL: usize = usize::MAX;

/// What lasts from call to call.
pub(super) struct Link {
    pub mpi: Mpi,
    pub has_left: Vec<bool>,
}

impl Link {
    /// Says goodbye, and discards what the others send until they have too.
    pub fn leave(&mut self) {
        let (rank, start) = (self.mpi.rank, Instant::now());
        for to in (0..self.mpi.size).filter(|&to| to != rank) {
            self.mpi.send(to, Packet::Left.encode());
        }
        self.has_left[rank] = true;
        while !self.mpi.has_sent_all() || self.has_left.contains(&false) {
            for (from, has_left) in self.has_left.iter_mut().enumerate() {
                while !*has_left && let Some(bytes) = self.mpi.try_receive(from) {
                    *has_left = Packet::decode(&bytes) == Some(Packet::Left);
                }
            }
            rest(start);
        }
    }
}

/// Gives way to other work, the more so the longer ago a wait began.
fn rest(since: Instant) {
    if since.elapsed() < PATIENCE { thread::yield_now() } else { thread::sleep(NAP) }
}

/// The last that was heard of a rank.
enum Peer {
    Running,
    Waiting(Counts),
    Ended(Vec<Tensor>),
}

pub(super) struct Session<'a>(Mutex<State<'a>>);

struct State<'a> {
    link: &'a mut Link,
    /// This rank counts as ended, since it has nothing to tell itself.
    peers: Vec<Peer>,
    counts: Counts,
    queues: FxHashMap<Route, VecDeque<Arc<Message>>>,
    /// The first failure of another rank.
    failure: Option<String>,
    cancellation: Option<&'a Cancellation>,
}

impl<'a> Session<'a> {
    pub fn new(link: &'a mut Link, cancellation: Option<&'a Cancellation>) -> Self {
        let (rank, size) = (link.mpi.rank, link.mpi.size);
        let peer = |other| match other == rank || link.has_left[other] {
            true => Peer::Ended(Vec::new()),
            false => Peer::Running,
        };
        Self(Mutex::new(State {
            peers: (0..size).map(peer).collect(),
            counts: Counts { sent: vec![0; size], received: vec![0; size] },
            queues: FxHashMap::default(),
            failure: link.has_left.iter().position(|&has_left| has_left).map(absence),
            link,
            cancellation,
        }))
    }

    /// The first failure of another rank that has been heard of.
    pub fn failure(&self) -> Option<String> {
        self.lock().failure.clone()
    }

    /// Sends `last` to the others and waits for theirs. Gives each rank's results but this one's.
    pub fn end(self, last: &Packet<&[Tensor]>) -> Result<Vec<Vec<Tensor>>, String> {
        let mut state = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        state.tell_all(last);
        let start = Instant::now();
        while !(state.link.mpi.has_sent_all() && state.peers.iter().all(Peer::has_ended)) {
            state.listen(start);
        }
        let results = |peer| if let Peer::Ended(results) = peer { results } else { Vec::new() };
        state.failure.map_or_else(|| Ok(state.peers.into_iter().map(results).collect()), Err)
    }

    fn lock(&self) -> MutexGuard<'_, State<'a>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn absence(rank: usize) -> String {
    format!("rank {rank} has left the job")
}

impl Peer {
    fn has_ended(&self) -> bool {
        matches!(self, Self::Ended(_))
    }
}

impl State<'_> {
    fn tell_all(&mut self, packet: &Packet<&[Tensor]>) {
        let (bytes, Link { mpi, has_left }) = (packet.encode(), &mut *self.link);
        let rank = mpi.rank;
        for to in (0..mpi.size).filter(|&to| to != rank && !has_left[to]) {
            mpi.send(to, bytes.clone());
        }
    }

    /// Takes in what has arrived. If that is nothing, rests.
    fn listen(&mut self, since: Instant) {
        self.link.mpi.has_sent_all();
        let mut is_quiet = true;
        for from in 0..self.peers.len() {
            while !self.peers[from].has_ended()
                && let Some(bytes) = self.link.mpi.try_receive(from)
            {
                is_quiet = false;
                self.take_in(from, Packet::decode(&bytes));
            }
        }
        if is_quiet {
            rest(since);
        }
    }

    fn take_in(&mut self, from: usize, packet: Option<Packet>) {
        let (to, mut failure) = (self.link.mpi.rank, None);
        self.peers[from] = match packet {
            Some(Packet::Message { channel, purpose, tensors }) => {
                let on_channel = |handle| Route::Channel { handle, to: Some(to) };
                let route = channel.map_or(Route::Collective { from, to }, on_channel);
                self.queues
                    .entry(route)
                    .or_default()
                    .push_back(Arc::new(Message { purpose, tensors }));
                self.counts.received[from] += 1;
                Peer::Running
            }
            Some(Packet::Waiting(counts)) => Peer::Waiting(counts),
            Some(Packet::Finished(results)) => Peer::Ended(results),
            Some(Packet::Failed(error)) => {
                failure = Some(format!("rank {from} failed: {error}"));
                Peer::Ended(Vec::new())
            }
            Some(Packet::Left) => {
                (self.link.has_left[from], failure) = (true, Some(absence(from)));
                Peer::Ended(Vec::new())
            }
            None => {
                failure = Some(format!("cannot read what rank {from} has sent"));
                Peer::Running
            }
        };
        self.failure = self.failure.take().or(failure);
    }

    /// Whether no message can come any more: every rank waits or has ended, and each that waits
    /// has received all that the others which wait had sent it.
    ///
    /// A rank that has ended may have messages under way to a third, so it is counted only once
    /// that one has heard of the end, which `received` shows as [`ALL`].
    fn is_stalled(&self) -> bool {
        let own = self.heard();
        let counts = |rank: usize| match &self.peers[rank] {
            Peer::Waiting(counts) => Some(counts),
            _ => (rank == self.link.mpi.rank).then_some(&own),
        };
        let ranks = || 0..self.peers.len();
        let has_everything = |to: usize, waiter: &Counts| {
            ranks().filter(|&from| from != to).all(|from| {
                let sent = counts(from).map_or(Some(&ALL), |sender| sender.sent.get(to));
                waiter.received.get(from) == sent
            })
        };
        !self.peers.iter().any(|peer| matches!(peer, Peer::Running))
            && ranks().all(|to| counts(to).is_none_or(|waiter| has_everything(to, waiter)))
    }

    /// This rank's counts, as it reports them.
    fn heard(&self) -> Counts {
        let received = self.counts.received.iter().zip(&self.peers);
        let received = received.map(|(&count, peer)| if peer.has_ended() { ALL } else { count });
        Counts { sent: self.counts.sent.clone(), received: received.collect() }
    }
}

impl Transport for Session<'_> {
    fn send(&self, route: Route, message: Arc<Message>) -> Result<()> {
        let (to, channel) = match route {
            Route::Collective { to, .. } => (to, None),
            Route::Channel { handle, to: Some(to) } => (to, Some(handle)),
            Route::Channel { to: None, .. } => {
                return Err("needs `source_target_pairs` to reach another rank".into());
            }
        };
        let mut state = self.lock();
        if to == state.link.mpi.rank {
            state.queues.entry(route).or_default().push_back(message);
        } else if !state.link.has_left[to] {
            let (purpose, tensors) = (message.purpose.clone(), &message.tensors[..]);
            state.link.mpi.send(to, Packet::Message { channel, purpose, tensors }.encode());
            state.counts.sent[to] += 1;
        }
        Ok(())
    }

    fn receive(&self, route: Route) -> Option<Arc<Message>> {
        let (mut state, start, mut reported) = (self.lock(), Instant::now(), None);
        loop {
            let message = state.queues.get_mut(&route).and_then(VecDeque::pop_front);
            if message.is_some() || state.failure.is_some() {
                return message;
            }
            if start.elapsed() > PATIENCE {
                if state.is_stalled() || state.cancellation.is_some_and(Cancellation::is_cancelled)
                {
                    return None;
                }
                let heard = state.heard();
                if reported.replace(heard.clone()).as_ref() != Some(&heard) {
                    state.tell_all(&Packet::Waiting(heard));
                }
            }
            state.listen(start);
        }
    }
}
