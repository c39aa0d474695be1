//! A stand-in for `libamdhip64.so` that runs on the simulator.
//!
//! It is as unhelpful as HIP may be: queued work runs only when something waits for it, and what
//! would be undefined on a GPU (a double free, work on freed memory) aborts the process. It shares
//! no declaration with the binding that it tests.
//!
//! `HIP_STAND_IN_VERSION` is the release to imitate, as `hipRuntimeGetVersion` gives it, and
//! `HIP_STAND_IN_GPUS` lists the devices' targets, separated by commas. `HIP_STAND_IN_MEMORY` is
//! each one's bytes. With `HIP_STAND_IN_BROKEN_GRAPHS` set, a graph's last step is lost.
#![allow(non_snake_case)]

mod code;
mod controls;
mod devices;
mod graphs;
mod memory;
mod modules;
mod pools;
mod runtime;
mod streams;
mod work;
