//! Keeps queued work from conflicting, with no event per operation and no list of pending work.
//!
//! A [`Queue`] numbers what it is given with ticks, and knows the last tick that has finished.
//! A [`Resource`] notes the ticks that use each part of it. Work on one queue makes the queue wait
//! for the conflicting uses on others, is submitted, and is then noted. The caller's `&` or `&mut`
//! keeps conflicting calls out between those steps; graphs, which hold no borrow, take a lock.

mod queue;
mod resource;
mod uses;

pub(crate) use queue::{Marks, OpenQueue, Queue};
pub(crate) use resource::{Access, Backing, Resource, Span};
