use super::{covering, floats};
use crate::pair::{Counts, Pair};
use twins_kernels::bvh::{self as rust, LEAF, Node, Ray};
use wavesmith::Grid;

/// Adds the tree of these leaves, root first, halving them along each axis in turn.
fn add_tree(nodes: &mut Vec<Node>, leaves: &mut [Node], axis: usize) -> u32 {
    let root = nodes.len();
    nodes.push(leaves[0]);
    if leaves.len() > 1 {
        leaves.sort_by(|a, b| a.min[axis].total_cmp(&b.min[axis]));
        let halves: [_; 2] = leaves.split_at_mut(leaves.len() / 2).into();
        let [left, right] = halves.map(|half| add_tree(nodes, half, (axis + 1) % 3));
        let (a, b) = (nodes[left as usize], nodes[right as usize]);
        let min = [0, 1, 2].map(|axis| a.min[axis].min(b.min[axis]));
        let max = [0, 1, 2].map(|axis| a.max[axis].max(b.max[axis]));
        nodes[root] = Node { min, max, left, right };
    }
    root as u32
}

/// By trying every leaf.
fn nearest(ray: &Ray, leaves: &[Node]) -> f32 {
    let entry = |leaf: &Node| {
        let planes = [0, 1, 2].map(|axis| {
            [leaf.min, leaf.max].map(|corner| (corner[axis] - ray.origin[axis]) * ray.inverse[axis])
        });
        let near = planes.iter().map(|[a, b]| a.min(*b)).fold(0.0, f32::max);
        planes.iter().all(|[a, b]| near <= a.max(*b)).then_some(near)
    };
    leaves.iter().filter_map(entry).fold(f32::INFINITY, f32::min)
}

pub(super) fn bvh(pair @ Pair { gpu, hip, .. }: &Pair) -> Counts {
    let leaf = |&min: &[f32; 3]| Node { min, max: min.map(|x| x + 0.05), left: 0, right: LEAF };
    let mut leaves = Vec::from_iter(floats(14, 3 * 500).as_chunks().0.iter().map(leaf));
    let ray = |&[x, y, z, a, b, c]: &[f32; 6]| Ray {
        origin: [x, y, z],
        inverse: [a, b, c].map(|along| (along - 0.5).recip()),
    };
    let (len, mut nodes) = (500, Vec::new());
    let rays = Vec::from_iter(floats(15, 6 * len).as_chunks().0.iter().map(ray));
    add_tree(&mut nodes, &mut leaves, 0);
    let expected = Vec::from_iter(rays.iter().map(|ray| nearest(ray, &leaves)));

    let (grid, mut ours) = (Grid::covering(len), gpu.zeros(len)?);
    rust::bvh(&pair.rust, grid, &gpu.upload(&nodes)?, &gpu.upload(&rays)?, &mut ours)?;
    let (nodes, rays, theirs) = (hip.upload(&nodes), hip.upload(&rays), hip.allocate(len));
    let report =
        hip.run("bvh", covering([len], [256]), [256], &[&nodes, &rays, &theirs, &(len as i32)]);
    pair.counts(&report, [ours.download()?, hip.download(&theirs)], &expected)
}
