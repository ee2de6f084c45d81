use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use nr_runtime::Counts;
use world_protocol::CloseReason;

use crate::port::in_protocol;

/// Counts the refusals and closes that the host decides, whose reasons the runtime cannot know.
pub(crate) struct Closes([AtomicU64; CloseReason::ALL.len()]);

impl Default for Closes {
    fn default() -> Self {
        Self(std::array::from_fn(|_| AtomicU64::new(0)))
    }
}

impl Closes {
    pub(crate) fn count(&self, reason: CloseReason) {
        self.0[reason as usize].fetch_add(1, Relaxed);
    }

    /// These and the runtime's, each under the most exact name that it has. Zeroes are included.
    pub(crate) fn by_reason(&self, network: &Counts) -> BTreeMap<&'static str, u64> {
        use nr_runtime::CloseReason::{ClosedByHost, Refused, Served};
        let own = CloseReason::ALL.iter().zip(&self.0);
        let mut totals: BTreeMap<_, _> =
            own.map(|(reason, count)| (reason.name(), count.load(Relaxed))).collect();
        for &reason in nr_runtime::CloseReason::ALL {
            if !matches!(reason, ClosedByHost | Refused | Served) {
                let name = in_protocol(reason).map_or(reason.name(), CloseReason::name);
                *totals.entry(name).or_default() += network.closes(reason);
            }
        }
        totals
    }
}
