use serde::{Deserialize, Serialize};

/// The median, 99th percentile and maximum of some values; all 0 when there are none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Percentiles {
    /// Half of the values are at most this.
    pub p50: u64,
    /// 99% of the values are at most this.
    pub p99: u64,
    /// The largest value.
    pub max: u64,
}

/// The values that fell into one range of a [`Histogram`](crate::Histogram).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bucket {
    /// The upper end of the range, inclusive.
    pub up_to: u64,
    /// How many values fell into it.
    pub count: u64,
}

/// What a [`Histogram`](crate::Histogram) held at one moment, or gained between two, as plain data.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Distribution {
    pub(crate) buckets: Vec<Bucket>,
    pub(crate) sum: u64,
    pub(crate) max: u64,
}

impl Distribution {
    /// The buckets that are not empty, in rising order.
    pub fn buckets(&self) -> &[Bucket] {
        &self.buckets
    }

    /// The sum of the values.
    pub fn sum(&self) -> u64 {
        self.sum
    }

    /// The number of values.
    pub fn count(&self) -> u64 {
        self.count_up_to(u64::MAX)
    }

    /// The number of values in buckets that end at or below `limit`: a Prometheus `le` bucket.
    pub fn count_up_to(&self, limit: u64) -> u64 {
        let below = self.buckets.iter().take_while(|bucket| bucket.up_to <= limit);
        below.fold(0, |count, bucket| count.saturating_add(bucket.count))
    }

    /// The percentiles by nearest rank over every value, to the width of a bucket.
    pub fn percentiles(&self) -> Percentiles {
        Percentiles { p50: self.percentile(50), p99: self.percentile(99), max: self.max }
    }

    /// The values recorded after `earlier` was read. Their maximum is exact if it is the largest
    /// so far, and otherwise right to the width of a bucket.
    ///
    /// `None` if `earlier` holds values that this does not, as it would after a restart.
    pub fn since(&self, earlier: &Self) -> Option<Self> {
        let mut buckets = self.buckets.clone();
        for old in &earlier.buckets {
            let index = buckets.binary_search_by_key(&old.up_to, |bucket| bucket.up_to).ok()?;
            buckets[index].count = buckets[index].count.checked_sub(old.count)?;
        }
        buckets.retain(|bucket| bucket.count > 0);
        let max = if self.max > earlier.max {
            self.max
        } else {
            buckets.last().map_or(0, |top| top.up_to.min(self.max))
        };
        Some(Self { buckets, sum: self.sum.checked_sub(earlier.sum)?, max })
    }

    fn percentile(&self, percent: u128) -> u64 {
        let rank = (u128::from(self.count()) * percent).div_ceil(100);
        let mut seen = 0;
        let reaching_rank = self.buckets.iter().find(|bucket| {
            seen += u128::from(bucket.count);
            seen >= rank
        });
        reaching_rank.map_or(0, |bucket| bucket.up_to.min(self.max))
    }
}
