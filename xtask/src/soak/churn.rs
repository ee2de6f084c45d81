//! Some players stay while waves of others come and go, and some misbehave.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::rig::{
    Crowd, Faults, Host, Launcher, Load, Profile, Transport, median,
    output::{self, figure},
    pause, wait_until,
};

const WAVE_PLAYERS: usize = 10;
const WAVE_SECONDS: usize = 3;
const FAULTY: usize = 10;
/// The share of the run in which buffers and tables may still grow. In ten minutes, that covers
/// a whole round of the arena.
const WARM_UP: f64 = 0.4;
/// A level counts as flat if it rises by no more than this share, or than its least step.
const GROWTH_MAX: f64 = 0.03;
const RSS_STEP_MIB: f64 = 0.25;
const DESCRIPTOR_STEP: f64 = WAVE_PLAYERS as f64 / 2.0;
const CLOSING_LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sample {
    pub seconds: f64,
    pub rss_mib: f64,
    pub descriptors: usize,
}

/// Medians over the first and the last third of the time after warm-up.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Trend {
    pub early: f64,
    pub late: f64,
}

impl Trend {
    pub fn of(samples: &[Sample], level: fn(&Sample) -> f64) -> Option<Self> {
        let warm = &samples[(samples.len() as f64 * WARM_UP) as usize..];
        let third = warm.len() / 3;
        let early = median(warm[..third].iter().map(level))?;
        Some(Self { early, late: median(warm[warm.len() - third..].iter().map(level))? })
    }

    fn is_flat(self, step: f64) -> bool {
        self.late - self.early <= step.max(self.early * GROWTH_MAX)
    }
}

#[derive(Debug, Serialize)]
pub struct Report {
    /// Connections made by the waves and the misbehaving.
    pub connections: u64,
    /// What happened to well-behaved players, with their number.
    pub errors: BTreeMap<String, usize>,
    pub rss_mib: Trend,
    pub descriptors: Trend,
    pub descriptors_before: usize,
    /// Once everyone has gone.
    pub descriptors_after: usize,
    pub samples: Vec<Sample>,
}

pub fn measure(
    launcher: &Launcher,
    changes: &[(String, String)],
    load: Load,
    time: Duration,
) -> Result<Report> {
    let host = launcher.start(0, &load.profile.settings(load.players).with_all(changes), time)?;
    let (address, started) = (host.game.to_string(), Instant::now());
    let descriptors_before = sample(&host, started)?.descriptors;
    let mut residents = Crowd::start(&address, load, 0)?;
    let faults = Faults::start(host.game, FAULTY)?;

    let bar = output::progress(format!("Churning for {time:.0?}"), time.as_secs());
    let (mut samples, mut errors, mut connections) = (Vec::new(), BTreeMap::new(), 0);
    let mut note_errors = |crowd: &mut Crowd| {
        wait_until(CLOSING_LIMIT, || crowd.has_arrived())?;
        for (cause, count) in crowd.tally()?.errors {
            *errors.entry(cause).or_default() += count;
        }
        anyhow::Ok(())
    };
    for number in (1..).take_while(|_| started.elapsed() < time) {
        let transport = if number % 2 == 0 { Transport::Tcp } else { Transport::Ws };
        let visitors = Load { transport, ..Load::new(Profile::Any, WAVE_PLAYERS) };
        let mut wave = Crowd::start(&address, visitors, number)?;
        for _ in 0..WAVE_SECONDS {
            pause(Duration::from_secs(1))?;
            samples.push(sample(&host, started)?);
            bar.set_position(started.elapsed().as_secs());
        }
        note_errors(&mut wave)?;
        connections += WAVE_PLAYERS as u64;
        // The other waves vanish, and their seats wait out the grace period.
        if number % 4 < 2 {
            wave.leave()?;
        }
    }
    note_errors(&mut residents)?;
    connections += faults.stop()?.values().sum::<u64>();
    residents.leave()?;
    wait_until(CLOSING_LIMIT, || Ok(sample(&host, started)?.descriptors <= descriptors_before))?;
    let descriptors_after = sample(&host, started)?.descriptors;
    host.stop()?;

    let trend = |level| Trend::of(&samples, level).context("too few samples for a trend");
    let (rss_mib, descriptors) = (trend(|s| s.rss_mib)?, trend(|s| s.descriptors as f64)?);
    Ok(Report {
        connections,
        errors,
        rss_mib,
        descriptors,
        descriptors_before,
        descriptors_after,
        samples,
    })
}

fn sample(host: &Host, started: Instant) -> Result<Sample> {
    let rss_mib = host.process.known_usage()?.rss_mib;
    let descriptors = host.process.descriptors().context("cannot count the host's descriptors")?;
    Ok(Sample { seconds: started.elapsed().as_secs_f64(), rss_mib, descriptors })
}

impl Report {
    pub fn failures(&self) -> Vec<String> {
        let errors = self.errors.iter();
        let mut failures: Vec<_> =
            errors.map(|(why, n)| format!("{n} of the players: {why}")).collect();
        for (what, trend, step) in [
            ("memory in MiB", self.rss_mib, RSS_STEP_MIB),
            ("descriptors", self.descriptors, DESCRIPTOR_STEP),
        ] {
            if !trend.is_flat(step) {
                failures.push(format!("{what} grew from {:.1} to {:.1}", trend.early, trend.late));
            }
        }
        if self.descriptors_after > self.descriptors_before {
            let left = self.descriptors_after - self.descriptors_before;
            failures.push(format!("{left} descriptors stayed open after everyone had gone"));
        }
        failures
    }

    pub fn table(&self) -> String {
        let row = |name: &str, trend: Trend, decimals| {
            vec![name.into(), figure(trend.early, decimals), figure(trend.late, decimals)]
        };
        let levels = output::table(&[
            vec![String::new(), "after warm-up".into(), "at the end".into()],
            row("memory, MiB", self.rss_mib, 2),
            row("descriptors", self.descriptors, 0),
        ]);
        format!(
            "{levels}\n{} connections came and went. The host had {} descriptors before, {} after.\n",
            self.connections, self.descriptors_before, self.descriptors_after
        )
    }
}
