//! Proof that a phase declared something. Only [`Declare`](super::Declare) hands these out.

use std::marker::PhantomData;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        pub struct $name<T> {
            pub(crate) position: usize,
            of: PhantomData<fn() -> T>,
        }

        impl<T> $name<T> {
            pub(crate) const fn new(position: usize) -> Self {
                Self { position, of: PhantomData }
            }
        }

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}
    )*};
}

handles! {
    /// Lets a phase read a component, and give it to entities that it spawns.
    Read;
    /// Lets a phase read a component, and change it in its commit.
    Write;
    /// Lets a phase see this tick's commands of one kind.
    Commands;
    /// Lets a phase see this tick's outside input of one kind.
    Outside;
    /// Lets a phase emit one kind of durable event.
    Event;
}

/// Lets a phase read what a phase of an earlier stage computed in this tick.
pub struct ResultOf<P>(pub(crate) PhantomData<fn() -> P>);

impl<P> Clone for ResultOf<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for ResultOf<P> {}

/// A [`Read`] or a [`Write`] handle: both allow reading.
pub trait Access<T>: Copy + sealed::Handle {}

impl<T> Access<T> for Read<T> {}
impl<T> Access<T> for Write<T> {}

mod sealed {
    pub trait Handle {
        fn position(self) -> usize;
    }

    impl<T> Handle for super::Read<T> {
        #[inline]
        fn position(self) -> usize {
            self.position
        }
    }

    impl<T> Handle for super::Write<T> {
        #[inline]
        fn position(self) -> usize {
            self.position
        }
    }
}
