/// A set of entity indices that gives them back in order, which is cheaper than sorting them.
/// A second level marks the words in use, so that a large world does not slow a small view.
#[derive(Default)]
pub(super) struct Marks {
    words: Vec<u64>,
    used: Vec<u64>,
}

impl Marks {
    pub fn make_room(&mut self, index_end: usize) {
        self.words.resize(index_end.div_ceil(64), 0);
        self.used.resize(self.words.len().div_ceil(64), 0);
    }

    #[inline]
    pub fn insert(&mut self, index: u32) {
        let word = index as usize / 64;
        self.words[word] |= 1 << (index % 64);
        self.used[word / 64] |= 1 << (word % 64);
    }

    /// Empties the set into `sorted`, replacing what that held.
    #[inline]
    pub fn drain_into(&mut self, sorted: &mut Vec<u32>) {
        sorted.clear();
        for (group, used) in self.used.iter_mut().enumerate() {
            for word in take_bits(used).map(|bit| group as u32 * 64 + bit) {
                sorted.extend(take_bits(&mut self.words[word as usize]).map(|bit| word * 64 + bit));
            }
        }
    }
}

#[inline]
fn take_bits(word: &mut u64) -> impl Iterator<Item = u32> + use<> {
    let mut bits = std::mem::take(word);
    (0..bits.count_ones()).map(move |_| {
        let lowest = bits.trailing_zeros();
        bits &= bits - 1;
        lowest
    })
}
