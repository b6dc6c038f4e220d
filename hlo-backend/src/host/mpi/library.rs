//! The few functions of Open MPI that carry bytes between ranks.
//!
//! The library is loaded at run time, so building needs neither MPI's headers nor the libclang that
//! generated bindings do. Its file name fixes the ABI below, that of Open MPI 3 to 5. MPI's default
//! handler ends the job at any error, so the functions' results say nothing.

use std::error::Error;
use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};

const FILE: &str = if cfg!(target_os = "macos") { "libmpi.40.dylib" } else { "libmpi.so.40" };
const THREAD_SERIALIZED: c_int = 2;
const ANY_TAG: c_int = -1;
/// MPI counts in `int`s, so a message goes in pieces of at most this many bytes.
const PIECE_BYTES: usize = 1 << 30;
/// The tags of a message's pieces.
const MORE: c_int = 0;
const LAST: c_int = 1;

/// A communicator, a datatype or a request.
type Handle = *mut c_void;

#[derive(Default)]
#[repr(C)]
struct Status {
    source: c_int,
    tag: c_int,
    error: c_int,
    is_cancelled: c_int,
    count: usize,
}

struct Functions {
    finalize: unsafe extern "C" fn() -> c_int,
    isend:
        unsafe extern "C" fn(*const u8, c_int, Handle, c_int, c_int, Handle, *mut Handle) -> c_int,
    test: unsafe extern "C" fn(*mut Handle, *mut c_int, *mut Status) -> c_int,
    iprobe: unsafe extern "C" fn(c_int, c_int, Handle, *mut c_int, *mut Status) -> c_int,
    get_count: unsafe extern "C" fn(*const Status, Handle, *mut c_int) -> c_int,
    recv: unsafe extern "C" fn(*mut u8, c_int, Handle, c_int, c_int, Handle, *mut Status) -> c_int,
}

/// The process's one connection to MPI. Messages from one rank arrive in the order they were sent.
pub(super) struct Mpi {
    pub rank: usize,
    pub size: usize,
    functions: Functions,
    world: Handle,
    byte: Handle,
    /// The sends that are under way, each with the bytes that MPI is still reading.
    sends: Vec<(Vec<Handle>, Vec<u8>)>,
    /// The pieces so far of each rank's next message.
    arriving: Vec<Vec<u8>>,
}

// SAFETY: MPI was started for calls from any thread, one at a time, which `&mut self` ensures.
unsafe impl Send for Mpi {}

/// # Safety
/// `T` is the type of a pointer to the symbol, and the library is never unloaded.
unsafe fn symbol<T: Copy>(library: &Library, name: &str) -> Result<T, String> {
    // SAFETY: as the caller promises.
    let symbol = unsafe { library.get::<T>(name) };
    symbol.map(|symbol| *symbol).map_err(|_| format!("{FILE} has no `{name}`"))
}

