use std::fmt;

/// Shows a kernel's name as its C++ source has it. Other names stay as they are.
#[derive(Debug, Clone, Copy)]
pub struct Demangled<'a>(pub &'a str);

impl Demangled<'_> {
    /// Whether `name` is the whole name, mangled or not, or the function's own without its template
    /// arguments, with or without its namespaces.
    pub fn answers_to(self, name: &str) -> bool {
        let full = self.to_string();
        let named = full.replace("(anonymous namespace)::", "");
        let path = named.split(['<', '(']).next().and_then(|start| start.rsplit(' ').next());
        let outer = path.and_then(|path| path.strip_suffix(name));
        name == self.0
            || name == full
            || outer.is_some_and(|it| it.is_empty() || it.ends_with("::"))
    }
}

impl fmt::Display for Demangled<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Without the prefix, a name such as `f` would pass for a type.
        let symbol = cpp_demangle::Symbol::new(self.0).ok().filter(|_| self.0.starts_with("_Z"));
        let plain = symbol.and_then(|symbol| symbol.demangle(&Default::default()).ok());
        let plain = plain.or_else(|| Some(format!("{}<...> [{}]", template(self.0)?, self.0)));
        f.pad(plain.as_deref().unwrap_or(self.0))
    }
}

/// The path of a function template. The demangler does not know how clang 18 and later write the
/// arguments of `auto` and `enable_if` parameters, which rocPRIM and rocRAND have many of.
fn template(mangled: &str) -> Option<String> {
    let (mut rest, mut path) = (mangled.strip_prefix("_Z")?, Vec::new());
    while !rest.starts_with('I') {
        rest = rest.trim_start_matches(['N', 'L']);
        let (len, more) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let (name, more) = more.split_at_checked(len.parse().ok()?)?;
        path.push(name);
        rest = more;
    }
    Some(path.join("::"))
}

#[cfg(test)]
mod tests {
    use super::Demangled;

    #[test]
    fn names_are_those_of_the_source() {
        for (mangled, plain) in [
            ("f", "f"),
            ("_Z9", "_Z9"),
            ("_Z4fillILi3EEvPi", "void fill<3>(int*)"),
            ("_ZN2my4fillITnDaLi3EEEvPi", "my::fill<...> [_ZN2my4fillITnDaLi3EEEvPi]"),
        ] {
            assert_eq!(Demangled(mangled).to_string(), plain);
        }
        let scale = Demangled("_ZN4demo5scaleIiEEvPT_");
        assert!(scale.answers_to("scale") && scale.answers_to("demo::scale"));
        assert!(!scale.answers_to("ale") && !scale.answers_to("demo"));
    }
}
