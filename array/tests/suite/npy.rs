//! `.npy` files, written and read by NumPy itself.

use crate::support::{assert_says, on_each_device};
use std::path::Path;
use std::{fs, process::Command};
use wavesmith_array::{Array, Cast, Complex, Context, Element, bf16, f8e4m3, f8e5m2, f16};
use wavesmith_tests::tools;

const TYPES: &str = "
import ml_dtypes, numpy as np
types = ['?', 'i1', 'u2', 'i4', 'u8', 'f2', 'f4', 'f8', 'c8', 'c16', 'bfloat16', 'float8_e4m3fn', 'float8_e5m2']
values = (np.arange(24) % 7).reshape(2, 3, 4)
";

const WRITE: &str = "
for name in types:
    array = values.astype(name)
    np.save(f'{name}.c', array)
    np.save(f'{name}.fortran', np.asfortranarray(array))
    np.save(f'{name}.big', array.astype(array.dtype.newbyteorder('>')) if len(name) < 4 else array)
    with open(f'{name}.3.npy', 'wb') as file:
        np.lib.format.write_array(file, array, (3, 0))
np.save('scalar', np.float32(2.5))
np.save('empty', np.zeros((0, 3), 'f4'))
np.save('loose', np.array([0, 7], 'u1').view('?'))
np.save('deep', np.zeros([1] * 9, 'f4'))
np.save('text', np.array(['a']))
np.savez('archive', values)
";

const READ: &str = "
for name in types:
    loaded = np.load(f'{name}.ours.npy')
    assert len(name) > 3 or loaded.dtype == np.dtype(name), name
    assert np.array_equal(loaded.view(name), values.astype(name).T), name
assert np.load('scalar.ours.npy').shape == () and np.load('empty.ours.npy').shape == (0, 3)
";

fn pass_through<T: Element>((gpu, folder): (&Context, &Path), name: &str, value: fn(u8) -> T) {
    let path = |form: &str| folder.join(format!("{name}.{form}.npy"));
    for form in ["c", "fortran", "big", "3"] {
        let array = Array::<T>::load_npy(gpu, path(form)).unwrap();
        assert_eq!(array.shape(), [2, 3, 4]);
        assert_eq!(
            array.to_vec().unwrap(),
            Vec::from_iter((0..24).map(|it| value(it % 7))),
            "{name}.{form}"
        );
        array.t().save_npy(path("ours")).unwrap();
    }
}

#[test]
fn files_pass_to_and_from_numpy() {
    let Some(python) = tools::file(tools::cache().join("triton/bin/python")) else { return };
    let folder = tempfile::tempdir().unwrap();
    let run = |script: &str| {
        tools::output(
            Command::new(&python).args(["-c", &[TYPES, script].concat()]).current_dir(&folder),
        )
    };
    run(WRITE);
    on_each_device(|gpu, _| {
        let (both, path) = ((gpu, folder.path()), |name: &str| folder.path().join(name));
        macro_rules! reals {
            ($($name:literal: $type:ty),*) => { $(pass_through(both, $name, u8::cast::<$type>);)* };
        }
        reals!("?": bool, "i1": i8, "u2": u16, "i4": i32, "u8": u64, "f2": f16, "f4": f32, "f8": f64);
        reals!("bfloat16": bf16, "float8_e4m3fn": f8e4m3, "float8_e5m2": f8e5m2);
        pass_through(both, "c8", |it| Complex::new(f32::from(it), 0.0));
        pass_through(both, "c16", |it| Complex::new(f64::from(it), 0.0));

        let load = |name: &str| Array::<f32>::load_npy(gpu, path(name));
        assert_eq!(load("scalar.npy").unwrap().get([]).unwrap(), 2.5);
        for name in ["scalar", "empty"] {
            load(&format!("{name}.npy"))
                .unwrap()
                .save_npy(path(&format!("{name}.ours.npy")))
                .unwrap();
        }
        assert_eq!(
            Array::<bool>::load_npy(gpu, path("loose.npy")).unwrap().to_vec().unwrap(),
            [false, true]
        );
        assert_says(load("f8.c.npy"), "f8.c.npy: it holds NumPy's float64, which is not `f32`");
        assert_says(load("deep.npy"), "8 dimensions");
        assert_says(load("text.npy"), "not a plain number");
        assert_says(load("archive.npz"), ".npz archive");
    });
    run(READ);
}

#[test]
fn damaged_files_are_refused_and_a_failed_save_loses_nothing() {
    on_each_device(|gpu, _| {
        let folder = tempfile::tempdir().unwrap();
        let (path, a) = (folder.path().join("a.npy"), Array::full(gpu, [2, 3], 1.5_f32).unwrap());
        assert_says(Array::<f32>::load_npy(gpu, &path), "a.npy: No such file");
        assert_says(a.save_npy(path.join("b.npy")), "b.npy: No such file");
        a.save_npy(&path).unwrap();
        let whole = fs::read(&path).unwrap();
        assert!(a.broadcast([1 << 50, 2, 3]).unwrap().save_npy(&path).is_err());
        assert_eq!(fs::read(&path).unwrap(), whole);

        let load = |bytes: &[u8]| {
            fs::write(&path, bytes).unwrap();
            Array::<f32>::load_npy(gpu, &path)
        };
        (0..whole.len()).for_each(|len| assert!(load(&whole[..len]).is_err()));
        let header =
            "{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296, 0)}\n";
        let file = [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes()].concat();
        assert_says(load(&file), "larger than any memory");
    });
}
