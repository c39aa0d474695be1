//! NumPy's `.npy` files as little-endian bytes. It serves Wavesmith's other crates.

#![doc(hidden)]

use npyz::{DType, DTypeError, Endianness, NpyHeader, Order, WriteOptions, WriterBuilder};
use std::fmt;
use std::io::{self, Write};

/// NumPy's own limits.
const MOST_HEADER_BYTES: usize = 10_000;
const MOST_DIMENSIONS: usize = 64;
/// An array of plain numbers has two.
const MOST_BRACKETS: usize = 4;

/// Why a file cannot be read, and what to do.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(Error(format!($($message)*)));
        }
    };
}

/// A plain type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Type {
    /// NumPy's letter for it, such as `f`.
    pub kind: char,
    /// Its bytes.
    pub size: usize,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = 8 * self.size;
        match self.kind {
            'b' => write!(f, "bool"),
            'i' => write!(f, "int{bits}"),
            'u' => write!(f, "uint{bits}"),
            'f' => write!(f, "float{bits}"),
            'c' => write!(f, "complex{bits}"),
            _ => write!(f, "void{bits}"),
        }
    }
}

/// A file's array.
pub struct Npy<'a> {
    /// The type of its elements.
    pub element: Type,
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// Whether the first axis is the fastest.
    pub is_fortran: bool,
    /// Its elements.
    pub bytes: &'a mut [u8],
}

/// The header's parser allocates whatever length is claimed, takes exponential time on nesting, and
/// multiplies the lengths unchecked.
fn check_header(file: &[u8]) -> Result<(), Error> {
    let (len, rest) = match file.strip_prefix(b"\x93NUMPY") {
        Some([1, _, a, b, rest @ ..]) => (usize::from(u16::from_le_bytes([*a, *b])), rest),
        Some([_, _, a, b, c, d, rest @ ..]) => {
            (u32::from_le_bytes([*a, *b, *c, *d]) as usize, rest)
        }
        _ => return Ok(()),
    };
    ensure!(
        len <= MOST_HEADER_BYTES,
        "its header claims {len} bytes, and the limit is {MOST_HEADER_BYTES}; \
         save it again with `numpy.save`"
    );
    let brackets = rest.iter().take(len).filter(|byte| b"([{".contains(byte)).count();
    ensure!(
        brackets <= MOST_BRACKETS,
        "its header opens {brackets} brackets, and the limit is {MOST_BRACKETS}, so its type is \
         not a plain number; convert it with `astype` or `view`, and save it again"
    );
    let numbers = rest[..len.min(rest.len())].split(|byte| !byte.is_ascii_digit());
    let value =
        |digits: &[u8]| digits.iter().fold(0.0, |all, digit| 10.0 * all + f64::from(digit - b'0'));
    let fits = numbers.map(|digits| value(digits).max(1.0)).product::<f64>() < 2.0_f64.powi(63);
    ensure!(fits, "its shape is larger than any memory; save it again with `numpy.save`");
    Ok(())
}

impl<'a> Npy<'a> {
    /// Finds the array in a file's bytes, and makes its elements little-endian there.
    pub fn parse(file: &'a mut [u8]) -> Result<Self, Error> {
        ensure!(
            !file.starts_with(b"PK"),
            "this is a .npz archive; save one array with `numpy.save`"
        );
        check_header(file)?;
        mend_type(file);
        let mut rest = &*file;
        let header = NpyHeader::from_reader(&mut rest).map_err(|cause| {
            Error(format!("not a .npy file; write it with `numpy.save`: {cause}"))
        })?;
        let plain = match header.dtype() {
            DType::Plain(ty) => ty.type_char().to_str().parse().ok().zip(Some(ty)),
            _ => None,
        };
        let Some((kind, ty)) = plain.filter(|(kind, _)| "biufcV".contains(*kind)) else {
            return Err(Error(format!(
                "its type {} is not a plain number; convert it with `astype` or `view`",
                header.dtype().descr()
            )));
        };
        let element = Type { kind, size: ty.size_field() as usize };
        let shape = Vec::from_iter(header.shape().iter().map(|&len| len as usize));
        ensure!(
            shape.len() <= MOST_DIMENSIONS,
            "it has {} dimensions, and the limit is {MOST_DIMENSIONS}; reshape it",
            shape.len()
        );
        let (has, needs) =
            (rest.len(), shape.iter().fold(element.size, |all, &len| all.saturating_mul(len)));
        ensure!(
            has == needs,
            "its shape needs {needs} bytes of data and it has {has}; save it again"
        );

        let start = file.len() - has;
        let (bytes, word) =
            (&mut file[start..], if kind == 'c' { element.size / 2 } else { element.size });
        if ty.endianness() == Endianness::Big {
            bytes.chunks_exact_mut(word.max(1)).for_each(<[u8]>::reverse);
        }
        Ok(Self { element, shape, is_fortran: header.order() == Order::Fortran, bytes })
    }
}

/// `ml_dtypes` saves its `float8_e5m2` as a float of one byte, which NumPy lacks, and the others as raw bytes.
fn mend_type(file: &mut [u8]) {
    const ODD: &[u8] = b"{'descr': '<f1'";
    if let Some(start) = file.windows(ODD.len()).take(13).position(|text| text == ODD) {
        file[start + ODD.len() - 3] = b'V';
    }
}

/// Writes little-endian elements whose last axis is the fastest.
pub fn write(file: impl Write, element: Type, shape: &[usize], bytes: &[u8]) -> io::Result<()> {
    let Type { kind, size } = element;
    let order = if size == 1 || kind == 'V' { '|' } else { '<' };
    let dtype = DType::Plain(format!("{order}{kind}{size}").parse().map_err(io::Error::other)?);
    let shape = Vec::from_iter(shape.iter().map(|&len| len as u64));
    let options = WriteOptions::<Verbatim<'_>>::new().dtype(dtype).shape(&shape);
    let mut writer = options.writer(file).begin_nd()?;
    writer.extend(bytes.chunks_exact(size).map(Verbatim))?;
    writer.finish()
}

/// An element that is already in the file's form.
#[derive(Default)]
struct Verbatim<'a>(&'a [u8]);

impl npyz::Serialize for Verbatim<'_> {
    type TypeWriter = Self;

    fn writer(_: &DType) -> Result<Self, DTypeError> {
        Ok(Self::default())
    }
}

impl npyz::TypeWrite for Verbatim<'_> {
    type Value = Self;

    fn write_one<W: Write>(&self, mut file: W, element: &Self) -> io::Result<()> {
        file.write_all(element.0)
    }
}
