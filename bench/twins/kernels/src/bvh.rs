//! Rays through a hierarchy of boxes.

use wavesmith_device::prelude::*;

/// The `right` of a node with no children.
pub const LEAF: u32 = u32::MAX;

/// A box around its children.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Node {
    /// The least corner.
    pub min: [f32; 3],
    /// The greatest corner.
    pub max: [f32; 3],
    /// The first child.
    pub left: u32,
    /// The second child, or [`LEAF`].
    pub right: u32,
}

/// A half-line.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Ray {
    /// Where it starts.
    pub origin: [f32; 3],
    /// The reciprocals of its direction.
    pub inverse: [f32; 3],
}

/// How far along the ray it enters the box, if it does.
fn entry(ray: &Ray, node: &Node) -> Option<f32> {
    let (mut near, mut far) = (0.0_f32, f32::INFINITY);
    for axis in 0..3 {
        let a = (node.min[axis] - ray.origin[axis]) * ray.inverse[axis];
        let b = (node.max[axis] - ray.origin[axis]) * ray.inverse[axis];
        near = near.max(a.min(b));
        far = far.min(a.max(b));
    }
    (near <= far).then_some(near)
}

/// The distance to the first leaf that each ray meets.
#[kernel(workgroup = 256)]
pub fn bvh(nodes: &[Node], rays: &[Ray], distances: Disjoint<f32>) {
    for (i, distance) in distances {
        let ray = rays[i];
        let mut nearest = f32::INFINITY;
        let mut stack = [0_u32; 64];
        let mut depth = 1;
        while depth > 0 {
            depth -= 1;
            let node = &nodes[stack[depth] as usize];
            if let Some(near) = entry(&ray, node)
                && near < nearest
            {
                if node.right == LEAF {
                    nearest = near;
                } else {
                    stack[depth] = node.left;
                    stack[depth + 1] = node.right;
                    depth += 2;
                }
            }
        }
        *distance = nearest;
    }
}
