//! A work-item cannot hold two `&mut` to its own element either.

use wavesmith_device::view::{Chunks, Disjoint, Disjoint2d, PerWave, Row, Rows, Tile, Tiles};

fn elements(mut flat: Disjoint<f32>, mut matrix: Disjoint2d<f32>) {
    let _both = (flat.iter_mut(), flat.iter_mut()); //~ ERROR more than once
    let _both = (matrix.iter_mut(), matrix.iter_mut()); //~ ERROR more than once
}

fn rows(mut rows: Rows<f32, PerWave>, mut row: Row<f32, PerWave>) {
    let _both = (rows.iter_mut(), rows.iter_mut()); //~ ERROR more than once
    let _both = (row.iter_mut(), row.iter_mut()); //~ ERROR more than once
}

fn tiles(mut tiles: Tiles<f32, 8, 8>, mut tile: Tile<f32, 8, 8>) {
    let _both = (tiles.iter_mut(), tiles.iter_mut()); //~ ERROR more than once
    let _both = (tile.iter_mut(), tile.iter_mut()); //~ ERROR more than once
}

fn chunks(mut chunks: Chunks<f32, 4>) {
    let _both = (chunks.reborrow(), chunks.reborrow()); //~ ERROR more than once
}

fn outlive(out: Disjoint<f32>) -> &'static mut f32 {
    out.into_iter().next().unwrap().1 //~ ERROR lifetime may not live long enough
}
