//! The two instructions that safe Rust cannot ask for. Other processors get neither.

#![allow(unsafe_code, reason = "docs/performance.md has the gain")]

#[inline(always)]
pub(crate) fn prefetch(address: *const u8) {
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

/// In assembly, because a byte may be padding or part of an atomic, which Rust must not read.
#[inline(always)]
pub(crate) fn read_each_line<T: ?Sized>(value: &T) {
    for address in crate::lines(value) {
        // SAFETY: the byte is inside `value`, which is borrowed, and what is read is thrown away.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::asm!(
                "movzx {:e}, byte ptr [{}]",
                lateout(reg) _,
                in(reg) address,
                options(nostack, preserves_flags, readonly),
            );
        }
        // SAFETY: as above.
        #[cfg(target_arch = "aarch64")]
        unsafe {
            std::arch::asm!(
                "ldrb wzr, [{}]",
                in(reg) address,
                options(nostack, preserves_flags, readonly),
            );
        }
        _ = address;
    }
}
