//! Telling the types that their names describe in full, which spares most crates the second run.

use syn::{GenericArgument, Ident, PathArguments, Type};

const SCALARS: [&str; 18] = [
    "bool", "char", "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128",
    "isize", "f16", "bf16", "f32", "f64",
];

/// The library's parameters whose first type argument is their element.
const VIEWS: [&str; 14] = [
    "Disjoint",
    "Chunks",
    "Disjoint2d",
    "Rows",
    "Tiles",
    "Disjoint3d",
    "Tiles3d",
    "Halo2d",
    "Halo3d",
    "Slot",
    "Atomic",
    "ZeroPadded",
    "ArrayView",
    "ArrayViewMut",
];

/// Whether `ty` is spelled with scalars, arrays and views alone, given the instance's arguments.
pub(crate) fn is_plain(ty: &Type, generics: &[(&Ident, &GenericArgument)]) -> bool {
    let path = match ty {
        Type::Array(it) => return is_plain(&it.elem, generics),
        Type::Slice(it) => return is_plain(&it.elem, generics),
        Type::Reference(it) => return is_plain(&it.elem, generics),
        Type::Ptr(it) => return is_plain(&it.elem, generics),
        Type::Group(it) => return is_plain(&it.elem, generics),
        Type::Paren(it) => return is_plain(&it.elem, generics),
        Type::Path(it) if it.qself.is_none() => &it.path,
        _ => return false,
    };
    if let Some((_, argument)) = generics.iter().find(|(name, _)| path.is_ident(*name)) {
        return matches!(argument, GenericArgument::Type(ty) if is_plain(ty, &[]));
    }
    let Some(last) = path.segments.last() else { return false };
    let is_one_of = |names: &[&str]| names.iter().any(|name| last.ident == name);
    match &last.arguments {
        PathArguments::None => is_one_of(&SCALARS),
        PathArguments::AngleBracketed(arguments) => {
            let element = arguments.args.iter().find_map(|argument| match argument {
                GenericArgument::Type(ty) => Some(ty),
                _ => None,
            });
            is_one_of(&VIEWS) && element.is_some_and(|element| is_plain(element, generics))
        }
        PathArguments::Parenthesized(_) => false,
    }
}
