//! Asks the processor for memory ahead of its use.
//!
//! Between two ticks the kernel's work on sockets pushes the host's own data out of the cache.
//! Fetched on demand, each line of it then costs a trip to memory; asked for early, the trips
//! overlap.

const LINE_BYTES: usize = 64;

/// Starts fetching all of `value`, and does not wait. It changes nothing but timing.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    let (start, bytes) = (std::ptr::from_ref(value).cast::<u8>(), size_of_val(value));
    let first_line = start.wrapping_sub(start.addr() % LINE_BYTES);
    for line in 0..(start.addr() % LINE_BYTES + bytes).div_ceil(LINE_BYTES) {
        fetch_line(first_line.wrapping_add(line * LINE_BYTES));
    }
}

#[inline(always)]
#[allow(unsafe_code, reason = "stable Rust has no safe prefetch; docs/performance.md has the gain")]
fn fetch_line(address: *const u8) {
    // SAFETY: a prefetch is a hint. It cannot fault, and reads nothing that a program can observe.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    // SAFETY: as above.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!(
            "prfm pldl1keep, [{}]",
            in(reg) address,
            options(nostack, preserves_flags, readonly),
        );
    }
    _ = address;
}
