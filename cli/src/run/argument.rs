//! The `ARG`s of `run`, read and checked against the kernel's signature.

use super::element::Element;
use super::npy::{Array, Layout};
use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use wavesmith_object::{ElementType, Field, Parameter, ParameterKind, Signature};

const FORMS: &str = "write in:a.npy, inout:a.npy, out:a.npy:TYPE:LEN, TYPE:VALUE or bytes:HEX";

#[derive(Clone)]
pub(super) enum Spec {
    In(PathBuf),
    InOut(PathBuf),
    Out(PathBuf, Layout),
    Scalar(Element, Vec<u8>),
    Bytes(Vec<u8>),
}

impl FromStr for Spec {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (kind, rest) = text.split_once(':').context(FORMS)?;
        Ok(match kind {
            "in" => Self::In(rest.into()),
            "inout" => Self::InOut(rest.into()),
            "out" => {
                let [shape, element, path] = rest.rsplitn(3, ':').collect::<Vec<_>>()[..] else {
                    bail!("an output needs its type and length, as in out:a.npy:f32:1000")
                };
                let shape: Result<_, _> = shape.split(',').map(str::parse).collect();
                let shape = shape
                    .context("an output's length is a whole number, or a shape such as 4,3")?;
                Self::Out(path.into(), Layout { element: element.parse()?, shape })
            }
            "bytes" => Self::Bytes(hex::decode(rest).context("write two hex digits per byte")?),
            name => {
                let element: Element =
                    name.parse().map_err(|cause| anyhow::anyhow!("{cause}; or {FORMS}"))?;
                Self::Scalar(element, element.encode(rest)?)
            }
        })
    }
}

pub(super) enum Input {
    Value(Vec<u8>),
    /// A file's contents, and where they go back to if the kernel writes them.
    Array(Array, Option<PathBuf>),
    Zeros(Layout, PathBuf),
}

impl Input {
    pub(super) fn written_to(&self) -> Option<&Path> {
        match self {
            Self::Array(_, Some(path)) | Self::Zeros(_, path) => Some(path),
            _ => None,
        }
    }
}

pub(super) fn read_all(specs: &[Spec], signature: Option<&Signature>) -> Result<Vec<Input>> {
    // The launch itself reports a wrong count.
    let parameters = signature.map(|s| &s.parameters).filter(|p| p.len() == specs.len());
    let read = |(index, spec): (usize, &Spec)| {
        let (input, element) = spec.read()?;
        if let Some((parameters, element)) = parameters.zip(element) {
            check_type(&parameters[index], element)
                .with_context(|| format!("argument {}", index + 1))?;
        }
        Ok(input)
    };
    specs.iter().enumerate().map(read).collect()
}

impl Spec {
    fn read(&self) -> Result<(Input, Option<Element>)> {
        Ok(match self {
            Self::In(path) | Self::InOut(path) => {
                let array = Array::parse(&mut crate::read(path)?)
                    .with_context(|| path.display().to_string())?;
                let element = array.layout.element;
                (
                    Input::Array(array, matches!(self, Self::InOut(_)).then(|| path.clone())),
                    Some(element),
                )
            }
            Self::Out(path, layout) => {
                (Input::Zeros(layout.clone(), path.clone()), Some(layout.element))
            }
            Self::Scalar(element, bytes) => (Input::Value(bytes.clone()), Some(*element)),
            Self::Bytes(bytes) => (Input::Value(bytes.clone()), None),
        })
    }
}

/// NumPy's default of float64 would otherwise be read as twice as many `f32`s.
fn check_type(parameter: &Parameter, given: Element) -> Result<()> {
    let Parameter { name, type_name, element, .. } = parameter;
    let accepted = match element {
        Some(element) => accepted(element),
        // Format 1 has the spelling alone.
        None => Vec::from_iter(named_in(type_name)),
    };
    if accepted.is_empty() {
        let fits = parameter.kind == ParameterKind::Value
            || (parameter.element_bytes as usize).is_multiple_of(given.size);
        ensure!(
            fits,
            "`{name}: {type_name}` cannot take {given}; convert the data, with `astype` in NumPy"
        );
        return Ok(());
    }
    let wanted = accepted.iter().map(Element::to_string).collect::<Vec<_>>().join(" or ");
    ensure!(
        accepted.contains(&given),
        "`{name}: {type_name}` cannot take {given}; convert the data to {wanted}, with `astype` in NumPy"
    );
    Ok(())
}

/// The first type in a spelling that the command line knows.
fn named_in(text: &str) -> Option<Element> {
    let mut words = text.split(|c: char| !c.is_alphanumeric());
    words.find_map(|word| word.parse().ok()).filter(|_| !text.contains("Complex"))
}

/// The types that data for `element` may have. With none, only its size can be checked.
fn accepted(element: &ElementType) -> Vec<Element> {
    // A scalar, or arrays of one.
    let innermost = element.name.trim_start_matches('[').split(';').next().unwrap_or_default();
    if let Some(scalar) = innermost.rsplit("::").next().and_then(scalar) {
        return vec![scalar];
    }
    let kinds = Field::all(&element.fields).map(|field| scalar(field.kind.split(' ').next()?));
    let Some(kinds) = kinds.collect::<Option<Vec<_>>>().filter(|kinds| !kinds.is_empty()) else {
        return Vec::new();
    };
    let complex = Element::from_numpy("c", 2 * kinds[0].size as u64).filter(|_| {
        kinds.len().is_multiple_of(2) && kinds.iter().all(|it| it.kind == "f" && *it == kinds[0])
    });
    // A file can hold a struct of several types only as one of them, or as its bytes.
    let mut accepted = Vec::new();
    for element in complex.into_iter().chain(kinds).chain(scalar("u8")) {
        if !accepted.contains(&element) {
            accepted.push(element);
        }
    }
    accepted
}

fn scalar(name: &str) -> Option<Element> {
    if name == "char" { "u32" } else { name }.parse().ok()
}
