//! Stand-ins for `Formatter::debug_struct` and its kin. The host adds punctuation and indentation.

use super::{Sink, text};
use crate::abi::value::{self, shape};
use core::fmt::{Debug, Formatter, Result};

/// Takes the place of each of `core`'s builders, which only stand-ins look into. None is smaller,
/// and like them it is returned through memory.
#[repr(C)]
struct Builder<'a, 'b> {
    formatter: &'a mut Formatter<'b>,
    _rest: [u8; 8],
}

impl<'a, 'b> Builder<'a, 'b> {
    /// # Safety
    /// As for [`Sink::of`].
    #[inline]
    unsafe fn open(formatter: &'a mut Formatter<'b>, shape: u32, name: Option<&str>) -> Self {
        let pretty = if formatter.alternate() { shape::PRETTY } else { 0 };
        let mut builder = Self { formatter, _rest: [0; 8] };
        builder.sink().mark(value::OPEN, shape | pretty);
        name.inspect(|name| text(builder.sink(), name));
        builder
    }

    #[inline]
    fn sink(&mut self) -> &mut Sink {
        // SAFETY: the contract of `open`.
        unsafe { Sink::of(self.formatter) }
    }

    #[inline]
    fn part(&mut self, name: Option<&str>, value: &dyn Debug) -> &mut Self {
        self.sink().mark(value::PART, name.is_some().into());
        name.inspect(|name| text(self.sink(), name));
        if value.fmt(self.formatter).is_err() {
            super::cut();
        }
        self
    }

    #[inline]
    fn field(&mut self, name: &str, value: &dyn Debug) -> &mut Self {
        self.part(Some(name), value)
    }

    #[inline]
    fn entry(&mut self, value: &dyn Debug) -> &mut Self {
        self.part(None, value)
    }

    #[inline]
    fn close(&mut self, has_more: bool) -> Result {
        self.sink().mark(value::CLOSE, has_more.into());
        Ok(())
    }
}

macro_rules! stand_ins {
    ($($($path:literal)|+ ($($parameter:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {
        $(stand_ins!(@ [$($path)+] ($($parameter: $type),*) $result, $body);)*
    };
    (@ [$($path:literal)+] $parameters:tt $result:ty, $body:expr) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("wavesmith.message.for.<core::fmt::", $path))]
            #[allow(unused_unsafe, clippy::too_many_arguments, clippy::extra_unused_lifetimes)]
            unsafe fn stand_in<'a, 'b, 'c> $parameters -> $result {
                // SAFETY: a stand-in gets a sink's formatter.
                unsafe { $body }
            }
        };
    )+};
}

type Out<'a, 'b> = &'a mut Formatter<'b>;
type Open<'a, 'b, 'c> = &'c mut Builder<'a, 'b>;

