//! What a case is, and the macro that makes one of a function.

use crate::operand::{Answer, Kind, Operands, Outcome, Row};
use wavesmith_device::prelude::*;

/// The size of every kernel's workgroup: more than a wave.
pub(crate) const WORKGROUP: usize = 128;

/// How many rows a kernel takes, and the most answers that it gives.
pub const ROWS: usize = 1024;

/// Which operands differ between the lanes of a wave. LLVM folds and selects by that.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// All of them.
    PerLane,
    /// None.
    Uniform,
    /// Only the first.
    Mixed,
}

impl Mode {
    /// Each mode, at the index that ends the name of its kernel.
    pub const ALL: [Self; 3] = [Self::PerLane, Self::Uniform, Self::Mixed];

    /// How many work-items of a workgroup give an answer.
    pub const fn answers(self) -> usize {
        match self {
            Self::PerLane => WORKGROUP,
            Self::Uniform | Self::Mixed => 4,
        }
    }

    /// The operands of work-item `id` of workgroup `group`.
    #[inline]
    pub fn operands(self, rows: &[Row; ROWS], group: usize, id: usize) -> Operands<'_> {
        let (first, others) = match self {
            Self::PerLane => (group * WORKGROUP + id, group * WORKGROUP + id),
            Self::Uniform => (group, group),
            Self::Mixed => (group + id, group),
        };
        let [_, b, c, d] = &rows[others % ROWS];
        [&rows[first % ROWS][0], b, c, d]
    }

    /// The body of a kernel. No branch follows `case`, for LLVM to sink half of a pattern into.
    #[inline]
    pub(crate) fn run<T: Outcome>(
        self,
        rows: &[Row],
        out: &[Slot<Answer>],
        case: impl Fn(Operands<'_>, u32) -> T,
    ) {
        let (group, id) = (workgroup::id().x, work_item::id().x);
        let Some(rows) = rows.first_chunk() else { return };
        if out.len() >= ROWS && id < self.answers() {
            case(self.operands(rows, group, id), id as u32)
                .store(&out[(group * self.answers() + id) % ROWS]);
        }
    }
}

/// A function that must give the same answers on a GPU as on the host.
#[derive(Debug)]
pub struct Case {
    /// Its kernels are `NAME_0` and so on, and take `&[Row]` and `&[Slot<Answer>]`.
    pub name: &'static str,
    /// The modes that have a kernel.
    pub modes: &'static [Mode],
    /// The type of each operand's elements, and how many it has.
    pub operands: &'static [(Kind, u32)],
    /// Lists the inputs that are known or likely to show the fault.
    pub inputs: fn(&mut dyn FnMut(Row)),
    /// The answer for some operands and a work-item's id.
    pub expected: fn(Operands<'_>, u32) -> Answer,
    /// Removes from an answer what Rust leaves open, such as the payload of a NaN.
    pub canonical: fn(Answer) -> Answer,
}

/// Makes a module's `CASES` and kernels of functions with up to four operands, none of which
/// panics. `#[inputs((1, 2), (3, 4))]` lists arguments to try besides the random ones.
macro_rules! cases {
    ($(
        $(#[doc = $doc:literal])+
        $(#[inputs($($input:tt),+)])?
        fn $name:ident($($operand:ident: $type:ty),+) -> $result:ty $body:block
    )+) => {
        use $crate::operand::{Answer, Operand, Outcome, Row};
        use wavesmith_device::prelude::*;

        mod functions {
            use super::*;
            $(
                #[inline]
                pub(super) fn $name(operands: $crate::Operands<'_>, id: u32) -> $result {
                    #[inline]
                    fn typed($($operand: $type),+) -> $result $body
                    let [$($operand,)+ ..] = operands;
                    typed($(Operand::load($operand, id)),+)
                }
            )+
        }

        $(
            $(#[doc = $doc])+
            #[kernel(workgroup = 128, MODE = [0, 1, 2])]
            pub fn $name<const MODE: usize>(rows: &[Row], out: &[Slot<Answer>]) {
                $crate::Mode::ALL[MODE].run(rows, out, functions::$name);
            }
        )+

        pub(crate) const CASES: &[$crate::Case] = &[$($crate::Case {
            name: stringify!($name),
            modes: &$crate::Mode::ALL,
            operands: &[$((<$type>::KIND, <$type>::ELEMENTS)),+],
            inputs: |_each| {
                let mut _add =
                    |$($operand: $type),+| _each($crate::operand::row([$($operand.to_word()),+]));
                $($(_add $input;)+)?
            },
            expected: |operands, id| functions::$name(operands, id).to_answer(),
            canonical: <$result>::canonical,
        }),+];
    };
}
