use wavesmith_device::prelude::*;

#[kernel]
fn returns(x: f32) -> f32 { x } //~ ERROR a kernel returns nothing

#[kernel]
fn aliased(y: &mut [f32]) {} //~ ERROR take `Disjoint<T>`

#[kernel]
fn borrows(a: &f32) {} //~ ERROR take it by value

#[kernel]
fn pointer(p: *mut f32) {} //~ ERROR make the kernel an `unsafe fn`

#[kernel]
async fn waits() {} //~ ERROR a kernel cannot be `async`

#[kernel]
extern "C" fn foreign() {} //~ ERROR remove `extern`

#[kernel]
fn unlisted<T>(x: &[T]) {} //~ ERROR list what to compile `T` for

#[kernel]
fn anonymous(x: impl Copy) {} //~ ERROR name the type parameter

#[kernel]
struct NotAFunction; //~ ERROR `#[kernel]` goes on a function
