//! The host's time for a typed launch, beside the raw HIP call that it makes.
//!
//! It uses the real GPU if `WAVESMITH_DEVICE` is `hip`. Otherwise it uses the stand-in, which is
//! told to discard launches: then only the difference means anything.

use std::ffi::{c_char, c_void};
use std::{env, process::Command, ptr::null_mut, time::Instant};
use wavesmith::{Device, Grid, Result, Stream};
use wavesmith_tests::kernels;
use wavesmith_tests::stand_in::{self, Release, StandIn, function};

const ROUNDS: usize = 201;
const LAUNCHES: u32 = 500;
const LEN: usize = 64;

type Raw = *mut c_void;
type Launch =
    unsafe extern "C" fn(Raw, u32, u32, u32, u32, u32, u32, u32, Raw, *const Raw, Raw) -> i32;

/// Nanoseconds to queue one launch.
fn time(stream: &Stream, mut launch: impl FnMut()) -> Result<f64> {
    let start = Instant::now();
    (0..LAUNCHES).for_each(|_| launch());
    let took = start.elapsed();
    stream.synchronize().map(|()| took.as_secs_f64() * 1e9 / f64::from(LAUNCHES))
}

fn main() -> Result<()> {
    if stand_in::is_loaded() {
        stand_in::discard_launches();
    } else if !env::var("WAVESMITH_DEVICE").is_ok_and(|choice| choice.starts_with("hip")) {
        let machine = StandIn::new(Release::HIP_7, &["gfx942"]);
        assert!(
            Command::new(env::current_exe().unwrap())
                .envs(machine.env())
                .status()
                .unwrap()
                .success()
        );
        return Ok(());
    }
    let gpu = Device::hip(0)?;
    let (module, stream) = (kernels::load("host", &gpu), gpu.default_stream());
    let (x, mut y, record) = (gpu.zeros(LEN)?, gpu.zeros(LEN)?, gpu.zeros::<u64>(LEN)?);

    let image = module.object().bytes().to_vec();
    let slice = |start: *const f32| [start as usize, LEN];
    let (mut context, mut a) = ([record.as_ptr() as usize, 0], 2.0_f32);
    let (mut raw_x, mut raw_y) = (slice(x.as_ptr()), slice(y.as_ptr()));
    let arguments =
        [&raw mut context as Raw, &raw mut a as _, &raw mut raw_x as _, &raw mut raw_y as _];
    let (mut raw_module, mut saxpy, raw_stream) =
        (null_mut(), null_mut(), stream.as_raw().unwrap());
    // SAFETY: these are HIP's signatures, and the image stays until the process ends.
    let launch: Launch = unsafe {
        let load = function::<extern "C" fn(&mut Raw, *const u8) -> i32>("hipModuleLoadData");
        let find =
            function::<extern "C" fn(&mut Raw, Raw, *const c_char) -> i32>("hipModuleGetFunction");
        assert_eq!(load(&mut raw_module, image.leak().as_ptr()), 0);
        assert_eq!(find(&mut saxpy, raw_module, c"saxpy".as_ptr()), 0);
        function("hipModuleLaunchKernel")
    };

    let (mut raw, mut typed) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        raw.push(time(&stream, || {
            // SAFETY: the arguments are those of the typed launch below, on the same stream.
            let code = unsafe {
                launch(saxpy, 1, 1, 1, 64, 1, 1, 0, raw_stream, arguments.as_ptr(), null_mut())
            };
            assert_eq!(code, 0);
        })?);
        typed.push(time(&stream, || {
            host_kernels::saxpy(&module, Grid::covering(LEN), 2.0, &x, &mut y).unwrap();
        })?);
    }
    let [raw, typed] =
        [raw, typed].map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
    println!("{gpu}, median of {ROUNDS} alternating rounds of {LAUNCHES} launches");
    println!("hipModuleLaunchKernel {raw:6.0} ns\ntyped launch          {typed:6.0} ns");
    println!("difference            {:6.0} ns", typed - raw);
    Ok(())
}
