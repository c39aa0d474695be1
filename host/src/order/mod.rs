//! Keeps queued work from conflicting, with no event per operation and no list of pending work.
//!
//! A [`Queue`] numbers what it is given with ticks, and knows the last tick that has finished.
//! [`Uses`] notes the ticks that use each part of an allocation. Work on one queue makes the queue
//! wait for the conflicting uses on others, is submitted, and is then noted. The caller's `&` or
//! `&mut` keeps conflicting calls out between those steps; graphs, which hold no borrow, take a lock.
//!
//! No step costs more for there being more queues. A write takes the place of the uses that it
//! followed, and a queue knows only what it waits for directly. Failures cross those links when the
//! host waits, and each link is crossed once.

mod failure;
mod links;
mod queue;
mod uses;

pub(crate) use queue::{OpenQueue, Queue};
pub(crate) use uses::Uses;
