//! Tensors beside inaccessible pages, so that a kernel that strays from one crashes.

use hlo_backend::{Tensor, TensorView, TensorViewMut};
use memmap2::MmapMut;

/// A multiple of the page size of every system.
const PAGE: usize = 1 << 16;

/// Which end of a tensor touches an inaccessible page.
#[derive(Clone, Copy)]
pub enum Edge {
    Start,
    End,
}

pub struct Guarded<'t> {
    like: &'t Tensor,
    memory: MmapMut,
    start: usize,
}

impl<'t> Guarded<'t> {
    pub fn copy_of(like: &'t Tensor, edge: Edge) -> Self {
        let bytes = like.as_bytes();
        let end = PAGE + bytes.len().next_multiple_of(PAGE);
        let mut memory = MmapMut::map_anon(end + PAGE).expect("tensors are small");
        let (start, guard) = match edge {
            Edge::Start => (PAGE, 0),
            Edge::End => (end - bytes.len(), end),
        };
        memory[start..][..bytes.len()].copy_from_slice(bytes);
        forbid(&mut memory[guard..guard + PAGE]);
        Self { like, memory, start }
    }

    pub fn view(&self) -> TensorView<'_> {
        let bytes = &self.memory[self.start..][..self.like.as_bytes().len()];
        TensorView::from_bytes(self.like.element().clone(), self.like.shape(), bytes)
            .expect("it is a copy")
    }

    pub fn view_mut(&mut self) -> TensorViewMut<'_> {
        let bytes = &mut self.memory[self.start..][..self.like.as_bytes().len()];
        TensorViewMut::from_bytes(self.like.element().clone(), self.like.shape(), bytes)
            .expect("it is a copy")
    }
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn forbid(page: &mut [u8]) {
    // SAFETY: the page is part of a mapping of our own, and holds no element.
    assert_eq!(unsafe { libc::mprotect(page.as_mut_ptr().cast(), page.len(), libc::PROT_NONE) }, 0);
}

#[cfg(not(unix))]
fn forbid(_: &mut [u8]) {}

#[cfg(target_os = "linux")]
#[test]
fn the_byte_beyond_the_edge_is_inaccessible() {
    let tensor = Tensor::from_slice(&[3], &[1u8, 2, 3]).unwrap();
    for (edge, beyond) in [(Edge::Start, -1), (Edge::End, 3)] {
        let copy = Guarded::copy_of(&tensor, edge);
        assert_eq!(copy.view().as_bytes(), [1, 2, 3]);
        let address = copy.view().as_bytes().as_ptr().addr().wrapping_add_signed(beyond);
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let holds_it = |line: &&str| {
            let mut bounds = line.split(['-', ' ']).map(|it| usize::from_str_radix(it, 16));
            (bounds.next().unwrap().unwrap()..bounds.next().unwrap().unwrap()).contains(&address)
        };
        assert!(maps.lines().find(holds_it).unwrap().contains(" ---p "));
    }
}
