//! Rehearses one launch on any build of its kernel.

use super::Verifiable;
use super::builds::unverifiable;
use super::outcome::{Ending, Outcome};
use super::record::Record;
use crate::dispatch::Dispatch;
use crate::exec::{self, Alias, Rehearsal, Sandbox};
use crate::{Launch, Module, Options, memory};

/// A launch that has yet to run.
pub(super) struct Trial<'a> {
    pub(super) module: &'a Module,
    pub(super) launch: &'a Launch<'a>,
    pub(super) options: &'a Options,
    pub(super) record: Option<&'a Record>,
}

/// How to rehearse.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) budget: u64,
    /// A seed for the order of workgroups, waves and lanes. Without one they go in order.
    pub(super) shuffle: Option<u64>,
    pub(super) checks: bool,
}

impl Trial<'_> {
    pub(super) fn rehearse(&self, build: &Module, plan: Plan) -> Verifiable<Outcome> {
        let (Plan { budget, shuffle, checks }, name) = (plan, self.launch.kernel);
        let residency = Some(self.options.most_resident());
        let options = Options { budget, shuffle, checks, residency, ..self.options.clone() };
        let dispatch = Dispatch::new(build, self.launch, &options)
            .map_err(|cause| unverifiable(name, cause))?;
        let Rehearsal { sandbox, instructions, fault } =
            exec::rehearse(&dispatch, Sandbox::new(self.aliases(build), shuffle));
        // A fault may follow from a panic, whose wave ends early.
        let ending = match (self.record.and_then(|record| record.panic(&sandbox.overlay)), fault) {
            (Some(place), _) => Ending::Panicked(place),
            (None, Some(fault)) => Ending::Stopped(Box::new(fault)),
            (None, None) => Ending::Returned,
        };
        Ok(Outcome { ending, writes: sandbox.overlay, instructions })
    }

    /// Another build uses the module's own statics, which earlier launches and the host have
    /// written, and which the arguments may point at.
    fn aliases(&self, build: &Module) -> Vec<Alias> {
        let alias = |copy: &wavesmith_object::Symbol| {
            let mut statics = self.module.statics();
            let own = statics.find(|own| own.name == copy.name && own.size == copy.size)?;
            let (start, image) = (build.base() + copy.address, memory::find(self.module.base())?);
            Some(Alias { addresses: start..start + copy.size, image, offset: own.address })
        };
        let is_another = build.base() != self.module.base();
        build.statics().filter(|_| is_another).filter_map(alias).collect()
    }
}
