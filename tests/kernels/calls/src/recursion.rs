//! Recursion whose depth and path differ from lane to lane.

use crate::{digest, mix};

cases!(
    fibonacci,
    ackermann,
    tree_walk,
    mutual,
    through_an_iterator,
    expression,
    linked_frames,
    permutations,
    merge_sort,
    nested_cycles,
    swapped_arguments,
    aligned_frames,
    wide_values,
    written_through_arguments,
    greatest_divisor
);

fn fibonacci(x: u64) -> u64 {
    fn term(n: u32) -> u32 {
        if n < 2 { n } else { (term(n - 1) * 3) ^ term(n - 2) }
    }
    term((x % 11) as u32).into()
}

fn ackermann(x: u64) -> u64 {
    fn value(m: u32, n: u32) -> u32 {
        match (m, n) {
            (0, _) => n + 1,
            (_, 0) => value(m - 1, 1),
            _ => value(m - 1, value(m, n - 1)),
        }
    }
    value((x % 3) as u32, (x >> 8) as u32 % 7).into()
}

fn tree_walk(x: u64) -> u64 {
    fn walk(keys: &[u8], node: usize, bound: u8, visit: &mut impl FnMut(u8)) {
        if let Some(&key) = keys.get(node).filter(|&&key| key != bound) {
            walk(keys, 2 * node + 1, bound, visit);
            visit(key);
            walk(keys, 2 * node + 2, bound, visit);
        }
    }
    let mut hash = 0;
    walk(b"the quick brown fox jumps over", 0, b'a' + (x % 26) as u8, &mut |key| {
        hash = mix(hash, key.into());
    });
    hash
}

fn mutual(x: u64) -> u64 {
    fn first(n: u32, scale: f64) -> (f64, bool) {
        if n == 0 { (scale, true) } else { (second(n as u16 - 1) as f64 + scale, third(n / 2)) }
    }
    fn second(n: u16) -> u64 {
        if n < 2 { 5 } else { first(u32::from(n) / 2, 0.5).0.to_bits() >> 40 ^ second(n - 2) }
    }
    fn third(n: u32) -> bool {
        n & 1 == 1 && first(n - 1, 2.0).1 != third(n / 3)
    }
    // The cycle is entered at two places.
    mix(first((x % 14) as u32, 1.25).0.to_bits(), second((x >> 9) as u16 % 9))
}

fn through_an_iterator(x: u64) -> u64 {
    fn size(seed: u64, depth: u64) -> u64 {
        1 + (0..seed % (depth + 1)).map(|child| size(mix(seed, child), depth - 1)).sum::<u64>()
    }
    size(x, 5)
}

trait Term {
    fn value(&self, x: u64) -> u64;
}

struct Variable;
struct Mixed<'a>(&'a dyn Term, &'a dyn Term);
struct Shifted<'a>(&'a dyn Term, u32);

impl Term for Variable {
    fn value(&self, x: u64) -> u64 {
        x
    }
}

impl Term for Mixed<'_> {
    fn value(&self, x: u64) -> u64 {
        mix(self.0.value(x), self.1.value(!x))
    }
}

impl Term for Shifted<'_> {
    fn value(&self, x: u64) -> u64 {
        self.0.value(x).rotate_left(self.1) ^ 1
    }
}

fn expression(x: u64) -> u64 {
    fn grow(term: &dyn Term, choices: u64, x: u64) -> u64 {
        match choices % 3 {
            _ if choices < 3 => term.value(x),
            0 => grow(&Mixed(term, &Variable), choices / 3, x),
            1 => grow(&Mixed(term, term), choices / 3, x),
            _ => grow(&Shifted(term, choices as u32), choices / 3, x),
        }
    }
    grow(&Variable, x % 700, x)
}

/// Each frame points into the one before it.
fn linked_frames(x: u64) -> u64 {
    struct Link<'a>([u16; 3], Option<&'a Link<'a>>);
    fn extend(last: Option<&Link<'_>>, x: u64) -> u64 {
        if x == 0 {
            return digest(core::iter::successors(last, |link| link.1).flat_map(|link| link.0));
        }
        let link = Link([x as u16, 7, (x >> 3) as u16], last);
        mix(extend(Some(&link), x >> 5), link.0[(x % 3) as usize].into())
    }
    extend(None, x >> (x % 64))
}

