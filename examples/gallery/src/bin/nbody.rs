//! Lets a cloud of stars start to fall together, and shows that its energy is kept.

use gallery::{KERNELS, Result};
use gallery_kernels::nbody::{Body, SOFTENING, Vector};

const BODIES: usize = 300;
const STEP: f32 = 0.02;

fn main() -> std::process::ExitCode {
    gallery::exit_code(run())
}

fn run() -> Result<()> {
    let gpu = wavesmith::Device::open()?;
    let module = gpu.load(&KERNELS)?;
    let mut random = fastrand::Rng::with_seed(1);
    let mut place = || 2.0 * random.f32() - 1.0;
    let mut bodies = [(); BODIES].map(|()| [place(), place(), place(), 1.0 / BODIES as f32]);
    let mut velocities = [[0.0; 3]; BODIES];

    println!("{BODIES} bodies on {gpu}\ntime  kinetic  potential    total");
    for round in 1..=4 {
        gallery::orbit(&module, &mut bodies, &mut velocities, STEP, 10)?;
        let (time, (kinetic, potential)) =
            (STEP * 10.0 * round as f32, energy(&bodies, &velocities));
        println!("{time:4.1} {kinetic:8.4} {potential:10.4} {:8.4}", kinetic + potential);
    }
    Ok(())
}

fn energy(bodies: &[Body], velocities: &[Vector]) -> (f64, f64) {
    let square = |vector: Vector| vector.iter().map(|x| x * x).sum::<f32>();
    let (mut kinetic, mut potential) = (0.0, 0.0);
    for (i, (body, &velocity)) in bodies.iter().zip(velocities).enumerate() {
        kinetic += f64::from(0.5 * body[3] * square(velocity));
        for other in &bodies[..i] {
            let distance =
                (square([0, 1, 2].map(|axis| body[axis] - other[axis])) + SOFTENING).sqrt();
            potential -= f64::from(body[3] * other[3] / distance);
        }
    }
    (kinetic, potential)
}
