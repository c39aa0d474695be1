//! Vector clocks over every wave of a launch.
//!
//! A wave counts its releases in epochs. What a wave knows of its own workgroup is an array; what
//! it knows of the others is a tree whose nodes are shared, so that a chain of a million
//! workgroups that each learn all that the last one knew takes linear time and memory.

use std::sync::Arc;

const FANOUT_BITS: u32 = 3;
const FANOUT: usize = 1 << FANOUT_BITS;

/// The latest epoch known of each wave of one workgroup.
type Epochs = [u32; 32];

/// The depth of a launch's trees.
#[derive(Clone, Copy)]
pub(super) struct Horizon(u32);

impl Horizon {
    pub(super) fn new(groups: u32) -> Self {
        Self((u32::BITS - (groups - 1).leading_zeros()).div_ceil(FANOUT_BITS))
    }

    /// The child to take at each level, from the root.
    fn path(self, group: u32) -> impl Iterator<Item = usize> {
        (0..self.0).rev().map(move |level| (group >> (level * FANOUT_BITS)) as usize % FANOUT)
    }
}

/// What is known of any number of workgroups.
#[derive(Clone, Default)]
pub(super) enum Tree {
    #[default]
    Empty,
    Leaf(Arc<Epochs>),
    Branch(Arc<[Tree; FANOUT]>),
}

fn join_epochs(a: &Epochs, b: &Epochs) -> Epochs {
    std::array::from_fn(|wave| a[wave].max(b[wave]))
}

impl Tree {
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Leaf(a), Self::Leaf(b)) => Arc::ptr_eq(a, b),
            (Self::Branch(a), Self::Branch(b)) => Arc::ptr_eq(a, b),
            (a, b) => a.is_empty() && b.is_empty(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    pub(super) fn epoch(&self, horizon: Horizon, group: u32, wave: u8) -> u32 {
        let mut node = self;
        for child in horizon.path(group) {
            let Self::Branch(children) = node else { return 0 };
            node = &children[child];
        }
        if let Self::Leaf(epochs) = node { epochs[usize::from(wave)] } else { 0 }
    }

    pub(super) fn join(&mut self, other: &Self) {
        if let Some(joined) = self.joined(other) {
            *self = joined;
        }
    }

    /// The join, unless it is `self`. It reuses `other`'s nodes where it can.
    fn joined(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            _ if other.is_empty() || self.is(other) => None,
            (Self::Leaf(a), Self::Leaf(b)) => match join_epochs(a, b) {
                epochs if epochs == **a => None,
                epochs if epochs == **b => Some(other.clone()),
                epochs => Some(Self::Leaf(Arc::new(epochs))),
            },
            (Self::Branch(a), Self::Branch(b)) => {
                let mut new: [_; FANOUT] = std::array::from_fn(|i| a[i].joined(&b[i]));
                if (0..FANOUT).all(|i| new[i].as_ref().unwrap_or(&a[i]).is(&b[i])) {
                    Some(other.clone())
                } else if new.iter().all(Option::is_none) {
                    None
                } else {
                    let child = |i: usize| new[i].take().unwrap_or_else(|| a[i].clone());
                    Some(Self::Branch(Arc::new(std::array::from_fn(child))))
                }
            }
            _ => Some(other.clone()),
        }
    }

    fn with(&self, path: &mut impl Iterator<Item = usize>, epochs: &Epochs) -> Self {
        let Some(child) = path.next() else {
            let known = if let Self::Leaf(known) = self { known } else { epochs };
            return Self::Leaf(Arc::new(join_epochs(known, epochs)));
        };
        let mut children = if let Self::Branch(children) = self {
            (**children).clone()
        } else {
            Default::default()
        };
        children[child] = children[child].with(path, epochs);
        Self::Branch(Arc::new(children))
    }
}

/// The accesses that are known to have happened, as seen from inside one workgroup.
#[derive(Clone, Default)]
pub(super) struct Clock {
    pub(super) local: Epochs,
    pub(super) remote: Tree,
}

impl Clock {
    pub(super) fn join(&mut self, other: &Self) {
        self.local = join_epochs(&self.local, &other.local);
        self.remote.join(&other.remote);
    }

    /// The same knowledge, in the form that other workgroups can use.
    pub(super) fn export(&self, horizon: Horizon, group: u32) -> Tree {
        self.remote.with(&mut horizon.path(group), &self.local)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trees_agree_with_plain_vector_clocks() {
        const GROUPS: usize = 70;
        let (horizon, mut rng) = (Horizon::new(GROUPS as u32), fastrand::Rng::with_seed(1));
        let mut clocks = vec![(Clock::default(), [0; GROUPS]); GROUPS];
        for _ in 0..2000 {
            let (from, to) = (rng.usize(..GROUPS), rng.usize(..GROUPS));
            clocks[from].0.local[3] += 1;
            clocks[from].1[from] = clocks[from].0.local[3];
            let (sent, plain) = (clocks[from].0.export(horizon, from as u32), clocks[from].1);
            clocks[to].0.remote.join(&sent);
            for group in (0..GROUPS).filter(|&group| group != to) {
                clocks[to].1[group] = clocks[to].1[group].max(plain[group]);
                assert_eq!(
                    clocks[to].0.remote.epoch(horizon, group as u32, 3),
                    clocks[to].1[group]
                );
            }
        }
    }
}
