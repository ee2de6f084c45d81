//! Loom's primitives behind the part of parking_lot's interface that the slot uses.

use std::ops::{Deref, DerefMut};
use std::time::Instant;

pub struct Mutex<T>(loom::sync::Mutex<T>);

/// `None` only during a wait: loom's condition variable takes the guard by value.
pub struct Guard<'a, T>(Option<loom::sync::MutexGuard<'a, T>>);

pub struct Condvar(loom::sync::Condvar);

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self(loom::sync::Mutex::new(value))
    }

    pub fn lock(&self) -> Guard<'_, T> {
        Guard(Some(self.0.lock().unwrap()))
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().unwrap()
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().unwrap()
    }
}

impl Condvar {
    pub fn new() -> Self {
        Self(loom::sync::Condvar::new())
    }

    pub fn notify_one(&self) {
        self.0.notify_one();
    }

    pub fn wait_while<T>(&self, guard: &mut Guard<'_, T>, condition: impl Fn(&mut T) -> bool) {
        while condition(guard) {
            guard.0 = guard.0.take().map(|held| self.0.wait(held).unwrap());
        }
    }

    /// The deadline never comes, so a lost wake-up shows as a deadlock.
    pub fn wait_while_until<T>(
        &self,
        guard: &mut Guard<'_, T>,
        condition: impl Fn(&mut T) -> bool,
        _deadline: Instant,
    ) {
        self.wait_while(guard, condition);
    }
}
