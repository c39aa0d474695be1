//! Gravity between every pair of bodies.

use wavesmith_device::prelude::*;

/// The square of the distance below which gravity stops growing.
pub const SOFTENING: f32 = 0.01;

/// A point mass.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Body {
    /// Where it is.
    pub position: [f32; 3],
    /// Its mass.
    pub mass: f32,
}

/// Each body's acceleration.
#[kernel(workgroup = 256)]
pub fn nbody(bodies: &[Body], accelerations: Disjoint<[f32; 3]>) {
    for (i, acceleration) in accelerations {
        let [x, y, z] = bodies[i].position;
        let (mut ax, mut ay, mut az) = (0.0, 0.0, 0.0);
        for other in bodies {
            let (dx, dy, dz) =
                (other.position[0] - x, other.position[1] - y, other.position[2] - z);
            let inverse = 1.0 / (dx * dx + dy * dy + dz * dz + SOFTENING).sqrt();
            let strength = other.mass * inverse * inverse * inverse;
            ax += dx * strength;
            ay += dy * strength;
            az += dz * strength;
        }
        *acceleration = [ax, ay, az];
    }
}
