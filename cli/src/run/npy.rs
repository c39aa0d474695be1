//! `.npy` files as the bytes that a kernel expects: little-endian, last axis fastest.

use super::element::Element;
use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, DTypeError, Endianness, NpyHeader, Order, WriteOptions, WriterBuilder};
use std::io::{self, Write};

#[derive(Clone)]
pub(super) struct Layout {
    pub(super) element: Element,
    pub(super) shape: Vec<u64>,
}

pub(super) struct Array {
    pub(super) layout: Layout,
    pub(super) bytes: Vec<u8>,
}

/// NumPy's own limits.
const MOST_HEADER_BYTES: usize = 10_000;
const MOST_DIMENSIONS: usize = 64;
/// An array of plain numbers has two.
const MOST_BRACKETS: usize = 4;

/// The header's parser allocates whatever length is claimed, and takes exponential time on nesting.
fn check_header(file: &[u8]) -> Result<()> {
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
    Ok(())
}

impl Array {
    pub(super) fn parse(mut file: &[u8]) -> Result<Self> {
        ensure!(
            !file.starts_with(b"PK"),
            "this is a .npz archive; save one array with `numpy.save`"
        );
        check_header(file)?;
        let header = NpyHeader::from_reader(&mut file)
            .context("not a .npy file; write it with `numpy.save`")?;
        let numbers = match header.dtype() {
            DType::Plain(ty) => {
                Element::from_numpy(ty.type_char().to_str(), ty.size_field()).zip(Some(ty))
            }
            _ => None,
        };
        let Some((element, ty)) = numbers else {
            bail!(
                "its type {} is not a plain number; convert it with `astype` or `view`",
                header.dtype().descr()
            )
        };
        let dimensions = header.shape().len();
        ensure!(
            dimensions <= MOST_DIMENSIONS,
            "it has {dimensions} dimensions, and the limit is {MOST_DIMENSIONS}; reshape it"
        );
        let layout = Layout { element, shape: header.shape().to_vec() };
        let (has, needs) = (file.len(), layout.bytes()?);
        ensure!(
            has == needs,
            "its shape needs {needs} bytes of data and it has {has}; save it again"
        );

        let mut bytes = match header.order() {
            Order::C => file.to_vec(),
            Order::Fortran => layout.last_axis_fastest(file),
        };
        if ty.endianness() == Endianness::Big {
            bytes.chunks_exact_mut(element.word_size()).for_each(<[u8]>::reverse);
        }
        Ok(Self { layout, bytes })
    }
}

impl Layout {
    pub(super) fn bytes(&self) -> Result<usize> {
        let product = self
            .shape
            .iter()
            .try_fold(self.element.size, |n, &side| n.checked_mul(side.try_into().ok()?));
        product.with_context(|| format!("the shape {:?} is larger than any memory", self.shape))
    }

    fn last_axis_fastest(&self, first_axis_fastest: &[u8]) -> Vec<u8> {
        let size = self.element.size;
        let source = |mut rank: usize| {
            // Digits come off the last axis first, and go back on with it as the slowest.
            self.shape.iter().rev().fold(0, |source, &side| {
                let digit = rank % side as usize;
                rank /= side as usize;
                source * side as usize + digit
            })
        };
        let ranks = 0..first_axis_fastest.len() / size;
        ranks.flat_map(|rank| &first_axis_fastest[source(rank) * size..][..size]).copied().collect()
    }

    pub(super) fn write(&self, bytes: &[u8], file: impl Write) -> Result<()> {
        let Element { kind, size, .. } = self.element;
        let order = if size == 1 || kind == "V" { '|' } else { '<' };
        let dtype = DType::Plain(format!("{order}{kind}{size}").parse()?);
        let options = WriteOptions::<Verbatim<'_>>::new().dtype(dtype).shape(&self.shape);
        let mut writer = options.writer(file).begin_nd()?;
        writer.extend(bytes.chunks_exact(size).map(Verbatim))?;
        Ok(writer.finish()?)
    }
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
