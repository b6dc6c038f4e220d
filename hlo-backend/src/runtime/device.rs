//! The one owner of the threads, the executable memory, the large arenas and the cache of compiled programs.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use hlo_cpu::{CodeArena, Cpu, SimdLevel};
use hlo_loops::{Compiled, Program};
use rustc_hash::FxHashMap;

use super::arenas::Arenas;

/// Single ops are compiled again and again. A model is not, and would only push them out.
const MAX_CACHED_BATCH: usize = 16;
/// The cache holds from this many programs to about twice as many, at about a page each.
const GENERATION: usize = 256;

pub(crate) struct Device {
    cpu: Cpu,
    code: CodeArena,
    pub(super) arenas: Arenas,
    /// The programs that were used since the cache last aged, and those that were used before.
    cache: Mutex<[FxHashMap<Arc<Program>, Arc<Compiled>>; 2]>,
}

impl Device {
    pub(crate) fn new(cpu: Cpu) -> Self {
        Self { cpu, code: CodeArena::default(), arenas: Arenas::default(), cache: Mutex::default() }
    }

    /// The device of all executables that ask for this level and these threads. It ends with the
    /// last of them, unless it is the one that was asked for last.
    pub(crate) fn shared(level: SimdLevel, threads: usize) -> Arc<Self> {
        static DEVICES: Mutex<Devices> = Mutex::new(Devices::NONE);
        DEVICES.lock().unwrap_or_else(PoisonError::into_inner).get(level, threads)
    }

    pub(super) fn cpu(&self) -> &Cpu {
        &self.cpu
    }

    /// Compiles `programs`, in order. The new ones share one mapping.
    pub(super) fn load(&self, programs: &[Arc<Program>]) -> Vec<Arc<Compiled>> {
        let compile = |programs: &[Arc<Program>]| {
            hlo_loops::compile_all(programs, &self.cpu, &self.code).into_iter().map(Arc::new)
        };
        if programs.len() > MAX_CACHED_BATCH {
            return compile(programs).collect();
        }
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let find = |program| cache().iter().find_map(|generation| generation.get(program)).cloned();
        let known: Vec<Option<Arc<Compiled>>> = programs.iter().map(find).collect();
        let missing = programs.iter().zip(&known).filter(|it| it.1.is_none());
        let missing: Vec<_> = missing.map(|it| it.0.clone()).collect();
        let mut new = compile(&missing);
        let all: Vec<_> = known.into_iter().filter_map(|it| it.or_else(|| new.next())).collect();
        let [young, old] = &mut *cache();
        if young.len() >= GENERATION {
            *old = std::mem::take(young);
        }
        // A fallback may have a passing cause, such as a refused mapping.
        let lasting = programs.iter().zip(&all).filter(|it| it.1.fallback().is_none());
        young.extend(lasting.map(|(program, compiled)| (program.clone(), compiled.clone())));
        all
    }
}

struct Devices {
    process: u32,
    list: Vec<((SimdLevel, usize), Weak<Device>)>,
    latest: Option<Arc<Device>>,
}

impl Devices {
    const NONE: Self = Self { process: 0, list: Vec::new(), latest: None };

    fn get(&mut self, level: SimdLevel, threads: usize) -> Arc<Device> {
        // A forked child has none of the threads, so it can neither use them nor wait for their end.
        let (process, key) = (std::process::id(), (level, threads));
        if process != self.process {
            std::mem::forget(std::mem::replace(self, Self { process, ..Self::NONE }));
        }
        self.list.retain(|(_, device)| device.strong_count() > 0);
        let known = self.list.iter().filter(|it| it.0 == key).find_map(|it| it.1.upgrade());
        let device = known.unwrap_or_else(|| {
            let device = Arc::new(Device::new(Cpu::new(level, threads)));
            self.list.push((key, Arc::downgrade(&device)));
            device
        });
        self.latest.insert(device).clone()
    }
}

#[cfg(test)]
mod tests {
    use hlo_loops::{Builder, Memory};

    use super::*;

    #[test]
    fn an_idle_device_lasts_until_another_is_asked_for() {
        let mut devices = Devices::NONE;
        let mut get = |threads| devices.get(SimdLevel::Native, threads);
        let idle = Arc::downgrade(&get(3));
        let busy = get(3);
        assert!(idle.upgrade().is_some_and(|idle| Arc::ptr_eq(&idle, &busy)));
        assert_eq!((get(2).cpu.threads(), busy.cpu.threads()), (2, 3));
        assert!(Arc::ptr_eq(&get(3), &busy));
        get(2);
        drop(busy);
        assert!(idle.upgrade().is_none());
    }

    fn storing(value: usize) -> Arc<Program> {
        let mut b = Builder::new();
        let (output, zero, value) = (b.output(8), b.index(0), b.index(value as i64));
        b.store(output, Memory::I64, zero, value);
        Arc::new(b.finish())
    }

    #[test]
    fn equal_programs_are_compiled_once_until_they_age() {
        let device = Device::new(Cpu::new(SimdLevel::Portable, 1));
        let first = device.load(&[storing(0)]).remove(0);
        let again = device.load(&[storing(1), storing(0)]);
        assert!(!Arc::ptr_eq(&again[0], &first) && Arc::ptr_eq(&again[1], &first));
        (2..2 + 2 * GENERATION).for_each(|value| drop(device.load(&[storing(value)])));
        assert!(!Arc::ptr_eq(&device.load(&[storing(0)])[0], &first));
    }
}
