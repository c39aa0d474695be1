//! Derived and written `Debug` and `Display`.

use core::fmt::{self, Debug, Display, Formatter};

#[derive(Debug)]
pub(crate) struct Unit;

#[derive(Debug, PartialEq)]
pub(crate) struct Point {
    x: f32,
    y: i16,
}

impl Point {
    pub(crate) fn new(n: u32) -> Self {
        Self { x: n as f32 / 3.0, y: (n as i16).wrapping_neg() }
    }
}

impl Display for Point {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if f.alternate() {
            return write!(f, "x = {:.2}, y = {}", self.x, self.y);
        }
        f.write_str("(")?;
        Display::fmt(&self.y, f)?;
        fmt::Write::write_char(f, ')')
    }
}

#[derive(Debug)]
pub(crate) enum Shape {
    Empty,
    Dot(Point),
    Line { from: Point, length: u64 },
}

impl Shape {
    pub(crate) fn new(n: u32) -> Self {
        match n % 3 {
            0 => Self::Empty,
            1 => Self::Dot(Point::new(n)),
            _ => Self::Line { from: Point::new(n), length: u64::from(n) << 30 },
        }
    }

    pub(crate) fn check(n: u32) -> Result<(), Self> {
        if n == 0 { Ok(()) } else { Err(Self::new(n)) }
    }
}

#[derive(Debug)]
struct Six(u8, u8, bool, char, (), u32);

/// More fields than `derive` passes one by one.
#[derive(Debug)]
pub(crate) struct Many {
    id: u32,
    shape: Shape,
    pair: [i8; 2],
    name: &'static str,
    order: core::cmp::Ordering,
    six: Six,
}

impl Many {
    pub(crate) fn new(n: u32) -> Self {
        let six = Six(1, n as u8, n > 5, '\'', (), n);
        let (shape, pair) = (Shape::new(n), [n as i8, -1]);
        Self { id: n, shape, pair, name: "two\nlines", order: n.cmp(&7), six }
    }
}

pub(crate) struct Table(pub(crate) u32);

impl Debug for Table {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries((0..self.0 % 3).map(|i| (i, Some(i + 20))))
            .key(&"k")
            .value(&1)
            .finish()?;
        f.debug_set().entries([self.0, 2]).finish_non_exhaustive()?;
        f.debug_struct("Rest").field("a", &format_args!("x\ny")).finish_non_exhaustive()?;
        f.debug_tuple("").field(&self.0).finish()
    }
}

pub(crate) struct Digest(pub(crate) [u8; 64]);

impl Display for Digest {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

pub(crate) struct Letters(pub(crate) [u8; 20]);

impl Display for Letters {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let len = usize::from(self.0[0] - b'a');
        // SAFETY: the letters are ASCII.
        f.pad(unsafe { str::from_utf8_unchecked(&self.0[..len]) })
    }
}

/// Panics while it is displayed.
pub(crate) struct Failing(pub(crate) u32);

impl Display for Failing {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("half")?;
        assert!(self.0 == 0, "within: {}", self.0);
        f.write_str(" done")
    }
}

/// Nests as deeply as its number says.
pub(crate) struct Countdown(pub(crate) u32);

impl Display for Countdown {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.0 == 0 { Ok(()) } else { write!(f, "{} {}", self.0, Self(self.0 - 1)) }
    }
}
