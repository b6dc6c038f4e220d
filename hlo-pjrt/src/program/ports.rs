//! The buffers that each device passes to a program and gets from it.

use hlo_ops::Module;
use hlo_ops::ir::{Attribute, Dictionary, Type};
use rustc_hash::FxHashMap;

use crate::array::Shape;
use crate::buffer::BufferSpec;
use crate::device::MemoryKind;
use crate::element::BufferType;
use crate::entry::{buffer_shape, main};
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::sharding::Distribution;

/// Tuples are flattened. Unlike the backend's ports, these include tokens.
pub(crate) struct Ports {
    pub parameters: Vec<Port>,
    pub results: Vec<Port>,
}

pub(crate) struct Port {
    pub spec: BufferSpec,
    /// Whether a call takes the argument away from the host.
    pub is_donated: bool,
}

impl Ports {
    pub fn of(module: &Module) -> Result<Self> {
        let main = main(module)?;
        let Type::Function(ty) = main.function_type() else { unreachable!("it is verified") };
        Ok(Self {
            parameters: ports(ty.inputs(), main.attribute("arg_attrs"))?,
            results: ports(ty.results(), main.attribute("res_attrs"))?,
        })
    }

    pub fn shard(&mut self, distribution: &Distribution) {
        let parameters = self.parameters.iter_mut().zip(&distribution.parameters);
        for (port, sharding) in parameters.chain(self.results.iter_mut().zip(&distribution.results))
        {
            if !port.is_token() {
                port.spec.shape = sharding.shard_shape().into();
            }
        }
    }

    /// As in XLA, an argument is taken only if a result of its size could have its memory.
    pub fn spare_unneeded_donors(&mut self) {
        if !self.parameters.iter().any(|port| port.is_donated) {
            return;
        }
        let mut free = FxHashMap::<usize, usize>::default();
        self.results.iter().for_each(|port| *free.entry(port.spec.bytes()).or_default() += 1);
        for port in self.parameters.iter_mut().filter(|port| port.is_donated) {
            let count = free.entry(port.spec.bytes()).or_default();
            (port.is_donated, *count) = (*count > 0, count.saturating_sub(1));
        }
    }

    pub fn bytes(&self) -> usize {
        let all = self.parameters.iter().chain(&self.results);
        all.map(|port| port.spec.bytes()).fold(0, usize::saturating_add)
    }
}

impl Port {
    pub fn is_token(&self) -> bool {
        self.spec.ty == BufferType::TOKEN
    }
}

fn ports(types: &[Type], attributes: Option<&Attribute>) -> Result<Vec<Port>> {
    let attributes_of = |position: usize| match attributes? {
        Attribute::Array(all) => match all.get(position)? {
            Attribute::Dictionary(own) => Some(own),
            _ => None,
        },
        _ => None,
    };
    let mut ports = Vec::with_capacity(types.len());
    for (position, ty) in types.iter().enumerate() {
        let attributes = attributes_of(position).filter(|_| !matches!(ty, Type::Tuple(_)));
        for leaf in Type::leaves([ty]) {
            ports.push(port(leaf, attributes)?);
        }
    }
    Ok(ports)
}

fn port(ty: &Type, attributes: Option<&Dictionary>) -> Result<Port> {
    let (buffer_type, shape) = match (ty, ty.as_tensor().zip(ty.dims())) {
        (Type::Token, _) => (BufferType::TOKEN, Shape::new()),
        (_, Some((tensor, dims))) => (BufferType::of(tensor.element())?, buffer_shape(dims)),
        _ => return Err(Error::invalid(format_args!("no buffer can hold the {ty} of @main"))),
    };
    let attribute = |name| attributes?.get(name);
    let text = |name| attribute(name)?.as_str();
    let spec = BufferSpec {
        ty: buffer_type,
        layout: Layout::parse(text("mhlo.layout_mode").unwrap_or("default"), shape.len())?,
        shape,
        memory: text("mhlo.memory_kind").map(MemoryKind::named).transpose()?.unwrap_or_default(),
    };
    let is_donated = attribute("tf.aliasing_output").is_some()
        || attribute("jax.buffer_donor") == Some(&Attribute::Bool(true));
    Ok(Port { spec, is_donated })
}
