//! AMD's maths library (OCML) meets OpenCL's error bounds on hardware, so it must in the
//! simulator. That pins the instructions it is built from: `v_exp`, `v_log`, `v_rcp`, `v_rsq`,
//! `v_frexp`, `v_ldexp`, `v_fract`, `v_trig_preop`, `v_cmp_class`...

use crate::{random, sampled_archs};
use wavesmith_tests::{clang::Clang, rig::Rig};

/// A call in OpenCL C, its bound in ulps from the OpenCL specification, and the reference.
type Function = (&'static str, f64, fn(f64, f64) -> f64);

const FUNCTIONS: &[Function] = &[
    ("sin(x)", 4.0, |x, _| x.sin()),
    ("cos(x)", 4.0, |x, _| x.cos()),
    ("tan(x)", 5.0, |x, _| x.tan()),
    ("asin(x)", 4.0, |x, _| x.asin()),
    ("atan2(x, y)", 6.0, f64::atan2),
    ("tanh(x)", 5.0, |x, _| x.tanh()),
    ("cosh(x)", 4.0, |x, _| x.cosh()),
    ("exp(x)", 3.0, |x, _| x.exp()),
    ("exp2(x)", 3.0, |x, _| x.exp2()),
    ("expm1(x)", 3.0, |x, _| x.exp_m1()),
    ("log(x)", 3.0, |x, _| x.ln()),
    ("log2(x)", 3.0, |x, _| x.log2()),
    ("log1p(x)", 2.0, |x, _| x.ln_1p()),
    ("pow(x, y)", 16.0, f64::powf),
    ("cbrt(x)", 2.0, |x, _| x.cbrt()),
    ("sqrt(x)", 3.0, |x, _| x.sqrt()),
    ("rsqrt(x)", 2.0, |x, _| x.sqrt().recip()),
    ("hypot(x, y)", 4.0, f64::hypot),
    ("fmod(x, y)", 0.0, |x, y| x % y),
    ("x / y", 2.5, |x, y| x / y),
];

/// A type's name, its bits of precision, its largest exponent, and rounding to it.
type Format = (&'static str, i32, i32, fn(f64) -> f64);

const FORMATS: [Format; 3] = [
    ("half", 11, 15, |x| half::f16::from_f64(x).to_f64()),
    ("float", 24, 127, |x| f64::from(x as f32)),
    ("double", 53, 1023, |x| x),
];

fn source() -> String {
    let mut source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n".to_owned();
    for (name, ..) in FORMATS {
        let calls = FUNCTIONS.iter().map(|(call, ..)| format!("*out++ = {call};"));
        source += &format!(
            "static void all_{name}({name} x, {name} y, global double *out) __attribute__((noinline)) {{ {} }}
            kernel void of_{name}(global double *xs, global double *ys, global double *out) {{
                size_t i = get_global_id(0);
                all_{name}(xs[i], ys[i], out + i * {});
            }}\n",
            calls.collect::<String>(),
            FUNCTIONS.len()
        );
    }
    source
}

#[test]
fn amds_maths_library_meets_its_error_bounds() {
    let Some(clang) = Clang::opencl_with_libraries() else { return };
    for &arch in sampled_archs() {
        let rig = Rig::new(&clang.compile(arch, &source()));
        for (name, precision, top, round) in FORMATS {
            let sample = |rng: &mut fastrand::Rng| match rng.u32(..16) {
                0 => rng.choice([0.0, -0.0, 1.0, -2.0, f64::INFINITY, f64::NAN]).unwrap(),
                1..6 => {
                    round((rng.f64() - 0.3) * f64::from(rng.i32(-top - precision..=top)).exp2())
                }
                _ => round((rng.f64() - 0.3) * f64::from(rng.i32(-2..6)).exp2()),
            };
            let [xs, ys] = [1, 2].map(|seed| random(seed, 1024, sample));
            let out = rig.allocate::<f64>(1024 * FUNCTIONS.len());
            rig.run(&format!("of_{name}"), [4], [256], &[&rig.upload(&xs), &rig.upload(&ys), &out]);
            for (at, actual) in rig.download(&out).into_iter().enumerate() {
                let (call, bound, reference) = FUNCTIONS[at % FUNCTIONS.len()];
                let (x, y) = (xs[at / FUNCTIONS.len()], ys[at / FUNCTIONS.len()]);
                let exact = reference(x, y);
                let exponent = exact.abs().log2().floor().clamp((1 - top).into(), top.into());
                let ulp = (exponent + f64::from(1 - precision)).exp2();
                assert!(
                    actual == round(exact)
                        || actual.is_nan() && exact.is_nan()
                        || (actual - exact).abs() <= bound * ulp,
                    "{name} {call} on {arch} is {actual:e}, not {exact:e}, for x = {x:e}, y = {y:e}"
                );
            }
        }
    }
}
