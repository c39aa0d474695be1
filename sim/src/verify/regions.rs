//! The memory that a launch can write, by the names and types that the kernel's author knows.

use super::trial::Trial;
use super::values::Number;
use crate::memory;
use std::ops::Range;
use wavesmith_object::{Field, Parameter, ParameterKind};

pub(super) struct Region {
    name: String,
    addresses: Range<u64>,
    element_bytes: Option<u64>,
    pub(super) number: Number,
}

pub(super) struct Regions(Vec<Region>);

impl Region {
    fn untyped(name: String, addresses: Range<u64>) -> Self {
        Self { name, addresses, element_bytes: None, number: Number::Unknown }
    }

    /// The size of the values in which to compare it.
    pub(super) fn unit(&self) -> u32 {
        let aligned = |bytes: u64| 1 << bytes.trailing_zeros().min(2);
        self.number.bytes().or(self.element_bytes.map(aligned)).unwrap_or(4)
    }

    /// Names the value at an address.
    pub(super) fn describe(&self, address: u64) -> String {
        let (name, offset) = (&self.name, address.saturating_sub(self.addresses.start));
        match self.element_bytes {
            Some(size) if size == self.unit().into() => {
                format!("element {} of {name}", offset / size)
            }
            Some(size) => {
                format!(
                    "the value at byte {} of element {} of {name}",
                    offset % size,
                    offset / size
                )
            }
            None => format!("the value at byte {offset} of {name}"),
        }
    }
}

impl Regions {
    pub(super) fn of(trial: &Trial<'_>) -> Self {
        let mut regions = arguments(trial).unwrap_or_default();
        regions.extend(trial.module.statics().map(|symbol| {
            let start = trial.module.base() + symbol.address;
            Region::untyped(format!("the static `{}`", symbol.name), start..start + symbol.size)
        }));
        let log = |addresses| Region::untyped("the log of what it prints".into(), addresses);
        regions.extend(trial.record.map(|record| log(record.addresses())));
        // A pointer is taken to reach the end of its allocation, unless a later one does.
        regions.sort_by_key(|region| std::cmp::Reverse(region.addresses.start));
        regions.push(Region::untyped("memory".into(), 0..u64::MAX));
        Self(regions)
    }

    pub(super) fn at(&self, address: u64) -> &Region {
        let found = self.0.iter().find(|region| region.addresses.contains(&address));
        found.unwrap_or(&self.0[self.0.len() - 1])
    }
}

fn arguments(trial: &Trial<'_>) -> Option<Vec<Region>> {
    let (object, launch) = (trial.module.object(), trial.launch);
    let signature = object.signature(launch.kernel);
    let slots = object.kernel(launch.kernel).ok()?.explicit_arguments();
    let mut regions = Vec::new();
    for (index, slot) in slots.skip(signature.is_some().into()).enumerate() {
        let bytes = launch.arguments.get(slot.offset as usize..)?.get(..slot.size as usize)?;
        let words: Vec<_> = bytes.as_chunks().0.iter().map(|it| u64::from_le_bytes(*it)).collect();
        let parameter = signature.and_then(|signature| signature.parameters.get(index));
        let name =
            parameter.map_or(format!("argument {}", index + 1), |it| format!("`{}`", it.name));
        let element_bytes =
            parameter.map(|it| u64::from(it.element_bytes)).filter(|&size| size > 0);
        let number = parameter.map_or(Number::Unknown, number_in);
        let fits =
            element_bytes.zip(number.bytes()).is_some_and(|(all, one)| all % u64::from(one) == 0);
        let number = if fits { number } else { Number::Unknown };
        let region = |addresses| Region { name: name.clone(), addresses, element_bytes, number };
        match (parameter.map(|it| it.kind), &words[..], element_bytes) {
            (Some(ParameterKind::Slice), ..) => {}
            (Some(ParameterKind::MutableSlice), &[start, len], Some(size)) => {
                regions.push(region(start..start.saturating_add(len.saturating_mul(size))));
            }
            _ => regions
                .extend(words.iter().filter_map(|&word| rest_of_allocation(word)).map(region)),
        }
    }
    Some(regions)
}

/// The element's type sees through generics, aliases and structs, where the parameter's does not.
fn number_in(parameter: &Parameter) -> Number {
    let Some(element) = &parameter.element else { return Number::in_type(&parameter.type_name) };
    let kinds: Vec<_> = Field::all(&element.fields).map(|field| field.kind).collect();
    if kinds.is_empty() {
        Number::in_type(&element.name)
    } else {
        Number::in_type(&kinds.join(" "))
    }
}

fn rest_of_allocation(address: u64) -> Option<Range<u64>> {
    let allocation = memory::find(address)?;
    allocation.offset_of(address, 1).map(|_| address..allocation.address + allocation.len)
}