impl Mpi {
    pub fn start() -> Result<Self, String> {
        type Init =
            unsafe extern "C" fn(*mut c_int, *mut *mut *mut c_char, c_int, *mut c_int) -> c_int;
        type Query = unsafe extern "C" fn(Handle, *mut c_int) -> c_int;
        static IS_STARTED: AtomicBool = AtomicBool::new(false);

        // SAFETY: Open MPI runs nothing harmful on loading. Its plugins need its symbols to be global.
        let library = unsafe { Library::open(Some(FILE), RTLD_NOW | RTLD_GLOBAL) };
        let library = library.map_err(|error| {
            let reason = error.source().map_or_else(|| error.to_string(), ToString::to_string);
            format!("cannot load {FILE}; is Open MPI installed? {reason}")
        })?;
        let library = &*Box::leak(Box::new(library));
        let [mut is_started, mut threading, mut rank, mut size] = [0; 4];
        // SAFETY: the types are those of Open MPI's `mpi.h`, and MPI is started once, before any use.
        let (functions, world, byte) = unsafe {
            let functions = Functions {
                finalize: symbol(library, "MPI_Finalize")?,
                isend: symbol(library, "MPI_Isend")?,
                test: symbol(library, "MPI_Test")?,
                iprobe: symbol(library, "MPI_Iprobe")?,
                get_count: symbol(library, "MPI_Get_count")?,
                recv: symbol(library, "MPI_Recv")?,
            };
            let world: Handle = symbol(library, "ompi_mpi_comm_world")?;
            let byte: Handle = symbol(library, "ompi_mpi_byte")?;
            symbol::<unsafe extern "C" fn(*mut c_int) -> c_int>(library, "MPI_Initialized")?(
                &mut is_started,
            );
            if IS_STARTED.swap(true, Ordering::SeqCst) || is_started != 0 {
                return Err("MPI has been started in this process before".into());
            }
            symbol::<Init>(library, "MPI_Init_thread")?(
                null_mut(),
                null_mut(),
                THREAD_SERIALIZED,
                &mut threading,
            );
            symbol::<Query>(library, "MPI_Comm_rank")?(world, &mut rank);
            symbol::<Query>(library, "MPI_Comm_size")?(world, &mut size);
            (functions, world, byte)
        };
        if threading < THREAD_SERIALIZED {
            return Err("this build of Open MPI does not support threads".into());
        }
        let (rank, size) = (rank as usize, size as usize);
        Ok(Self {
            rank,
            size,
            functions,
            world,
            byte,
            sends: Vec::new(),
            arriving: vec![Vec::new(); size],
        })
    }

    /// Starts to send `message`, which is not empty, without waiting for the receiver.
    pub fn send(&mut self, to: usize, message: Vec<u8>) {
        assert!(to < self.size);
        let count = message.len().div_ceil(PIECE_BYTES);
        let start = |(index, piece): (usize, &[u8])| {
            let (tag, mut request) = (if index + 1 == count { LAST } else { MORE }, null_mut());
            let (bytes, length) = (piece.as_ptr(), piece.len() as c_int);
            // SAFETY: `sends` keeps the bytes unchanged until the request has completed.
            unsafe {
                (self.functions.isend)(
                    bytes,
                    length,
                    self.byte,
                    to as c_int,
                    tag,
                    self.world,
                    &mut request,
                )
            };
            request
        };
        let requests = message.chunks(PIECE_BYTES).enumerate().map(start).collect();
        self.sends.push((requests, message));
    }

    /// Lets the sends make progress, and says whether all have completed.
    pub fn has_sent_all(&mut self) -> bool {
        let test = self.functions.test;
        self.sends.retain_mut(|(requests, _)| {
            requests.retain_mut(|request| {
                let mut is_complete = 0;
                // SAFETY: the request is active; it is forgotten once MPI has completed and freed it.
                unsafe { test(request, &mut is_complete, null_mut()) };
                is_complete == 0
            });
            !requests.is_empty()
        });
        self.sends.is_empty()
    }

    /// The next message from a rank, if all of it has been sent.
    pub fn try_receive(&mut self, from: usize) -> Option<Vec<u8>> {
        let (message, from) = (&mut self.arriving[from], from as c_int);
        let Functions { iprobe, get_count, recv, .. } = self.functions;
        loop {
            let (mut status, mut is_there, mut length) = (Status::default(), 0, 0);
            // SAFETY: the pointers are to locals of the right types.
            unsafe { iprobe(from, ANY_TAG, self.world, &mut is_there, &mut status) };
            if is_there == 0 {
                return None;
            }
            // SAFETY: the probe has filled in the status.
            unsafe { get_count(&status, self.byte, &mut length) };
            let start = message.len();
            message.resize(start + length as usize, 0);
            let piece = message[start..].as_mut_ptr();
            // SAFETY: there is room for `length` bytes, and MPI writes no more.
            unsafe { recv(piece, length, self.byte, from, status.tag, self.world, null_mut()) };
            if status.tag == LAST {
                return Some(std::mem::take(message));
            }
        }
    }
}

impl Drop for Mpi {
    fn drop(&mut self) {
        // SAFETY: MPI is running, and is not used again. Any bytes being sent outlive this call.
        unsafe { (self.functions.finalize)() };
    }
}
