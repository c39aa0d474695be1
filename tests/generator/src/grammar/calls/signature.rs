//! What inner functions take and give.

use crate::grammar::writer::Writer;
use crate::program::Type;

/// The last parameter.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extra {
    Nothing,
    /// An array in the frame of some caller.
    Borrowed(Type, usize),
    Copied(Type, usize),
    /// It leads back through the frames of the callers.
    Closure,
}

/// How a result travels: the type, how `VALUE` is put into it, and how it is taken out again.
type Wrapping = [&'static str; 3];

const WRAPPINGS: [(u32, Wrapping); 6] = [
    (8, ["TYPE", "VALUE", "VALUE"]),
    (2, ["(TYPE, u32)", "(VALUE, depth)", "match VALUE { (it, 1) => it + it, (it, _) => it }"]),
    (2, ["Option<TYPE>", "(depth != 2).then_some(VALUE)", "VALUE.unwrap_or($1)"]),
    (
        1,
        [
            "Result<TYPE, [u8; 3]>",
            "if depth == 1 { Err([1; 3]) } else { Ok(VALUE) }",
            "VALUE.unwrap_or($1)",
        ],
    ),
    (2, ["[TYPE; 5]", "[VALUE; 5]", "VALUE[$3 as usize % 5]"]),
    (1, ["()", "drop(VALUE)", "{ VALUE; $1 }"]),
];

#[derive(Clone, PartialEq)]
pub(super) struct Signature {
    /// Of the result, and of the first parameter after the depth.
    pub(super) ty: Type,
    pub(super) second: Type,
    pub(super) extra: Extra,
    wrapping: Wrapping,
    /// The name of a trait whose methods have this signature, and of three types that have the trait.
    pub(super) objects: [String; 4],
}

impl Signature {
    pub(super) fn new(writer: &mut Writer) -> Self {
        let (element, len) = (writer.any_type(), writer.rng.usize(2..7));
        let extra = writer.weighted(&[
            (3, Extra::Nothing),
            (4, Extra::Borrowed(element, len)),
            (1, Extra::Copied(element, len)),
            (2, Extra::Closure),
        ]);
        // Floats soon turn to NaN or infinity, which would hide a difference.
        let ty = if writer.chance(12) { writer.float_type() } else { writer.integer_type() };
        Self {
            ty,
            second: writer.any_type(),
            extra,
            wrapping: writer.weighted(&WRAPPINGS),
            objects: [(); 4].map(|()| writer.item_name()),
        }
    }

    fn types(&self) -> Vec<String> {
        let Self { ty, second, .. } = self;
        let extra = match self.extra {
            Extra::Nothing => "()".into(),
            Extra::Borrowed(ty, len) => format!("&mut [{ty}; {len}]"),
            Extra::Copied(ty, len) => format!("[{ty}; {len}]"),
            Extra::Closure => format!("&dyn Fn({ty}) -> {ty}"),
        };
        vec!["&X".into(), "u32".into(), ty.to_string(), second.to_string(), extra]
    }

    /// With these names for the last three.
    pub(super) fn parameters(&self, names: &[impl AsRef<str>; 3]) -> String {
        let names = names.iter().map(|name| format!("mut {}", name.as_ref()));
        let all = ["x".into(), "depth".into()].into_iter().chain(names).zip(self.types());
        Vec::from_iter(all.map(|(name, ty)| format!("{name}: {ty}"))).join(", ")
    }

    pub(super) fn result(&self) -> String {
        self.wrapping[0].replace("TYPE", &self.ty.to_string())
    }

    /// What follows `fn` or `dyn Fn` in a type.
    pub(super) fn arrow(&self) -> String {
        format!("({}) -> {}", self.types().join(", "), self.result())
    }

    pub(super) fn wrapped(&self, value: &str) -> String {
        self.wrapping[1].replace("VALUE", value)
    }

    /// It may use the operands of the call.
    pub(super) fn unwrapped(&self, call: &str) -> String {
        self.wrapping[2].replace("VALUE", &format!("({call})"))
    }
}
