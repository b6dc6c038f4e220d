//! The entry points that compile a program, load it on devices and run it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::abi::{Header, In, List, Out, Owned, Serialized, Span, entry_points, items};
use super::executable::{Executable, FORMAT};
use crate::buffer::Buffer;
use crate::device::{Address, Client, Device};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::ffi::ExecuteContext;
use crate::program::{Call, Placement, Program, Source};

/// A `PJRT_LoadedExecutable`.
pub(super) struct Loaded {
    program: Arc<Program>,
    placement: Placement,
    device_list: Vec<Address>,
    /// The replica and the partition of each device.
    logical_ids: Vec<[i32; 2]>,
    is_deleted: AtomicBool,
}

impl Loaded {
    fn new(program: Arc<Program>, client: &Client) -> Result<Self> {
        let (placement, partitions) = (Placement::of(&program, client)?, program.partitions as i32);
        let positions = 0..placement.0.len() as i32;
        Ok(Self {
            device_list: placement.0.iter().map(|it| Address::of(Arc::as_ptr(it))).collect(),
            logical_ids: positions.map(|at| [at / partitions, at % partitions]).collect(),
            is_deleted: AtomicBool::new(false),
            program,
            placement,
        })
    }

    fn compile(source: Source, client: &Client) -> Result<Self> {
        Self::new(Arc::new(Program::compile(source, client.threads)?), client)
    }
}

/// A `PJRT_Program` that we read.
#[repr(C)]
struct ProgramIn {
    header: Header,
    code: List<u8>,
    format: List<u8>,
}

impl ProgramIn {
    fn with_options(&self, options: &List<u8>) -> Result<Source> {
        if self.format.items() != FORMAT.as_bytes() {
            let format = String::from_utf8_lossy(self.format.items());
            return Err(Error::unimplemented(format_args!(
                "hlo takes StableHLO, in the format `{FORMAT}`, and not the format `{format}`"
            )));
        }
        Ok(Source { code: self.code.items().to_vec(), options: options.items().to_vec() })
    }
}

/// The start of `PJRT_ExecuteOptions`.
#[repr(C)]
struct ExecuteOptions {
    header: Header,
    transfer_callbacks: [Address; 2],
    transfer_counts: [usize; 2],
    launch_id: i32,
    kept: List<i64>,
    context: In<ExecuteContext>,
}

entry_points! {
    fn Client_Compile(
        client: In<Client>,
        program: In<ProgramIn>,
        options: List<u8>,
        loaded: Out<Box<Loaded>>,
    ) {
        loaded.give(Loaded::compile(program.get()?.with_options(options)?, client.get()?)?);
    }

    fn Compile(
        topology: In<Client>,
        program: In<ProgramIn>,
        options: List<u8>,
        _client: Address,
        executable: Out<Box<Executable>>,
    ) {
        let program = Program::compile(program.get()?.with_options(options)?, topology.get()?.threads);
        executable.give(Executable::new(Arc::new(program?)));
    }

    fn Client_Load(
        client: In<Client>,
        executable: In<Executable>,
        _options: List<u8>,
        loaded: Out<Box<Loaded>>,
    ) {
        loaded.give(Loaded::new(executable.get()?.program.clone(), client.get()?)?);
    }

    fn Executable_DeserializeAndLoad(
        client: In<Client>,
        bytes: List<u8>,
        loaded: Out<Box<Loaded>>,
        options: List<u8>,
        _load_options: Address,
    ) {
        let mut source = Source::deserialize(bytes.items())?;
        if !options.is_null() {
            source.options = options.items().to_vec();
        }
        loaded.give(Loaded::compile(source, client.get()?)?);
    }

    fn LoadedExecutable_Destroy(loaded: Owned<Loaded>) {
        loaded.destroy();
    }

    fn LoadedExecutable_GetExecutable(loaded: In<Loaded>, executable: Out<Box<Executable>>) {
        executable.give(Executable::new(loaded.get()?.program.clone()));
    }

    fn LoadedExecutable_AddressableDevices(loaded: In<Loaded>, devices: Out<Span>) {
        devices.lend(&loaded.get()?.device_list);
    }

    fn LoadedExecutable_AddressableDeviceLogicalIds(loaded: In<Loaded>, ids: Out<Span>) {
        ids.lend(&loaded.get()?.logical_ids);
    }

    fn LoadedExecutable_GetDeviceAssignment(loaded: In<Loaded>, bytes: Out<Serialized>) {
        let Loaded { program, placement, .. } = loaded.get()?;
        bytes.set(placement.serialize(program).into());
    }

    fn LoadedExecutable_Fingerprint(loaded: In<Loaded>, fingerprint: Out<Span>) {
        fingerprint.lend_text(&loaded.get()?.program.fingerprint);
    }

    fn LoadedExecutable_Delete(loaded: In<Loaded>) {
        loaded.get()?.is_deleted.store(true, Relaxed);
    }

    fn LoadedExecutable_IsDeleted(loaded: In<Loaded>, is_deleted: Out<bool>) {
        is_deleted.set(loaded.get()?.is_deleted.load(Relaxed));
    }

    fn LoadedExecutable_Execute(
        loaded: In<Loaded>,
        options: In<ExecuteOptions>,
        argument_lists: List<*const In<Buffer>>,
        argument_count: usize,
        result_lists: *const *mut Out<Box<Buffer>>,
        events: *mut Out<Box<Event>>,
        device: In<Device>,
    ) {
        let Loaded { program, placement, is_deleted, .. } = loaded.get()?;
        if is_deleted.load(Relaxed) {
            Err(Error::invalid(format_args!("the executable {} has been deleted", program.name)))?;
        }
        let named = device.optional().map(Device::shared);
        let devices = if named.is_some() { named.as_slice() } else { &placement.0 };
        let (given, wanted) = (argument_lists.len(), program.replicas * program.partitions);
        if given != wanted || devices.len() != wanted {
            Err(Error::invalid(format_args!(
                "{} runs on {wanted} devices at once, but is given {} and the arguments of {given}",
                program.name,
                devices.len()
            )))?;
        }
        let lists = argument_lists.items().iter();
        // SAFETY: each list has that many buffers.
        let arguments = lists.flat_map(|&list| unsafe { items(list, *argument_count) });
        let arguments = arguments.map(In::get).collect::<Result<SmallVec<[_; 16]>>>()?;
        // SAFETY: the struct starts with its size, and zeros are valid options.
        let options = unsafe { options.copy() };
        if options.transfer_counts != [0; 2] {
            Err(Error::unimplemented("hlo has no send and receive callbacks"))?;
        }
        let (kept, context) = (options.kept.items(), options.context.optional());

        let call = Call { devices, arguments: &arguments, kept, context };
        let interruption = program.run(&call, |device, position, buffer| {
            // SAFETY: the host has given each device a list with room for every result.
            unsafe { (*result_lists.add(device).read().add(position)).give(buffer) }
        })?;
        for device in (0..wanted).filter(|_| !events.is_null()) {
            // SAFETY: the host has given room for an event from each device.
            let event = unsafe { &mut *events.add(device) };
            event.give(Event::Ready(interruption.clone().map_or(Ok(()), Err)));
        }
    }
}
