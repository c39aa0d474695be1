//! Statics, textures and buffer loads.

use crate::{count_instructions, modules};
use debugging_kernels::resources::*;
use wavesmith::{Arch, Element, Grid, Module};
use wavesmith_device::launch::Instantiated;
use wavesmith_device::texture::{Address, Filter, Sampler};
use wavesmith_tests::kernels;

#[test]
fn the_host_reads_and_writes_statics() {
    for module in modules("debugging") {
        let gpu = module.device();
        let (other_stream, mut out) = (gpu.create_stream().unwrap(), gpu.zeros(70).unwrap());
        assert_eq!(module.read(&LATEST).unwrap(), [-1; 2]);
        polynomial(&module.on(&other_stream), Grid::covering(70), &mut out).unwrap();
        module.write(&COEFFICIENTS, &[5, 0, -1]).unwrap();
        assert_eq!(out.download().unwrap(), Vec::from_iter((0..70).map(|x| 1 + 2 * x + 3 * x * x)));

        polynomial(&module.on(&other_stream), Grid::covering(70), &mut out).unwrap();
        assert_eq!(
            (module.read(&EVALUATIONS).unwrap(), module.read(&LATEST).unwrap()),
            (140, [5, 4])
        );
        assert_eq!(out.download().unwrap(), Vec::from_iter((0..70).map(|x| 5 - x * x)), "{gpu}");
        assert_eq!(kernels::load("debugging", gpu).read(&EVALUATIONS).unwrap(), 0);
    }
}

#[test]
fn a_static_that_the_module_lacks_is_an_error() {
    wavesmith_device::statics! {
        static ABSENT: Global<u32> = 0;
        static LATEST: Global<[i32; 3]> = [0; 3];
    }
    let module = kernels::module("debugging", Arch::DEFAULT);
    assert!(module.read(&ABSENT).unwrap_err().to_string().contains("ABSENT`"));
    let message = module.write(&LATEST, &[0; 3]).unwrap_err().to_string();
    assert!(message.contains("8 bytes in the module and 12 on the host"), "{message}");
}

#[test]
fn constants_and_padded_slices_use_their_own_loads() {
    for &arch in Arch::TESTED {
        let object = kernels::object("debugging", arch);
        assert_eq!(count_instructions(&object, "polynomial", "global_load"), 0, "{arch}");
        // Pieces of 16, 8, 4 and 2 bytes, of which LLVM may join two; and the index.
        let loads = ["buffer_load", "global_load"]
            .map(|it| count_instructions(&object, "gather_u16_15", it));
        assert!(matches!(loads, [3 | 4, 1]), "{loads:?} on {arch}");
    }
}

/// The texel that stands at `index`, found by walking there.
fn walk(address: Address, index: i64, len: i64) -> usize {
    let mut index = index;
    while !(0..len).contains(&index) {
        index = match address {
            Address::Clamp => index.clamp(0, len - 1),
            Address::Wrap => index - index.signum() * len,
            _ if index < 0 => -1 - index,
            _ => 2 * len - 1 - index,
        };
    }
    index as usize
}

/// The texels that count at a coordinate, and their weights.
fn weights(filter: Filter, address: Address, x: f64, len: usize) -> Vec<(usize, f64)> {
    let weight = |index: i64| match filter {
        Filter::Nearest => f64::from(index == x.floor() as i64),
        _ => (1.0 - (index as f64 + 0.5 - x).abs()).max(0.0),
    };
    (x as i64 - 2..x as i64 + 2)
        .map(|index| (walk(address, index, len as i64), weight(index)))
        .collect()
}

