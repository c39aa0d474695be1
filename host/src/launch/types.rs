//! Whether host and kernel mean the same by a parameter's type. Agreeing allocates nothing.

use wavesmith_device::launch::{Argument, Held, RawSlice};
use wavesmith_object::{ElementType, Field, Parameter, ParameterKind};

/// Says how the host's type differs from the module's.
pub(super) fn compare(host: &Held, module: &ElementType) -> Result<(), String> {
    let differ = |ours: String, theirs: String| {
        Err(format!(
            "holds {ours} on the host, but {theirs} in the module; build both from the same source \
             and features, and keep `cfg` out of the types that they share"
        ))
    };
    let both = |ours: String, theirs: String| {
        let named = |name, detail| format!("`{}`{detail}", short(name));
        differ(named(host.name(), ours), named(&module.name, theirs))
    };
    if host.fields.is_empty() || module.fields.is_empty() {
        if !tokens(host.name()).eq(tokens(&module.name)) {
            return match short(host.name()) == short(&module.name) {
                true => differ(format!("`{}`", host.name()), format!("`{}`", module.name)),
                false => both(String::new(), String::new()),
            };
        }
    } else if let Some([ours, theirs]) = first_difference(host.fields, &module.fields) {
        return both(with_field(ours), with_field(theirs));
    }
    if host.bytes as u64 != module.bytes {
        return both(format!(" of {} bytes", host.bytes), format!(" of {} bytes", module.bytes));
    }
    Ok(())
}

/// A type may be aligned more strictly on the GPU, and then the address decides.
pub(super) fn check_alignment(
    host: &Held,
    parameter: &Parameter,
    argument: &Argument<'_>,
) -> Result<(), String> {
    let needed = parameter.element.as_ref().map_or(1, |element| element.align);
    if needed <= host.align as u64 || parameter.kind == ParameterKind::Pointer {
        return Ok(());
    }
    let bytes = argument.bytes();
    let is_slice = matches!(parameter.kind, ParameterKind::Slice | ParameterKind::MutableSlice);
    let is_aligned = is_slice && bytes.len() == size_of::<RawSlice<u8>>() && {
        // SAFETY: a parameter of these kinds is a `RawSlice`, which starts with its address.
        unsafe { bytes.cast::<u64>().read_unaligned() }.is_multiple_of(needed)
    };
    match is_aligned {
        true => Ok(()),
        false => Err(format!(
            "must be aligned to {needed} bytes in the module, but its type is aligned to {} on \
             the host; give the type one alignment on both sides",
            host.align
        )),
    }
}

/// The scalars must be alike in kind and place. A field may be renamed, but not moved.
fn first_difference<'a>(host: &'a str, module: &'a str) -> Option<[Option<Field<'a>>; 2]> {
    if host == module {
        return None;
    }
    let padded = |fields| Field::all(fields).map(Some).chain([None]);
    let place = |field: Option<Field<'a>>| field.map(|field| (field.offset, field.kind));
    let unlike = padded(host).zip(padded(module)).find(|&(a, b)| place(a) != place(b));
    unlike.map(<[_; 2]>::from).or_else(|| {
        Field::all(host).find_map(|ours| {
            let theirs = Field::all(module).find(|theirs| theirs.path == ours.path)?;
            (theirs.offset != ours.offset).then_some([Some(ours), Some(theirs)])
        })
    })
}

fn with_field(field: Option<Field<'_>>) -> String {
    match field {
        None => " with no more fields".into(),
        Some(Field { path: "", kind, .. }) if !kind.contains(' ') => String::new(),
        Some(Field { path: "", kind, .. }) => format!(", which is `{kind}`"),
        Some(Field { path, kind, offset, .. }) => {
            format!(" with `{}: {kind}` at byte {offset}", path.trim_start_matches('.'))
        }
    }
}

/// Words, paths and single punctuation marks.
fn pieces(mut name: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = name.chars().next()?.len_utf8();
        let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | ':' | '\'');
        let piece;
        (piece, name) =
            name.split_at(name.find(|c| !is_in_word(c)).unwrap_or(name.len()).max(first));
        Some(piece)
    })
}

/// What every compiler prints alike for a type. Of a path that is the end, and that it is no
/// primitive: `f16` comes from another crate on each side.
fn tokens(name: &str) -> impl Iterator<Item = &str> {
    let kept = pieces(name).filter(|it| !matches!(*it, " " | ",") && !it.starts_with('\''));
    kept.map(|piece| match piece {
        "usize" => "u64",
        "isize" => "i64",
        _ => &piece[piece.rfind("::").unwrap_or(0)..],
    })
}

fn short(name: &str) -> String {
    pieces(name).filter_map(|piece| piece.rsplit("::").next()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn against<T>(fields: &'static str, name: &str, their_fields: &str) -> Result<(), String> {
        let mut module = ElementType::default();
        (module.name, module.fields) = (name.into(), their_fields.into());
        module.bytes = size_of::<T>() as u64;
        compare(&Held::of::<T>().with_fields(fields), &module)
    }

    #[test]
    fn names_agree_whatever_the_paths_and_the_compiler() {
        assert_eq!(against::<[usize; 2]>("", "[u64;2]", ""), Ok(()));
        assert_eq!(
            against::<[std::num::Wrapping<u32>; 2]>("", "[a::Wrapping<u32>; 2]", ""),
            Ok(())
        );
        for other in ["[f32; 2]", "[u32; 3]", "[[u32; 2]; 1]", "[mine::u32; 2]"] {
            let problem = against::<[u32; 2]>("", other, "").unwrap_err();
            assert!(
                problem.contains("`[u32; 2]` on the host") && problem.contains(other),
                "{problem}"
            );
        }
    }

    #[test]
    fn fields_may_be_renamed_but_not_moved_or_retyped() {
        let point = |theirs| against::<[u32; 2]>("0 .x f32\n4 .y f32\n", "a::Point", theirs);
        assert_eq!(point("0 .0[0] f32\n4 .0[1] f32\n"), Ok(()));
        assert!(point("0 .y f32\n4 .x f32\n").unwrap_err().contains("`x: f32` at byte 4"));
        assert!(point("0 .x f32\n4 .y i32\n").unwrap_err().contains("`y: i32` at byte 4"));
        assert!(point("0 .x f32\n").unwrap_err().contains("no more fields"));
    }

    #[test]
    fn a_stricter_alignment_in_the_module_is_checked_on_the_address() {
        let mut parameter = Parameter::default();
        parameter.element.insert(ElementType::default()).align = 16;
        let mut check = |kind, address: u64| {
            parameter.kind = kind;
            check_alignment(
                &Held::of::<[u32; 4]>(),
                &parameter,
                &Argument::new(&([address, 1], None)),
            )
        };
        assert_eq!(check(ParameterKind::Slice, 0x1010), Ok(()));
        assert!(check(ParameterKind::Slice, 0x1004).unwrap_err().contains("aligned to 16"));
        assert!(check(ParameterKind::View, 0x1010).is_err());
    }
}
