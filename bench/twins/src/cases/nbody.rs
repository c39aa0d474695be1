use super::{covering, floats};
use crate::pair::{Counts, Pair};
use twins_kernels::nbody::{self as rust, Body, SOFTENING};
use wavesmith::Grid;

pub(super) fn nbody(pair @ Pair { gpu, hip, .. }: &Pair) -> Counts {
    let len = 250;
    let bodies: Vec<Body> = bytemuck::cast_vec(floats(11, 4 * len));
    let pull = |body: &Body, other: &Body| {
        let towards = [0, 1, 2].map(|axis| other.position[axis] - body.position[axis]);
        let inverse = (towards.iter().map(|x| x * x).sum::<f32>() + SOFTENING).sqrt().recip();
        towards.map(|x| x * (other.mass * inverse * inverse * inverse))
    };
    let acceleration = |body| {
        [0, 1, 2].map(|axis| bodies.iter().map(|other| pull(body, other)[axis]).sum::<f32>())
    };
    let expected = Vec::from_iter(bodies.iter().map(acceleration));

    let mut ours = gpu.zeros(len)?;
    rust::nbody(&pair.rust, Grid::covering(len), &gpu.upload(&bodies)?, &mut ours)?;
    let (bodies, theirs) = (hip.upload(&bodies), hip.allocate(len));
    let report =
        hip.run("nbody", covering([len], [256]), [256], &[&bodies, &theirs, &(len as i32)]);
    pair.counts(&report, [ours.download()?, hip.download(&theirs)], &expected)
}
