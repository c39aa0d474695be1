//! How well predictions agree with measurements. Each pair holds one of each, in that order.

pub(crate) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    let middle = values.len() / 2;
    Some((values.get(middle)? + values[values.len() - 1 - middle]) / 2.0)
}

/// Spearman's, with ties sharing their mean rank. It is 0 if all predictions tie.
pub(crate) fn rank_correlation(pairs: &[[f64; 2]]) -> f64 {
    // Each value's rank, doubled, less the mean of those.
    let [a, b] = [0, 1].map(|side| {
        let rank = |pair: &[f64; 2]| {
            pairs.iter().map(|other| pair[side].total_cmp(&other[side]) as i32).sum::<i32>()
        };
        Vec::from_iter(pairs.iter().map(|pair| f64::from(rank(pair))))
    });
    let dot = |x: &[f64], y: &[f64]| x.iter().zip(y).map(|(x, y)| x * y).sum::<f64>();
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt().max(1.0)
}

/// How much slower than the best the one with the least prediction is: the mean, if several tie.
pub(crate) fn first_choice_loss(pairs: &[[f64; 2]]) -> f64 {
    let [least, best] =
        [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).fold(f64::INFINITY, f64::min));
    let chosen = Vec::from_iter(pairs.iter().filter(|pair| pair[0] == least).map(|pair| pair[1]));
    chosen.iter().sum::<f64>() / chosen.len() as f64 / best - 1.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_agree_with_those_worked_by_hand() {
        // The ranks are 1, 2.5, 2.5, 4 and 2, 1, 3, 4, whose Pearson correlation is 3 / √22.5.
        let pairs = [[1.0, 30.0], [5.0, 20.0], [5.0, 40.0], [90.0, 41.0]];
        assert!((rank_correlation(&pairs) - 3.0 / 22.5_f64.sqrt()).abs() < 1e-12);
        assert_eq!(first_choice_loss(&pairs), 0.5);
        assert_eq!((rank_correlation(&pairs[1..3]), first_choice_loss(&pairs[1..3])), (0.0, 0.5));
        assert_eq!(rank_correlation(&[[1.0, 3.0], [2.0, 2.0], [3.0, 1.0]]), -1.0);
        assert_eq!(median([9.0, 1.0, 4.0, 2.0].into_iter()), Some(3.0));
        assert_eq!(median(std::iter::empty()), None);
    }
}
