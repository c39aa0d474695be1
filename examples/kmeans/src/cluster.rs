//! Lloyd's algorithm from a k-means++ start, in array operations alone.

use anyhow::{Result, ensure};
use fastrand::Rng;
use wavesmith_array::Array;

/// Where the algorithm ended.
pub(crate) struct Clusters {
    /// A row for each cluster.
    pub(crate) centres: Array<f32>,
    /// The cluster of each point.
    pub(crate) labels: Array<u64>,
    /// The number of points in each cluster.
    pub(crate) sizes: Array<u64>,
    /// The round after which no point moved, unless the limit came first.
    pub(crate) settled_after: Option<u32>,
}

/// Groups the rows of `points` into `count` clusters.
pub(crate) fn cluster(
    points: &Array<f32>,
    count: usize,
    most_rounds: u32,
    rng: &mut Rng,
) -> Result<Clusters> {
    // Distances come from dot products, which lose their digits far from the origin.
    let mean = points.sum_axis(0)?.div(points.shape()[0] as f32)?;
    let points = points.sub(&mean)?;
    ensure!(
        squared_lengths(&points)?.sum()?.is_finite(),
        "the points hold NaN, infinity or numbers too large for `f32`; drop or rescale those rows"
    );

    let mut centres = first_centres(&points, count, rng)?;
    let (mut labels, mut settled_after) = (nearest(&points, &centres)?, None);
    for round in 1..=most_rounds {
        centres = means(&points, &labels, &centres)?;
        let earlier = std::mem::replace(&mut labels, nearest(&points, &centres)?);
        if labels.not_equal(&earlier)?.cast::<u8>()?.max()? == 0 {
            settled_after = Some(round);
            break;
        }
    }
    Ok(Clusters {
        centres: centres.add(&mean)?,
        sizes: sizes(&labels, count)?,
        labels,
        settled_after,
    })
}

fn squared_lengths(rows: &Array<f32>) -> Result<Array<f32>> {
    Ok(rows.mul(rows)?.sum_axis(1)?)
}

fn sizes(labels: &Array<u64>, count: usize) -> Result<Array<u64>> {
    Ok(labels.histogram(count, 0.0..=count as f64)?)
}

/// Draws each centre with a chance that grows as the square of its distance from the others.
fn first_centres(points: &Array<f32>, count: usize, rng: &mut Rng) -> Result<Array<f32>> {
    let (gpu, len) = (points.context(), points.shape()[0]);
    let mut centres = Array::zeros(gpu, [count, points.shape()[1]])?;
    let (mut distances, mut chosen) = (Array::full(gpu, [len], f32::INFINITY)?, rng.usize(..len));
    for index in 0..count {
        let centre = points.row(chosen)?;
        centres.row_mut(index)?.assign(&centre)?;
        distances = distances.minimum(&squared_lengths(&points.sub(&centre)?)?)?;
        let running = distances.cast::<f64>()?.inclusive_scan()?;
        let draw = rng.f64() * running.get([len - 1])?;
        chosen = running.greater(draw)?.cast::<u8>()?.argmax()?;
    }
    Ok(centres)
}

/// `|p - c|² / 2` is `|c|² / 2 - p·c`, and a term that is the same for every centre.
fn nearest(points: &Array<f32>, centres: &Array<f32>) -> Result<Array<u64>> {
    let mut closeness = points.matmul(&centres.t())?;
    closeness.sub_assign(&squared_lengths(centres)?.mul(0.5)?)?;
    Ok(closeness.argmax_axis(1)?)
}

/// The mean of each cluster's points. One with none stays where it is.
fn means(points: &Array<f32>, labels: &Array<u64>, centres: &Array<f32>) -> Result<Array<f32>> {
    let count = centres.shape()[0];
    let clusters = Array::range(points.context(), 0, count as u64, 1)?;
    let members = clusters.insert_axis(1)?.equal(labels)?.cast::<f32>()?;
    let sizes = sizes(labels, count)?.cast::<f32>()?.into_shape([count, 1])?;
    let mut sums = members.matmul(points)?;
    sums.add_assign(&centres.mul(&sizes.equal(0.0)?.cast()?)?)?;
    Ok(sums.div(&sizes.maximum(1.0)?)?)
}
