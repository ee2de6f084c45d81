use std::thread;

use anyhow::{Result, ensure};

/// The cores that are kept for servers.
pub struct Cores(Vec<usize>);

impl Cores {
    /// Keeps half of the cores for servers. The caller moves to the others, with every thread and
    /// process that it starts from now on.
    pub fn split() -> Result<Self> {
        let mut servers = system::allowed()?;
        ensure!(servers.len() >= 2, "separate cores need a machine with two or more");
        system::confine_to(&servers.split_off(servers.len() / 2))?;
        Ok(Self(servers))
    }

    /// The core of a server. They are shared only if there are too few.
    pub fn for_server(&self, index: usize) -> usize {
        self.0[index % self.0.len()]
    }
}

/// Calls `start` on a thread that is confined to `core`, which a child process inherits.
pub(super) fn on<T: Send>(core: Option<usize>, start: impl FnOnce() -> T + Send) -> Result<T> {
    let Some(core) = core else { return Ok(start()) };
    let confined = || system::confine_to(&[core]).map(|()| start());
    thread::scope(|scope| scope.spawn(confined).join().expect("starting a process does not panic"))
}

/// Has the calling thread let a host go first. Real clients have machines of their own, and do not
/// interrupt a tick.
pub(super) fn give_way() -> Result<()> {
    system::lower_priority()
}

#[cfg(target_os = "linux")]
mod system {
    use anyhow::{Context, Result};
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
    use thread_priority::{
        NormalThreadSchedulePolicy::Batch, ThreadPriority, ThreadSchedulePolicy::Normal,
        set_thread_priority_and_policy, thread_native_id,
    };

    /// However nice it is, a thread that wakes may interrupt another unless it is a batch thread.
    pub fn lower_priority() -> Result<()> {
        set_thread_priority_and_policy(thread_native_id(), ThreadPriority::Min, Normal(Batch))
            .context("cannot lower the load's priority")
    }

    pub fn allowed() -> Result<Vec<usize>> {
        let set = sched_getaffinity(None).context("cannot list the cores")?;
        Ok((0..CpuSet::MAX_CPU).filter(|&core| set.is_set(core)).collect())
    }

    pub fn confine_to(cores: &[usize]) -> Result<()> {
        let mut set = CpuSet::new();
        cores.iter().for_each(|&core| set.set(core));
        sched_setaffinity(None, &set).with_context(|| format!("cannot move to cores {cores:?}"))
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use anyhow::{Result, bail};

    /// Here a priority belongs to the whole process, and later hosts would inherit it.
    pub fn lower_priority() -> Result<()> {
        Ok(())
    }

    pub fn allowed() -> Result<Vec<usize>> {
        bail!("pinning to cores needs Linux")
    }

    pub fn confine_to(_: &[usize]) -> Result<()> {
        allowed().map(drop)
    }
}
