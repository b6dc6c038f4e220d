//! The entry points that describe a compiled program.

use std::sync::{Arc, OnceLock};

use super::abi::{Header, In, Out, Owned, Serialized, Span, entry_points};
use super::values::Attribute;
use crate::device::Address;
use crate::element::BufferType;
use crate::error::Error;
use crate::program::{Port, Program};
use crate::sharding::Sharding;

pub(super) const FORMAT: &str = "mlir";

/// A `PJRT_Executable`: a program, and the lists about it that hosts borrow.
pub(super) struct Executable {
    pub program: Arc<Program>,
    parameters: OnceLock<Lists>,
    results: OnceLock<Lists>,
    costs: OnceLock<[Attribute; 2]>,
}

/// The properties of the parameters or the results, each as one list.
struct Lists {
    types: Vec<BufferType>,
    ranks: Vec<usize>,
    sizes: Vec<usize>,
    layouts: Vec<Address>,
    memory_kinds: Strings,
    shardings: Option<Strings>,
}

struct Strings {
    starts: Vec<Address>,
    lens: Vec<usize>,
    _bytes: Vec<Vec<u8>>,
}

/// A count, and pointers to the starts and to the lengths of so many strings.
#[derive(Default)]
#[repr(C)]
struct LentStrings(usize, Address, Address);

impl Strings {
    fn new(strings: impl Iterator<Item = Vec<u8>>) -> Self {
        let bytes: Vec<_> = strings.collect();
        let starts = bytes.iter().map(|it| Address::of(it.as_ptr())).collect();
        Self { starts, lens: bytes.iter().map(Vec::len).collect(), _bytes: bytes }
    }

    fn lend(&self) -> LentStrings {
        let (starts, lens) = (self.starts.as_ptr(), self.lens.as_ptr());
        LentStrings(self.lens.len(), Address::of(starts), Address::of(lens))
    }
}

impl Lists {
    fn new(ports: &[Port], shardings: Option<&[Sharding]>) -> Self {
        let specs = || ports.iter().map(|port| &port.spec);
        Self {
            types: specs().map(|spec| spec.ty).collect(),
            ranks: specs().map(|spec| spec.shape.len()).collect(),
            sizes: specs().flat_map(|spec| spec.shape.iter().copied()).collect(),
            layouts: specs().map(|spec| Address::of(&spec.layout)).collect(),
            memory_kinds: Strings::new(specs().map(|spec| spec.memory.name().into())),
            shardings: shardings.map(|all| Strings::new(all.iter().map(Sharding::to_proto))),
        }
    }

    fn lend_layouts(&self, count: &mut Out<usize>, layouts: &mut Out<Address>) {
        count.set(self.layouts.len());
        layouts.set(Address::of(self.layouts.as_ptr()));
    }

    fn lend_shardings(&self) -> LentStrings {
        self.shardings.as_ref().map(Strings::lend).unwrap_or_default()
    }
}

impl Executable {
    pub fn new(program: Arc<Program>) -> Self {
        let (parameters, results, costs) = Default::default();
        Self { program, parameters, results, costs }
    }

    fn parameters(&self) -> &Lists {
        let Program { ports, distribution, .. } = &*self.program;
        let shardings = distribution.as_ref().map(|it| &it.parameters[..]);
        self.parameters.get_or_init(|| Lists::new(&ports.parameters, shardings))
    }

    fn results(&self) -> &Lists {
        let Program { ports, distribution, .. } = &*self.program;
        let shardings = distribution.as_ref().map(|it| &it.results[..]);
        self.results.get_or_init(|| Lists::new(&ports.results, shardings))
    }
}

/// A `PJRT_Program` that we fill in.
#[repr(C)]
struct ProgramOut {
    header: Header,
    code: *mut u8,
    code_size: usize,
    format: Out<Span>,
}

/// The fields of `PJRT_Executable_GetCompiledMemoryStats_Args`, in bytes.
#[derive(Default)]
#[repr(C)]
struct MemoryStats {
    code: usize,
    arguments: usize,
    results: usize,
    aliased: usize,
    temporary: usize,
    on_host: [usize; 5],
    peak: usize,
    total: usize,
    allocated: usize,
    indefinite_allocations: usize,
    peak_unpadded_heap: usize,
}

fn memory_stats(program: &Program) -> MemoryStats {
    let (ports, temporary) = (&program.ports, program.executable.arena_bytes());
    let bytes = |port: &Port| port.spec.bytes();
    let [arguments, results]: [usize; 2] =
        [&ports.parameters, &ports.results].map(|it| it.iter().map(bytes).sum());
    let tensors = ports.parameters.iter().filter(|port| !port.is_token());
    let donors =
        tensors.zip(program.executable.parameters()).filter(|it| it.1.donated_to().is_some());
    let aliased = donors.map(|it| bytes(it.0)).sum();
    let peak = (arguments + results + temporary).saturating_sub(aliased);
    let sizes = MemoryStats { arguments, results, aliased, temporary, ..Default::default() };
    MemoryStats { peak, total: peak, allocated: peak, peak_unpadded_heap: temporary, ..sizes }
}

