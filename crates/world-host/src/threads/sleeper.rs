//! Wakes a thread on the waker's own core.
//!
//! Linux would rather wake it on an idle one. That core must first leave its sleep, which in a
//! virtual machine means waiting for the hypervisor, at times for milliseconds. A waker that is
//! about to sleep has a core that is awake already.

pub(super) use system::Sleeper;

#[cfg(target_os = "linux")]
mod system {
    use rustix::thread::{CpuSet, Pid, gettid, sched_getaffinity, sched_getcpu, sched_setaffinity};

    /// A thread that another one wakes.
    #[derive(Clone, Copy)]
    pub(crate) struct Sleeper(Pid);

    impl Sleeper {
        pub(crate) fn this_thread() -> Self {
            Self(gettid())
        }

        /// Confines it to the caller's core during `wake`, and then frees it to use all the
        /// caller's cores. A caller that is pinned to one leaves it where it was put.
        pub(crate) fn wake_here<T>(self, wake: impl FnOnce() -> T) -> T {
            let Some(allowed) = sched_getaffinity(None).ok().filter(|cores| cores.count() > 1)
            else {
                return wake();
            };
            let mut here = CpuSet::new();
            here.set(sched_getcpu());
            // Where a sandbox forbids this, the thread wakes as any other does.
            _ = sched_setaffinity(Some(self.0), &here);
            let result = wake();
            _ = sched_setaffinity(Some(self.0), &allowed);
            result
        }
    }

    #[cfg(test)]
    mod tests {
        use std::{sync::mpsc, thread};

        use super::*;

        /// The cores of a sleeper while it is woken and afterwards, if the waker has `wakers`.
        fn cores_when_woken(wakers: CpuSet) -> [CpuSet; 2] {
            let ((tell, told), (wake, woken)) = (mpsc::channel(), mpsc::channel::<()>());
            thread::spawn(move || {
                tell.send(Sleeper::this_thread()).unwrap();
                _ = woken.recv();
            });
            let sleeper = told.recv().unwrap();
            let waker = thread::spawn(move || {
                sched_setaffinity(None, &wakers).unwrap();
                let cores = || sched_getaffinity(Some(sleeper.0)).unwrap();
                [sleeper.wake_here(cores), cores()]
            });
            let cores = waker.join().unwrap();
            drop(wake);
            cores
        }

        #[test]
        fn it_has_one_core_for_the_waking_and_all_afterwards() {
            let all = sched_getaffinity(None).unwrap();
            let [during, after] = cores_when_woken(all);
            assert_eq!((during.count(), after), (1, all));
        }

        #[test]
        fn a_pinned_waker_leaves_it_alone() {
            let mut one = CpuSet::new();
            one.set(sched_getcpu());
            assert_eq!(cores_when_woken(one), [sched_getaffinity(None).unwrap(); 2]);
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    /// Other systems choose the core themselves.
    #[derive(Clone, Copy)]
    pub(crate) struct Sleeper;

    impl Sleeper {
        pub(crate) fn this_thread() -> Self {
            Self
        }

        pub(crate) fn wake_here<T>(self, wake: impl FnOnce() -> T) -> T {
            wake()
        }
    }
}
