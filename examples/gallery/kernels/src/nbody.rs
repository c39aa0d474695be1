//! Gravity between every pair of bodies, which pass through LDS a workgroup at a time.

use wavesmith_device::prelude::*;

/// x, y, z and mass.
pub type Body = [f32; 4];
/// x, y and z.
pub type Vector = [f32; 3];

/// The square of the distance below which gravity stops growing.
pub const SOFTENING: f32 = 0.01;
const WORKGROUP: usize = 256;

/// Adds the acceleration that `other` gives to `body`. A body does not pull itself.
fn pull(body: Body, other: Body, sum: Vector) -> Vector {
    let towards: Vector = tuning::array(|axis| other[axis] - body[axis]);
    let inverse = towards.iter().fold(SOFTENING, |sum, x| x.mul_add(*x, sum)).fast_rsqrt();
    let strength = other[3] * inverse * inverse * inverse;
    tuning::array(|axis| towards[axis].mul_add(strength, sum[axis]))
}

/// Changes each velocity by `time` of gravity.
#[kernel(workgroup = WORKGROUP)]
pub fn kick(time: f32, bodies: &[Body], velocities: Disjoint<Vector>) {
    assert!(grid::len() >= bodies.len(), "launch a work-item for each body");
    let massless = |i: usize| bodies.get(i).copied().unwrap_or_default();
    let (body, tile) = (massless(work_item::global_rank()), lds!([Body; WORKGROUP]));
    let mut acceleration = [0.0; 3];
    for start in (0..bodies.len()).step_by(WORKGROUP) {
        tile[work_item::rank()].set(massless(start + work_item::rank()));
        workgroup::barrier();
        for other in 0..WORKGROUP {
            tuning::unroll_by::<8>();
            acceleration = pull(body, tile[other].get(), acceleration);
        }
        workgroup::barrier();
    }
    for (_, velocity) in velocities {
        *velocity = tuning::array(|axis| acceleration[axis].mul_add(time, velocity[axis]));
    }
}

/// Moves each body for `time`.
#[kernel(workgroup = WORKGROUP)]
pub fn drift(time: f32, velocities: &[Vector], bodies: Disjoint<Body>) {
    for (i, body) in bodies {
        tuning::repeat::<3>(|axis| body[axis] = velocities[i][axis].mul_add(time, body[axis]));
    }
}
