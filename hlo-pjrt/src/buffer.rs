//! An array on a device, as a host holds it: it can be deleted, donated or lent out.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::array::{Array, ArrayMut, Shape, byte_len};
use crate::device::{Device, MemoryKind};
use crate::element::BufferType;
use crate::error::{Error, Result};
use crate::layout::Layout;

/// All that stays known of a buffer once its data is gone.
#[derive(Clone, Debug)]
pub(crate) struct BufferSpec {
    pub ty: BufferType,
    pub shape: Shape,
    /// The data is row-major whatever this says, until a host asks for its address.
    pub layout: Layout,
    pub memory: MemoryKind,
}

impl BufferSpec {
    pub fn bytes(&self) -> usize {
        let element = self.ty.element().ok().filter(|_| self.ty != BufferType::TOKEN);
        element.and_then(|element| byte_len(&element, &self.shape).ok()).unwrap_or(0)
    }
}

pub(crate) struct Buffer {
    pub spec: BufferSpec,
    pub device: Arc<Device>,
    state: Mutex<State>,
}

/// Arrays are dropped outside the lock, since that can call the host.
struct State {
    /// The array, or why it could not be computed; `None` once deleted.
    content: Option<Result<Array>>,
    external_references: usize,
    /// What the host has the address of. External references keep it beyond a deletion.
    exposed: Option<Array>,
}

impl State {
    fn array(&self) -> Result<Array> {
        self.content.clone().unwrap_or_else(|| {
            Err(Error::invalid("Buffer has been deleted or donated, and cannot be used"))
        })
    }

    fn expose(&mut self, layout: &Layout) -> Result<&Array> {
        if self.exposed.is_none() {
            let mut array = self.array()?;
            if !layout.is_row_major() {
                let mut arranged = ArrayMut::new(array.element().clone(), array.shape())?;
                array.write(layout, arranged.bytes_mut());
                array = arranged.finish();
            }
            self.exposed = Some(array);
        }
        Ok(self.exposed.as_ref().expect("it has just been set"))
    }

    fn delete(&mut self) -> impl Sized + use<> {
        (self.content.take(), self.exposed.take_if(|_| self.external_references == 0))
    }
}

impl Buffer {
    pub fn new(spec: BufferSpec, device: Arc<Device>, content: Result<Array>) -> Self {
        let state = State { content: Some(content), external_references: 0, exposed: None };
        Self { spec, device, state: Mutex::new(state) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn array(&self) -> Result<Array> {
        self.state().array()
    }

    pub fn is_deleted(&self) -> bool {
        self.state().content.is_none()
    }

    pub fn delete(&self) {
        let _dropped_after_the_lock = self.state().delete();
    }

    /// Deletes the buffer, unless something such as a NumPy array still looks at its memory.
    pub fn donate(&self) {
        let mut state = self.state();
        let dropped = (state.external_references == 0).then(|| state.delete());
        drop((state, dropped));
    }

    /// The address of the elements, which holds until the buffer is deleted and not referenced.
    pub fn address(&self) -> Result<*const u8> {
        Ok(self.state().expose(&self.spec.layout)?.bytes().as_ptr())
    }

    pub fn add_external_reference(&self) -> Result<()> {
        let mut state = self.state();
        state.expose(&self.spec.layout)?;
        state.external_references += 1;
        Ok(())
    }

    pub fn remove_external_reference(&self) -> Result<()> {
        let mut state = self.state();
        state.external_references = (state.external_references.checked_sub(1))
            .ok_or_else(|| Error::invalid("the buffer has no external reference"))?;
        let dropped = state.content.is_none().then(|| state.delete());
        drop((state, dropped));
        Ok(())
    }

    pub fn copy_to(&self, device: Arc<Device>, memory: MemoryKind) -> Result<Self> {
        let spec = BufferSpec { memory, ..self.spec.clone() };
        Ok(Self::new(spec, device, Ok(self.array()?.copy()?.finish())))
    }
}
