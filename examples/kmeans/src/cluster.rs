//! Lloyd's algorithm from a k-means++ start, in array operations alone.
//!
//! Each rank has some of the points and all of the centres. Sums over points are in `f64`, so that
//! how they are shared out does not show in the `f32` centres.

use anyhow::{Result, ensure};
use fastrand::Rng;
use wavesmith::{Communicator, Reducible, Reduction};
use wavesmith_array::{Array, Context};

/// Where the algorithm ended. All but the labels is the same on every rank.
pub(crate) struct Clusters {
    /// A row for each cluster.
    pub(crate) centres: Vec<f32>,
    /// The cluster of each of this rank's points.
    pub(crate) labels: Vec<u64>,
    /// The number of points in each cluster.
    pub(crate) sizes: Vec<u64>,
    /// The round after which no point moved, unless the limit came first.
    pub(crate) settled_after: Option<u32>,
}

/// Groups the rows of all ranks' `points` into `count` clusters. Every rank has an equal `rng`.
pub(crate) fn cluster(
    ranks: &Communicator,
    points: &Array<f32>,
    count: usize,
    most_rounds: u32,
    rng: &mut Rng,
) -> Result<Clusters> {
    let lens = of_each(ranks, points.context(), points.shape()[0] as f64)?;
    // Distances come from dot products, which lose their digits far from the origin.
    let sum = total(ranks, points.cast::<f64>()?.sum_axis(0)?)?;
    let mean = sum.div(lens.iter().sum::<f64>())?.cast::<f32>()?;
    let points = points.sub(&mean)?;
    ensure!(
        total(ranks, squared_lengths(&points)?.sum_axis(0)?)?.get([])?.is_finite(),
        "the points hold NaN, infinity or numbers too large for `f32`; drop or rescale those rows"
    );

    let (mut centres, wide) = (first_centres(ranks, &points, count, rng)?, points.cast()?);
    let (mut labels, mut settled_after) = (nearest(&points, &centres)?, None);
    for round in 1..=most_rounds {
        centres = means(ranks, &wide, &labels, &centres)?;
        let earlier = std::mem::replace(&mut labels, nearest(&points, &centres)?);
        let moved = labels.not_equal(&earlier)?.cast::<u64>()?.sum_axis(0)?;
        if total(ranks, moved)?.get([])? == 0 {
            settled_after = Some(round);
            break;
        }
    }
    Ok(Clusters {
        centres: centres.add(&mean)?.to_vec()?,
        sizes: sizes(ranks, &labels, count)?.to_vec()?,
        labels: labels.to_vec()?,
        settled_after,
    })
}

/// The sum of every rank's array.
fn total<T: Reducible>(ranks: &Communicator, mut ours: Array<T>) -> Result<Array<T>> {
    ranks.all_reduce_in_place(&mut ours, Reduction::Sum)?;
    Ok(ours)
}

/// Every rank's number.
fn of_each(ranks: &Communicator, gpu: &Context, ours: f64) -> Result<Vec<f64>> {
    let mut all = Array::zeros(gpu, [ranks.size()])?;
    ranks.all_gather(&Array::full(gpu, [1], ours)?, &mut all)?;
    Ok(all.to_vec()?)
}

fn squared_lengths(rows: &Array<f32>) -> Result<Array<f32>> {
    Ok(rows.mul(rows)?.sum_axis(1)?)
}

fn sizes(ranks: &Communicator, labels: &Array<u64>, count: usize) -> Result<Array<u64>> {
    total(ranks, labels.histogram(count, 0.0..=count as f64)?)
}

/// Draws each centre with a chance that grows as the square of its distance from the others.
fn first_centres(
    ranks: &Communicator,
    points: &Array<f32>,
    count: usize,
    rng: &mut Rng,
) -> Result<Array<f32>> {
    let (gpu, len) = (points.context(), points.shape()[0]);
    let mut centres = Array::zeros(gpu, [count, points.shape()[1]])?;
    let mut weights = Array::full(gpu, [len], 1.0)?;
    for index in 0..count {
        let running = weights.cast::<f64>()?.inclusive_scan()?;
        let (owner, draw) = share_at(&of_each(ranks, gpu, running.get([len - 1])?)?, rng.f64());
        let mut centre = centres.row_mut(index)?;
        if owner == ranks.rank() {
            centre.assign(&points.row(running.greater(draw)?.cast::<u8>()?.argmax()?)?)?;
        }
        ranks.broadcast(&mut centre.as_buffer_mut()?, owner)?;
        let distances = squared_lengths(&points.sub(&centre)?)?;
        weights = if index == 0 { distances } else { weights.minimum(&distances)? };
    }
    Ok(centres)
}

/// The share in which this fraction of their total lies, and how far into it.
fn share_at(shares: &[f64], fraction: f64) -> (usize, f64) {
    let mut rest = fraction * shares.iter().sum::<f64>();
    for (index, &share) in shares.iter().enumerate() {
        if rest < share {
            return (index, rest);
        }
        rest -= share;
    }
    (0, 0.0)
}

/// `|p - c|² / 2` is `|c|² / 2 - p·c`, and a term that is the same for every centre.
fn nearest(points: &Array<f32>, centres: &Array<f32>) -> Result<Array<u64>> {
    let mut closeness = points.matmul(&centres.t())?;
    closeness.sub_assign(&squared_lengths(centres)?.mul(0.5)?)?;
    Ok(closeness.argmax_axis(1)?)
}

/// The mean of each cluster's points. One with none stays where it is.
fn means(
    ranks: &Communicator,
    points: &Array<f64>,
    labels: &Array<u64>,
    centres: &Array<f32>,
) -> Result<Array<f32>> {
    let count = centres.shape()[0];
    let clusters = Array::range(points.context(), 0, count as u64, 1)?;
    let members = clusters.insert_axis(1)?.equal(labels)?.cast::<f64>()?;
    let sizes = sizes(ranks, labels, count)?.cast::<f64>()?.into_shape([count, 1])?;
    let mut sums = total(ranks, members.matmul(points)?)?;
    sums.add_assign(&centres.mul(&sizes.equal(0.0)?.cast()?)?.cast()?)?;
    Ok(sums.div(&sizes.maximum(1.0)?)?.cast()?)
}
