//! Huge pages for large tensors, which then take fewer page faults and fewer misses of the TLB.

/// Asks the system to back `bytes` with huge pages. Only those that lie wholly inside are asked for,
/// so a tensor that is written whole takes no more memory.
#[cfg(target_os = "linux")]
pub fn prefer_huge_pages(bytes: &mut [u8]) {
    /// The size on x86-64, and on Arm with pages of 4 KiB. It is a multiple of every small page.
    const HUGE_PAGE: usize = 2 << 20;

    let skipped = bytes.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    let length = bytes.len().saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the pages are ours, and the advice changes none of their contents. A system that
        // refuses it goes on with small pages.
        unsafe { libc::madvise(bytes[skipped..].as_mut_ptr().cast(), length, libc::MADV_HUGEPAGE) };
    }
}

/// Other systems take no such advice about memory that is already allocated.
#[cfg(not(target_os = "linux"))]
pub fn prefer_huge_pages(_: &mut [u8]) {}
