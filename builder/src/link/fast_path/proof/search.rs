//! Proving that a polynomial is not negative.
//!
//! Each variable in turn is replaced by the bound that makes the polynomial least. What is left
//! holds only shared atoms, and is plainly true, true of small numbers, or left for the guard.

use super::bounds::{Side, from_fact};
use super::{Atom, Claim, Need, Needs, Polynomial, Prover, SMALL};

/// Beyond this, a factor or a constant is that of a hash and not of an index.
const LIKELY: i128 = 1 << 20;

struct Search {
    replaced: Vec<Atom>,
    tries_left: u32,
    /// The first proof that needs a guess, for if there is none that does not.
    fallback: Option<Needs>,
}

impl Prover<'_> {
    pub(crate) fn prove(&mut self, goal: &Polynomial) -> Option<Needs> {
        let mut search = Search { replaced: Vec::new(), tries_left: 12, fallback: None };
        self.search(&goal.clone().into(), true, &mut search).or(search.fallback)
    }

    pub(crate) fn prove_claim(&mut self, goal: &Claim) -> Option<Needs> {
        Some(self.prove(&goal.sum)?.and(&goal.needs))
    }

    fn search(&mut self, goal: &Claim, is_tight: bool, search: &mut Search) -> Option<Needs> {
        let Claim { sum, needs } = goal;
        if sum.least(|atom| self.atoms.get(atom).greatest) >= 0 {
            return Some(needs.clone());
        }
        if let Some(fact) = self.known.facts.iter().find(|fact| sum.covers(&fact.sum)) {
            return Some(needs.clone().and(&fact.needs));
        }
        if self.atoms.is_shared(sum) {
            return self.conclude(goal, is_tight, search);
        }
        self.deeper(|this| {
            let atom = this.next_to_replace(sum)?;
            let (factor, rest) = sum.split(atom)?;
            let (side, sign) = this.side_to_take(&factor)?;
            search.replaced.push(atom);
            let proof = this.bounds(atom, side, &search.replaced).into_iter().find_map(|bound| {
                let sum = (&factor.times(&bound.claim.sum)? + &rest).if_modest()?;
                let goal = Claim { sum, needs: needs.clone().and(&sign).and(&bound.claim.needs) };
                (search.tries_left > 0)
                    .then(|| this.search(&goal, is_tight && bound.is_tight, search))?
            });
            search.replaced.pop();
            proof
        })
    }

    /// The variable that the newest fact bounds, whose bound may then cancel others.
    fn next_to_replace(&self, sum: &Polynomial) -> Option<Atom> {
        let is_variable = |&(atom, _): &(Atom, Side)| self.atoms.get(atom).source.is_none();
        let falling = sum.atoms_signed(-1).map(|atom| (atom, Side::Upper));
        let rising = sum.atoms_signed(1).map(|atom| (atom, Side::Lower));
        let variables = Vec::from_iter(falling.chain(rising).filter(is_variable));
        let bounded = self.known.facts.iter().rev().find_map(|fact| {
            variables.iter().find(|&&(atom, side)| from_fact(fact, atom, side).is_some())
        });
        Some(bounded.or(variables.first())?.0)
    }

    /// Which bound of a variable makes its product with `factor` least.
    fn side_to_take(&mut self, factor: &Polynomial) -> Option<(Side, Needs)> {
        let sides = [(Side::Lower, factor.clone()), (Side::Upper, -factor)];
        match sides.iter().find(|(_, it)| it.is_plainly_natural()) {
            Some(&(side, _)) => Some((side, Needs::default())),
            None => sides.iter().find_map(|(side, it)| Some((*side, self.prove(it)?))),
        }
    }

    fn conclude(&self, goal: &Claim, is_tight: bool, search: &mut Search) -> Option<Needs> {
        let Claim { sum, needs } = goal;
        if sum.least(|atom| self.atoms.get(atom).greatest.min(SMALL - 1)) >= 0 {
            let large = sum.atoms_signed(-1).filter(|&it| self.atoms.get(it).greatest >= SMALL);
            return Some(needs.clone().with(large.map(Need::Small)));
        }
        search.tries_left -= 1;
        if is_tight && search.fallback.is_none() && is_likely(sum) {
            search.fallback = Some(needs.clone().with([Need::Natural(sum.clone().into())]));
            search.tries_left = search.tries_left.min(3);
        }
        None
    }
}

/// Whether a usual launch could well make it true.
fn is_likely(guess: &Polynomial) -> bool {
    let factors = || guess.terms().iter().map(|term| term.1);
    factors().all(|factor| factor.abs() <= LIKELY)
        && guess.offset() >= -LIKELY
        && (guess.offset() > 0 || factors().any(|factor| factor > 0))
}