entry_points! {
    fn Executable_Destroy(executable: Owned<Executable>) {
        executable.destroy();
    }

    fn Executable_Name(executable: In<Executable>, name: Out<Span>) {
        name.lend_text(&executable.get()?.program.name);
    }

    fn Executable_Fingerprint(executable: In<Executable>, fingerprint: Out<Span>) {
        fingerprint.lend_text(&executable.get()?.program.fingerprint);
    }

    fn Executable_NumReplicas(executable: In<Executable>, count: Out<usize>) {
        count.set(executable.get()?.program.replicas);
    }

    fn Executable_NumPartitions(executable: In<Executable>, count: Out<usize>) {
        count.set(executable.get()?.program.partitions);
    }

    fn Executable_NumOutputs(executable: In<Executable>, count: Out<usize>) {
        count.set(executable.get()?.program.ports.results.len());
    }

    fn Executable_OutputElementTypes(executable: In<Executable>, types: Out<Span>) {
        types.lend(&executable.get()?.results().types);
    }

    fn Executable_OutputDimensions(
        executable: In<Executable>,
        count: Out<usize>,
        sizes: Out<Address>,
        ranks: Out<Address>,
    ) {
        let results = executable.get()?.results();
        count.set(results.ranks.len());
        sizes.set(Address::of(results.sizes.as_ptr()));
        ranks.set(Address::of(results.ranks.as_ptr()));
    }

    fn Executable_ParameterMemoryKinds(executable: In<Executable>, kinds: Out<LentStrings>) {
        kinds.set(executable.get()?.parameters().memory_kinds.lend());
    }

    fn Executable_OutputMemoryKinds(executable: In<Executable>, kinds: Out<LentStrings>) {
        kinds.set(executable.get()?.results().memory_kinds.lend());
    }

    fn Shardings_ParameterShardings(executable: In<Executable>, shardings: Out<LentStrings>) {
        shardings.set(executable.get()?.parameters().lend_shardings());
    }

    fn Shardings_OutputShardings(executable: In<Executable>, shardings: Out<LentStrings>) {
        shardings.set(executable.get()?.results().lend_shardings());
    }

    fn Layouts_ParameterLayouts(executable: In<Executable>, count: Out<usize>, all: Out<Address>) {
        executable.get()?.parameters().lend_layouts(count, all);
    }

    fn Layouts_OutputLayouts(executable: In<Executable>, count: Out<usize>, all: Out<Address>) {
        executable.get()?.results().lend_layouts(count, all);
    }

    /// -1 says that the size is not known.
    fn Executable_SizeOfGeneratedCodeInBytes(_executable: Address, size: Out<i64>) {
        size.set(-1);
    }

    fn Executable_GetCostAnalysis(executable: In<Executable>, count: Out<usize>, all: Out<Address>) {
        let Executable { program, costs, .. } = executable.get()?;
        let (flops, bytes) = (program.flops()?, program.executable.kernel_bytes());
        let costs = costs.get_or_init(|| {
            [Attribute::float("flops", flops), Attribute::float("bytes accessed", bytes)]
        });
        count.set(costs.len());
        all.lend(costs);
    }

    fn Executable_GetCompiledMemoryStats(executable: In<Executable>, stats: Out<MemoryStats>) {
        stats.set(memory_stats(&executable.get()?.program));
    }

    /// Without room for the code, says how much it needs.
    fn Executable_OptimizedProgram(executable: In<Executable>, program: *mut ProgramOut) {
        let code = executable.get()?.program.source.shown()?;
        // SAFETY: the host passes a program for us to fill in.
        let program = unsafe { program.as_mut() }.ok_or_else(|| Error::invalid("the program is null"))?;
        if !program.code.is_null() {
            if program.code_size < code.len() {
                Err(Error::invalid(format_args!("the program needs {} bytes", code.len())))?;
            }
            // SAFETY: the host has given room for that many bytes.
            unsafe { program.code.copy_from_nonoverlapping(code.as_ptr(), code.len()) };
        }
        program.code_size = code.len();
        program.format.lend_text(FORMAT);
    }

    fn Executable_Serialize(executable: In<Executable>, bytes: Out<Serialized>) {
        bytes.set(executable.get()?.program.source.serialize().into());
    }

    fn Executable_GetCompileOptions(executable: In<Executable>, bytes: Out<Serialized>) {
        bytes.set(executable.get()?.program.source.options.clone().into());
    }
}