fn permutations(x: u64) -> u64 {
    fn permute(items: &mut [u8], done: usize) -> u64 {
        let mut hash = digest(items.iter().copied());
        for next in done..items.len() {
            items.swap(done, next);
            hash = mix(hash, permute(items, done + 1));
            items.swap(done, next);
        }
        hash
    }
    permute(&mut x.to_le_bytes()[..(x % 5) as usize], 0)
}

/// Its buffer is not in use during the recursive calls, so it takes no room on the stack.
fn merge_sort(x: u64) -> u64 {
    fn sort(items: &mut [u32]) {
        if items.len() < 2 {
            return;
        }
        let (left, right) = items.split_at_mut(items.len() / 2);
        sort(left);
        sort(right);
        let (mut merged, mut i, mut j) = ([0; 300], 0, 0);
        while i + j < left.len() + right.len() {
            let takes_left = j == right.len() || i < left.len() && left[i] <= right[j];
            merged[i + j] = if takes_left { left[i] } else { right[j] };
            *(if takes_left { &mut i } else { &mut j }) += 1;
        }
        items.copy_from_slice(&merged[..i + j]);
    }
    let mut items: [u32; 19] = core::array::from_fn(|i| mix(x, i as u64) as u32);
    sort(&mut items[(x % 5) as usize..]);
    digest(items)
}

fn nested_cycles(x: u64) -> u64 {
    fn outer(x: u64, depth: u32) -> u64 {
        let own = [x, fibonacci(x), !x];
        match depth {
            0 => x,
            _ => mix(
                outer(own[(x % 3) as usize], depth - 1),
                mix(ackermann(x), own[depth as usize % 3]),
            ),
        }
    }
    outer(x, (x >> 60) as u32 % 4)
}

fn swapped_arguments(x: u64) -> u64 {
    fn towers(height: u32, from: u64, to: u64, spare: u64, fixed: u64) -> u64 {
        if height == 0 {
            return mix(from, fixed);
        }
        let first = towers(height - 1, from, spare, to, fixed);
        mix(mix(first, to), towers(height - 1, spare, to, from, fixed))
    }
    towers((x % 6) as u32, x, 2, 3, x >> 7)
}

fn aligned_frames(x: u64) -> u64 {
    #[repr(align(64))]
    struct Line([u8; 5]);
    fn descend(outer: &Line, depth: u64) -> u64 {
        let mut line = Line(outer.0);
        line.0[(depth % 5) as usize] ^= 0x55;
        let misalignment = core::hint::black_box(&raw const line).addr() as u64 % 64;
        let below = if depth == 0 { 0 } else { descend(&line, depth - 1) };
        mix(below + misalignment, digest(line.0))
    }
    descend(&Line([x as u8; 5]), x % 7)
}

fn wide_values(x: u64) -> u64 {
    fn halves(value: u128, odd: bool, weights: [f32; 3]) -> (u128, [f32; 3]) {
        if value < 1 << 100 {
            return (value, weights);
        }
        let (small, turned) = (value as u8, [weights[1], weights[2] * 0.5, weights[0] + 1.0]);
        let (low, mut sums) = halves(value >> 6, !odd, turned);
        sums[usize::from(odd)] += weights[2];
        (low.wrapping_mul(value) ^ u128::from(small), sums)
    }
    let (value, sums) = halves(u128::from(x) << 64 | 99, x & 1 == 0, [1.0, 2.0, 3.0]);
    mix((value >> 50) as u64, digest(sums.map(f32::to_bits)))
}

/// The two references never overlap within one call, but each is the other's in the next.
fn written_through_arguments(x: u64) -> u64 {
    fn trade(mine: &mut u64, yours: &mut u64, depth: u64) {
        *mine = mix(*mine, depth);
        if depth > 0 {
            trade(yours, mine, depth - 1);
        }
        *yours = mix(*yours, *mine);
    }
    let (mut mine, mut yours) = (x, 1);
    trade(&mut mine, &mut yours, x % 9);
    mix(mine, yours)
}

/// A tail call needs no stack.
fn greatest_divisor(x: u64) -> u64 {
    fn divisor(a: u32, b: u32) -> u32 {
        if b == 0 { a } else { divisor(b, a % b) }
    }
    divisor(x as u32, (x >> 32) as u32).into()
}
