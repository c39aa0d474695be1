//! Iterators over slices.

pairs! {
    |x, at, n, out|

    zipped: {
        for (a, b) in x[at..at + n].iter().zip(&x[..n]) { out.add(a * b) }
    } {
        for k in 0..n { out.add(x[at + k] * x[k]) }
    }
    enumerated: {
        for (k, a) in x[at..at + n].iter().enumerate() { out.add(a + k as u32) }
    } {
        for k in 0..n { out.add(x[at + k] + k as u32) }
    }
    windows: {
        for pair in x[at..at + n].windows(2) { out.add(pair[0] * pair[1]) }
    } {
        for k in 1..n { out.add(x[at + k - 1] * x[at + k]) }
    }
    exact_chunks: {
        for chunk in x[at..at + 3 * n].chunks_exact(3) { out.add(chunk[0] * chunk[1] + chunk[2]) }
    } {
        for k in 0..n { out.add(x[at + 3 * k] * x[at + 3 * k + 1] + x[at + 3 * k + 2]) }
    }
    chunks: {
        for chunk in x[at..at + 3 * n].chunks(4) { out.add(chunk.iter().sum()) }
    } {
        for k in 0..(3 * n).div_ceil(4) {
            let mut sum = 0;
            for i in 4 * k..(4 * k + 4).min(3 * n) { sum += x[at + i] }
            out.add(sum)
        }
    }
    reversed_slice: {
        for a in x[at..at + n].iter().rev() { out.add(*a) }
    } {
        for k in 0..n { out.add(x[at + n - 1 - k]) }
    }
    dot_product: {
        out.add(x[at..at + n].iter().zip(x).map(|(a, b)| a * b).sum())
    } {
        let mut sum = 0;
        for k in 0..n { sum += x[at + k] * x[k] }
        out.add(sum)
    }
    folded: {
        out.add(x[at..at + 8].iter().copied().fold(0, u32::max))
    } {
        let mut most = 0;
        for k in 0..8 { most = most.max(x[at + k]) }
        out.add(most)
    }
    array_by_value: {
        for k in [3, 9, 1, 20] { out.add(x[at + k]) }
    } {
        let offsets = [3, 9, 1, 20];
        for k in 0..4 { out.add(x[at + offsets[k]]) }
    }
}
