/// The positions in a batch that passed a test, rising.
///
/// They are gathered as bits, with no branch for each item. Between ticks the processor forgets
/// which way branches go, and a wrong guess costs as much as testing ten items.
pub(super) struct Picks(u64);

impl Picks {
    /// The most items in a batch.
    pub const BATCH: usize = u64::BITS as usize;

    /// `test` should join its conditions with `&` and `|`, which do not branch.
    #[inline(always)]
    pub fn among<T>(batch: &[T], mut test: impl FnMut(&T) -> bool) -> Self {
        debug_assert!(batch.len() <= Self::BATCH);
        Self(batch.iter().rev().fold(0, |bits, item| bits << 1 | u64::from(test(item))))
    }
}

impl Iterator for Picks {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let position = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(position)
    }
}
