use std::fs;

/// How the machine's cores have spent their time, as Linux reports it.
#[derive(Clone, Copy, Debug)]
pub struct MachineTime {
    all: u64,
    /// While a core had work and its hypervisor ran something else.
    stolen: u64,
}

impl MachineTime {
    /// `None` on a system without `/proc`.
    pub fn now() -> Option<Self> {
        Self::parse(&fs::read_to_string("/proc/stat").ok()?)
    }

    pub(super) fn parse(stat: &str) -> Option<Self> {
        // The eighth number is the stolen time. Those after it repeat parts of the first two.
        let words = stat.strip_prefix("cpu ")?.split_whitespace().take(8);
        let times: Vec<u64> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
        Some(Self { all: times.iter().sum(), stolen: *times.get(7)? })
    }

    /// The share of all cores' time that was stolen between `earlier` and this reading.
    pub fn steal_percent_since(self, earlier: Self) -> f64 {
        let all = self.all.saturating_sub(earlier.all).max(1);
        100.0 * self.stolen.saturating_sub(earlier.stolen) as f64 / all as f64
    }
}
