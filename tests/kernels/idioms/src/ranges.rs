//! Inclusive, reversed and stepped ranges.

const R: usize = 4;

pairs! {
    |x, at, n, out|

    inclusive: {
        for k in 1..=R { out.add(x[at + k] ^ x[at - k]) }
    } {
        for k in 1..R + 1 { out.add(x[at + k] ^ x[at - k]) }
    }
    inclusive_over_an_array: {
        let weights = [x[at], x[at + 1], x[at + 2], x[at + 3], x[at + 4]];
        for k in 0..=R { out.add(weights[k] * x[at - k]) }
    } {
        let weights = [x[at], x[at + 1], x[at + 2], x[at + 3], x[at + 4]];
        for k in 0..R + 1 { out.add(weights[k] * x[at - k]) }
    }
    inclusive_to_a_variable: {
        for k in 1..=n { out.add(x[at + k]) }
    } {
        for k in 1..n + 1 { out.add(x[at + k]) }
    }
    inclusive_per_lane: {
        for i in at - n..=at + n { out.add(x[i]) }
    } {
        for i in at - n..at + n + 1 { out.add(x[i]) }
    }
    inclusive_reversed: {
        for k in (0..=R).rev() { out.add(x[at + k]) }
    } {
        for k in 0..R + 1 { out.add(x[at + R - k]) }
    }
    inclusive_signed_and_nested: {
        for down in -1..=1_i32 {
            for across in -2..=2 { out.add(x[(at as i32 + down * 9 + across) as usize]) }
        }
    } {
        for down in -1..2_i32 {
            for across in -2..3 { out.add(x[(at as i32 + down * 9 + across) as usize]) }
        }
    }
    inclusive_with_continue: {
        for k in -3..=3_isize {
            if k == 0 { continue }
            out.add(x[at.wrapping_add_signed(k)])
        }
    } {
        for k in -3..4_isize {
            if k == 0 { continue }
            out.add(x[at.wrapping_add_signed(k)])
        }
    }
    inclusive_summed: {
        out.add((1..=n).map(|k| x[at + k]).sum())
    } {
        let mut sum = 0;
        for k in 1..n + 1 { sum += x[at + k] }
        out.add(sum)
    }
    stepped: {
        for k in (0..12).step_by(3) { out.add(x[at + k]) }
    } {
        for k in 0..4 { out.add(x[at + 3 * k]) }
    }
    reversed: {
        for k in (0..n).rev() { out.add(x[at + k]) }
    } {
        for k in 0..n { out.add(x[at + n - 1 - k]) }
    }
}