#[test]
fn textures_filter_and_address_as_hip_defines() {
    let (width, height, mut random) = (5, 3, fastrand::Rng::with_seed(11));
    let texels: Vec<_> = (0..width * height).map(|_| [random.i16(..), random.i16(..)]).collect();
    // Eighths, so that scaling is exact and some points fall on edges and centres.
    let mut points: Vec<_> =
        (0..70).map(|_| [(); 2].map(|()| random.i32(-100..100) as f32 / 8.0)).collect();
    let ordinary = points.len();
    points.extend([[f32::NAN, f32::INFINITY], [f32::MAX, f32::MIN], [f32::NEG_INFINITY, 3e9]]);
    let addresses = [Address::Clamp, Address::Wrap, Address::Mirror];
    let modes =
        [Filter::Nearest, Filter::Linear].map(|filter| addresses.map(|address| (filter, address)));
    for module in modules("debugging") {
        let gpu = module.device();
        let (on_gpu, at) = (gpu.upload(&texels).unwrap(), gpu.upload(&points).unwrap());
        let mut out = gpu.zeros(points.len()).unwrap();
        for (&(filter, address), normalized) in
            modes.as_flattened().iter().flat_map(|mode| [(mode, false), (mode, true)])
        {
            let sampler = Sampler::new(filter, address);
            let sampler = if normalized { sampler.normalized() } else { sampler };
            sample(&module, Grid::covering(points.len()), &on_gpu, width, sampler, &at, &mut out)
                .unwrap();
            let results = out.download().unwrap();
            assert!(
                results[ordinary..]
                    .as_flattened()
                    .as_flattened()
                    .iter()
                    .all(|x| x.abs() <= 32768.0)
            );

            let along = |x: f32, len| {
                weights(
                    filter,
                    address,
                    f64::from(x) * if normalized { len as f64 } else { 1.0 },
                    len,
                )
            };
            for (&[x, y], got) in points[..ordinary].iter().zip(results) {
                let sum = |row: usize, len, channel: usize| -> f64 {
                    along(x, len)
                        .iter()
                        .map(|&(i, weight)| weight * f64::from(texels[row * width + i][channel]))
                        .sum()
                };
                let image = [0, 1].map(|c| {
                    along(y, height)
                        .iter()
                        .map(|&(row, weight)| weight * sum(row, width, c))
                        .sum::<f64>() as f32
                });
                let line = [0, 1].map(|channel| sum(0, texels.len(), channel) as f32);
                let fetched =
                    texels[walk(address, y as i64, 3) * width + walk(address, x as i64, 5)];
                assert_eq!(
                    got,
                    [image, line, fetched.map(f32::from)],
                    "{sampler:?} at {x}, {y} on {gpu}"
                );
            }
        }
        sample(
            &module,
            Grid::covering(1),
            &on_gpu,
            16,
            Sampler::new(Filter::Linear, Address::Wrap),
            &at,
            &mut out,
        )
        .unwrap();
        assert!(out.download().unwrap_err().to_string().contains("from 1 to 2^29 texels"));
    }
}

fn gathers<T: Element + bytemuck::Pod + PartialEq + std::fmt::Debug>(module: &Module)
where
    gather: Instantiated<(T,)>,
{
    let bytes: Vec<u8> = (0..40 * size_of::<T>()).map(|i| (i % 251 + 1) as u8).collect();
    let (gpu, all) = (module.device(), bytemuck::pod_collect_to_vec::<u8, T>(&bytes));
    // Scaled by the size of an element, the large ones would wrap back into range.
    let indices: Vec<u32> = (0..45).chain([1 << 31, 143_165_577, u32::MAX]).collect();
    let (on_gpu, at) = (gpu.upload(&all).unwrap(), gpu.upload(&indices).unwrap());
    let mut out = gpu.zeros(indices.len()).unwrap();
    for skip in [0, 3, 39] {
        gather::<T, _>(
            module,
            Grid::covering(indices.len()),
            &on_gpu.slice(..39).unwrap(),
            skip,
            &at,
            &mut out,
        )
        .unwrap();
        let expected =
            indices.iter().map(|&i| all[skip..39].get(i as usize).copied().unwrap_or(T::zeroed()));
        assert_eq!(out.download().unwrap(), Vec::from_iter(expected), "from {skip} on {gpu}");
    }
}

#[test]
fn buffer_loads_give_zero_past_the_end() {
    for module in modules("debugging") {
        gathers::<u8>(&module);
        gathers::<[u16; 15]>(&module);
    }
}
