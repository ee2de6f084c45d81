//! Asks the processor for memory ahead of its use.
//!
//! Between two ticks the host's data leaves the cache, pushed out by the kernel's work on sockets
//! or by whatever else shares the processor. Fetched on demand, each line of it then costs a trip
//! to memory; asked for early, the trips overlap. Nothing here changes anything but timing.

mod instructions;

const LINE_BYTES: usize = 64;

/// Starts fetching all of `value`, and does not wait. This suits a few lines with other work to do
/// meanwhile: a processor that has too many under way drops the rest.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    lines(value).for_each(instructions::prefetch);
}

/// Fetches all of `value` for certain, as fast as memory delivers. This suits many lines in a row.
#[inline(always)]
pub fn fetch<T: ?Sized>(value: &T) {
    instructions::read_each_line(value);
}

/// [Fetches](fetch) what still fits in a share of the cache, and passes over the rest.
#[derive(Debug)]
pub struct Allowance {
    bytes_left: usize,
}

impl Default for Allowance {
    /// Half of the cache that a server's core commonly has to itself.
    fn default() -> Self {
        Self { bytes_left: 512 << 10 }
    }
}

impl Allowance {
    /// Fetches `value` if it fits.
    #[inline(always)]
    pub fn fetch<T: ?Sized>(&mut self, value: &T) {
        if let Some(left) = self.bytes_left.checked_sub(size_of_val(value).max(LINE_BYTES)) {
            self.bytes_left = left;
            fetch(value);
        }
    }
}

/// The address of the first byte of `value` in each cache line that it lies on.
#[inline(always)]
fn lines<T: ?Sized>(value: &T) -> impl Iterator<Item = *const u8> {
    let mut next = std::ptr::from_ref(value).cast::<u8>();
    let end = next.wrapping_add(size_of_val(value));
    std::iter::from_fn(move || {
        let following = next.map_addr(|address| (address | (LINE_BYTES - 1)).wrapping_add(1));
        (next < end).then(|| std::mem::replace(&mut next, following))
    })
}

#[cfg(test)]
mod tests;
