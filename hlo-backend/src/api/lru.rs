//! A bounded cache of compiled functions.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hlo_cpu::Subnormals;
use hlo_ops::ir::Diagnostic;

use super::instance::Instance;

/// The most recently used comes first.
type Entries<Key> = VecDeque<(Key, Arc<Instance>)>;

pub(super) struct LruCache<Key> {
    capacity: usize,
    entries: Mutex<Entries<Key>>,
}

impl<Key: PartialEq> LruCache<Key> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, entries: Mutex::default() }
    }

    pub fn get_or_compile(
        &self,
        key: Key,
        compile: impl FnOnce() -> Result<Instance, Diagnostic>,
    ) -> Result<Arc<Instance>, Diagnostic> {
        let take = |entries: &mut Entries<Key>| {
            let position = entries.iter().position(|(known, _)| *known == key)?;
            entries.remove(position).map(|(_, instance)| instance)
        };
        let mut entries = self.entries();
        let instance = match take(&mut entries) {
            Some(instance) => instance,
            None => {
                // Other calls go on meanwhile, and one of them may bring this key too.
                drop(entries);
                let compiled = Arc::new(Subnormals::Keep.during(compile)?);
                entries = self.entries();
                take(&mut entries).unwrap_or(compiled)
            }
        };
        entries.push_front((key, instance.clone()));
        entries.truncate(self.capacity);
        Ok(instance)
    }

    pub fn latest(&self) -> Option<Arc<Instance>> {
        self.entries().front().map(|(_, instance)| instance.clone())
    }

    fn entries(&self) -> MutexGuard<'_, Entries<Key>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