stand_ins! {
    "Formatter>::debug_struct" (f: Out<'a, 'b>, name: &str) -> Builder<'a, 'b> =
        Builder::open(f, shape::STRUCT, Some(name));
    "Formatter>::debug_tuple" (f: Out<'a, 'b>, name: &str) -> Builder<'a, 'b> =
        Builder::open(f, shape::TUPLE, Some(name));
    "Formatter>::debug_list" (f: Out<'a, 'b>) -> Builder<'a, 'b> = Builder::open(f, shape::LIST, None);
    "Formatter>::debug_set" (f: Out<'a, 'b>) -> Builder<'a, 'b> = Builder::open(f, shape::SET, None);
    "Formatter>::debug_map" (f: Out<'a, 'b>) -> Builder<'a, 'b> = Builder::open(f, shape::MAP, None);

    "builders::DebugStruct>::field" (b: Open<'a, 'b, 'c>, name: &str, value: &dyn Debug)
        -> Open<'a, 'b, 'c> = b.field(name, value);
    "builders::DebugTuple>::field" | "builders::DebugList>::entry" | "builders::DebugSet>::entry"
        | "builders::DebugMap>::key" | "builders::DebugMap>::value"
        (b: Open<'a, 'b, 'c>, value: &dyn Debug) -> Open<'a, 'b, 'c> = b.entry(value);
    "builders::DebugMap>::entry" (b: Open<'a, 'b, 'c>, key: &dyn Debug, value: &dyn Debug)
        -> Open<'a, 'b, 'c> = b.entry(key).entry(value);

    "builders::DebugStruct>::finish" | "builders::DebugTuple>::finish" | "builders::DebugList>::finish"
        | "builders::DebugSet>::finish" | "builders::DebugMap>::finish"
        (b: Open<'a, 'b, 'c>) -> Result = b.close(false);
    "builders::DebugStruct>::finish_non_exhaustive" | "builders::DebugTuple>::finish_non_exhaustive"
        | "builders::DebugList>::finish_non_exhaustive" | "builders::DebugSet>::finish_non_exhaustive"
        | "builders::DebugMap>::finish_non_exhaustive"
        (b: Open<'a, 'b, 'c>) -> Result = b.close(true);
}

/// What `#[derive(Debug)]` calls for up to five fields.
macro_rules! derived {
    ($($struct:literal $tuple:literal: $($name:ident $value:ident)+;)*) => {$(
        stand_ins! {
            $struct (f: Out<'a, 'b>, name: &str $(, $name: &str, $value: &dyn Debug)+) -> Result =
                Builder::open(f, shape::STRUCT, Some(name))$(.field($name, $value))+.close(false);
            $tuple (f: Out<'a, 'b>, name: &str $(, $value: &dyn Debug)+) -> Result =
                Builder::open(f, shape::TUPLE, Some(name))$(.entry($value))+.close(false);
        }
    )*};
}

derived! {
    "Formatter>::debug_struct_field1_finish" "Formatter>::debug_tuple_field1_finish": n1 v1;
    "Formatter>::debug_struct_field2_finish" "Formatter>::debug_tuple_field2_finish": n1 v1 n2 v2;
    "Formatter>::debug_struct_field3_finish" "Formatter>::debug_tuple_field3_finish": n1 v1 n2 v2 n3 v3;
    "Formatter>::debug_struct_field4_finish" "Formatter>::debug_tuple_field4_finish":
        n1 v1 n2 v2 n3 v3 n4 v4;
    "Formatter>::debug_struct_field5_finish" "Formatter>::debug_tuple_field5_finish":
        n1 v1 n2 v2 n3 v3 n4 v4 n5 v5;
}

/// One field of more than five. The link stage calls it for each, as a loop would hide their types.
#[inline]
fn step(
    mut builder: Builder<'_, '_>,
    name: Option<&str>,
    values: &[&dyn Debug],
    at: usize,
) -> Result {
    builder.part(name, values[at]);
    if at + 1 == values.len() { builder.close(false) } else { Ok(()) }
}

/// # Safety
/// As for [`Sink::of`].
#[inline]
unsafe fn resume<'a, 'b>(f: Out<'a, 'b>, shape: u32, name: &str, at: usize) -> Builder<'a, 'b> {
    match at {
        // SAFETY: the caller's contract.
        0 => unsafe { Builder::open(f, shape, Some(name)) },
        _ => Builder { formatter: f, _rest: [0; 8] },
    }
}

stand_ins! {
    "Formatter>::debug_struct_fields_finish"
        (f: Out<'a, 'b>, name: &str, names: &[&str], values: &[&dyn Debug], at: usize) -> Result =
        step(resume(f, shape::STRUCT, name, at), Some(names[at]), values, at);
    "Formatter>::debug_tuple_fields_finish"
        (f: Out<'a, 'b>, name: &str, values: &[&dyn Debug], at: usize) -> Result =
        step(resume(f, shape::TUPLE, name, at), None, values, at);
}
