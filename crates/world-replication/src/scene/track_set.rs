/// Tracks this far apart share a bit.
const PERIOD: usize = u16::BITS as usize;

/// The tracks that an entity is in and, in a game with many, some that it is not. Most entities
/// are in few, and asking each track costs more than sending their components.
#[derive(Clone, Copy, Default)]
pub(super) struct TrackSet(u16);

impl TrackSet {
    pub const ALL: Self = Self(u16::MAX);

    pub fn insert(&mut self, position: usize) {
        self.0 |= 1 << (position % PERIOD);
    }

    /// In the order of `tracks`.
    #[inline(always)]
    pub fn for_each<T>(self, tracks: &[T], mut visit: impl FnMut(&T)) {
        for period in tracks.chunks(PERIOD) {
            let mut rest = self.0;
            while let Some(track) = period.get(rest.trailing_zeros() as usize) {
                visit(track);
                rest &= rest - 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn visited(set: TrackSet, count: usize) -> Vec<usize> {
        let mut visited = Vec::new();
        set.for_each(&Vec::from_iter(0..count), |&track| visited.push(track));
        visited
    }

    #[test]
    fn every_member_is_visited_in_order_however_many_tracks_there_are() {
        let mut set = TrackSet::default();
        [33, 15, 2].into_iter().for_each(|position| set.insert(position));
        assert_eq!(visited(set, 34), [1, 2, 15, 17, 18, 31, 33]);
        assert_eq!(visited(TrackSet::default(), 34), [0; 0]);
        assert_eq!(visited(TrackSet::ALL, 34), Vec::from_iter(0..34));
    }
}
