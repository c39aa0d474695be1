//! Vectors and matrices.

use crate::data::{Data, float_digest, mix};
use core::array::from_fn;
use glam::{Mat4, Quat, Vec3};
use nalgebra::{Matrix3, Matrix4, UnitQuaternion, Vector3, Vector4};

cases!(glam_skinning, nalgebra_solve, nalgebra_stress);

fn glam_skinning(seed: u64) -> u64 {
    let mut data = Data(seed);
    let [axis, other, place, vertex] = from_fn(|_| Vec3::from_array(from_fn(|_| data.float())));
    let from = Quat::from_axis_angle(axis.normalize(), 3.0 * data.float());
    let rotation = from.slerp(Quat::from_scaled_axis(other), data.float().abs());
    let bone = Mat4::from_scale_rotation_translation(other.abs() + 0.5, rotation, place);
    let moved = bone.transform_point3(vertex);
    let normal = bone.inverse().transpose().transform_vector3(axis.cross(other)).normalize();
    let reflected = moved.reflect(normal).clamp_length_max(1.0);
    float_digest(reflected.extend(moved.angle_between(normal)).to_array())
}

fn nalgebra_solve(seed: u64) -> u64 {
    let mut data = Data(seed);
    let a = Matrix4::from_fn(|_, _| data.double());
    let b = Vector4::from_fn(|_, _| data.double());
    let exact = a.lu().solve(&b).unwrap();
    let damped = a.transpose() * a + Matrix4::identity() * 0.1;
    let fitted = damped.cholesky().unwrap().solve(&(a.transpose() * b));
    float_digest(exact.iter().chain(&fitted).copied())
}

/// The decomposition iterates until it converges, which takes each work-item its own time.
fn nalgebra_stress(seed: u64) -> u64 {
    let mut data = Data(seed);
    let turn = UnitQuaternion::from_euler_angles(data.float(), data.float(), data.float());
    let strain = turn.to_rotation_matrix() * Matrix3::from_fn(|_, _| data.float());
    let principal = (strain + strain.transpose()).symmetric_eigen();
    let traction = principal.eigenvectors * Vector3::z();
    mix(float_digest(principal.eigenvalues.data.0[0]), float_digest(traction.data.0[0]))
}
