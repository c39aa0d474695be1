//! Polynomials with integer coefficients, in unknowns that are never negative.

use std::ops::{Add, Neg, Sub};

/// The number of an unknown, from 1.
pub(crate) type Atom = u16;

const DEGREE: usize = 4;
const MOST_TERMS: usize = 12;
/// Far enough from overflow that a few sums need no check.
const GREATEST_COEFFICIENT: u128 = 1 << 100;

/// A product of atoms, 16 bits each, with the greatest lowest. 0 is the empty product.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Monomial(u64);

impl Monomial {
    const ONE: Self = Self(0);

    fn of(mut atoms: Vec<Atom>) -> Option<Self> {
        atoms.sort_unstable();
        let packed = atoms.iter().fold(0, |packed, &atom| packed << 16 | u64::from(atom));
        (atoms.len() <= DEGREE).then_some(Self(packed))
    }

    pub(crate) fn atoms(self) -> impl Iterator<Item = Atom> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let atom = rest as Atom;
            rest >>= 16;
            (atom != 0).then_some(atom)
        })
    }
}

/// Its terms are in order, and none is zero.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Polynomial(Vec<(Monomial, i128)>);

impl Polynomial {
    pub(crate) fn constant(value: i128) -> Self {
        Self::of(vec![(Monomial::ONE, value)])
    }

    pub(crate) fn atom(atom: Atom) -> Self {
        Self(vec![(Monomial(atom.into()), 1)])
    }

    fn of(mut terms: Vec<(Monomial, i128)>) -> Self {
        terms.sort_unstable_by_key(|term| term.0.0);
        terms.dedup_by(|next, kept| {
            let is_alike = next.0 == kept.0;
            kept.1 += if is_alike { next.1 } else { 0 };
            is_alike
        });
        terms.retain(|term| term.1 != 0);
        Self(terms)
    }

    /// All but the constant.
    pub(crate) fn terms(&self) -> &[(Monomial, i128)] {
        &self.0[usize::from(self.offset() != 0)..]
    }

    /// The constant term.
    pub(crate) fn offset(&self) -> i128 {
        match self.0.first() {
            Some(&(Monomial::ONE, value)) => value,
            _ => 0,
        }
    }

    pub(crate) fn as_constant(&self) -> Option<i128> {
        self.terms().is_empty().then(|| self.offset())
    }

    /// The atom and its coefficient, if the rest is a constant.
    pub(crate) fn as_linear(&self) -> Option<(Atom, i128)> {
        let &[(Monomial(atom), coefficient)] = self.terms() else { return None };
        Some((Atom::try_from(atom).ok()?, coefficient))
    }

    /// Each atom, once for each time that it occurs.
    pub(crate) fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.0.iter().flat_map(|term| term.0.atoms())
    }

    /// The atoms of the terms that have this sign.
    pub(crate) fn atoms_signed(&self, sign: i128) -> impl Iterator<Item = Atom> {
        self.0.iter().filter(move |term| term.1.signum() == sign).flat_map(|term| term.0.atoms())
    }

    pub(crate) fn is_plainly_natural(&self) -> bool {
        self.0.iter().all(|term| term.1 > 0)
    }

    /// Whether it is at least `other`, term by term.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let of = |it: &Self, wanted| it.0.iter().find(|term| term.0 == wanted).map_or(0, |it| it.1);
        self.0.iter().all(|&(monomial, own)| own > 0 || own >= of(other, monomial))
            && other.0.iter().all(|&(monomial, its)| its < 0 || of(self, monomial) >= its)
    }

    /// A number that it is never below, given the greatest value of each atom.
    pub(crate) fn least(&self, greatest: impl Fn(Atom) -> i128) -> i128 {
        self.terms().iter().filter(|term| term.1 < 0).fold(self.offset(), |sum, term| {
            let product = term.0.atoms().fold(term.1, |it, atom| it.saturating_mul(greatest(atom)));
            sum.saturating_add(product)
        })
    }

    /// Itself, unless it has grown too large to work with.
    pub(crate) fn if_modest(self) -> Option<Self> {
        let is_modest = |term: &(_, i128)| term.1.unsigned_abs() <= GREATEST_COEFFICIENT;
        (self.0.len() <= MOST_TERMS && self.0.iter().all(is_modest)).then_some(self)
    }

    pub(crate) fn times(&self, other: &Self) -> Option<Self> {
        let mut terms = Vec::new();
        for (a, b) in self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b))) {
            let product = a.1.checked_mul(b.1);
            let product = product.filter(|it| it.unsigned_abs() <= GREATEST_COEFFICIENT)?;
            terms.push((Monomial::of(a.0.atoms().chain(b.0.atoms()).collect())?, product));
        }
        Self::of(terms).if_modest()
    }

    /// The `a` and `b` of `a * atom + b`, if it holds no power of `atom`.
    pub(crate) fn split(&self, atom: Atom) -> Option<(Self, Self)> {
        let (mut factor, mut rest) = (Vec::new(), Vec::new());
        for &(monomial, coefficient) in &self.0 {
            match monomial.atoms().filter(|&it| it == atom).count() {
                0 => rest.push((monomial, coefficient)),
                1 => {
                    let others = monomial.atoms().filter(|&it| it != atom).collect();
                    factor.push((Monomial::of(others)?, coefficient));
                }
                _ => return None,
            }
        }
        Some((Self::of(factor), Self(rest)))
    }
}

impl Add<&Polynomial> for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: &Polynomial) -> Polynomial {
        Polynomial::of([&self.0[..], &other.0[..]].concat())
    }
}

impl Add<i128> for &Polynomial {
    type Output = Polynomial;

    fn add(self, constant: i128) -> Polynomial {
        self + &Polynomial::constant(constant)
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        Polynomial(self.0.iter().map(|&(monomial, coefficient)| (monomial, -coefficient)).collect())
    }
}

impl Sub<&Polynomial> for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: &Polynomial) -> Polynomial {
        self + &-other
    }
}
