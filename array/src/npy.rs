//! NumPy's `.npy` files.

use crate::element::{Class, Kind};
use crate::layout::Layout;
use crate::storage::Storage;
use crate::{Array, Context, Element, Error, Result};
use std::any::type_name;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;
use wavesmith_array_cast::Meaning;
use wavesmith_npy::{Npy, Type};

/// The types that NumPy lacks are written as `ml_dtypes` writes them.
fn file_type<T: Element>() -> Type {
    let kind = match T::KIND.class() {
        Class::Plain(Meaning::Bool) => 'b',
        Class::Plain(Meaning::Signed) => 'i',
        Class::Plain(Meaning::Unsigned) => 'u',
        Class::Plain(Meaning::Float) => 'f',
        Class::Complex => 'c',
        Class::Plain(Meaning::BrainFloat) | Class::EightBit(_) => 'V',
    };
    Type { kind, size: size_of::<T>() }
}

fn at(path: &Path, problem: impl Display) -> Error {
    Error::File { path: path.into(), problem: problem.to_string() }
}

impl<T: Element> Array<T> {
    /// The array in a `.npy` file, which may have either order of axes and of bytes. Its elements must
    /// be `T`s. It waits for the work queued so far.
    ///
    /// ```
    /// # use wavesmith_array::{Array, Context};
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("eye.npy");
    /// let gpu = Context::open()?;
    /// Array::<f32>::eye(&gpu, 2, 2)?.save_npy(&path)?;
    /// assert_eq!(Array::<f32>::load_npy(&gpu, &path)?.to_vec()?, [1.0, 0.0, 0.0, 1.0]);
    /// # Ok::<(), wavesmith_array::Error>(())
    /// ```
    #[doc(alias("load", "read_npy"))]
    pub fn load_npy(context: &Context, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut file = fs::read(path).map_err(|cause| at(path, cause))?;
        let Npy { element, shape, is_fortran, bytes } =
            Npy::parse(&mut file).map_err(|cause| at(path, cause))?;
        if element != file_type::<T>() {
            return Err(at(
                path,
                format_args!(
                    "it holds NumPy's {element}, which is not `{}`; load it as what it is, and `cast` it",
                    type_name::<T>()
                ),
            ));
        }
        if T::KIND == Kind::Bool {
            bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        }
        let layout = Layout::standard(&shape).map_err(|cause| at(path, cause))?;
        let stored = if is_fortran { layout.reverse_axes() } else { layout };
        let mut array = Self::unwritten(context, stored.shape())?;
        context.stream().copy_from_host(bytes, &mut array.span_mut::<u8>())?;
        if is_fortran { array.t().to_owned() } else { Ok(array) }
    }
}

impl<T: Element, S: Storage<T>> Array<T, S> {
    /// Writes a `.npy` file. One that is there already is replaced only when the new one is whole.
    #[doc(alias("save", "write_npy"))]
    pub fn save_npy(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, elements) = (path.as_ref(), self.to_vec()?);
        let save = || -> io::Result<()> {
            // A link is followed, as an ordinary write would follow it.
            let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
            let folder = path.parent().unwrap_or(&path);
            let new = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
            let bytes = bytemuck::cast_slice(&elements);
            wavesmith_npy::write(
                BufWriter::new(new.as_file()),
                file_type::<T>(),
                self.shape(),
                bytes,
            )?;
            if let Ok(old) = fs::metadata(&path) {
                new.as_file().set_permissions(old.permissions())?;
            }
            new.persist(path).map(drop).map_err(|failure| failure.error)
        };
        save().map_err(|cause| at(path, cause))
    }
}
