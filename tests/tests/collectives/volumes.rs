use crate::on_every_architecture;
use crate::views::grids;
use collectives_kernels::volumes::*;
use wavesmith::{Grid, Module, Result};
use wavesmith_device::view::{ShapeError, Shaped, Shaped3d, Shaped3dRef, ShapedRef};

type Place = [usize; 3];

/// Planes, rows and columns, with two elements after each row and five after each plane.
#[derive(Debug, Clone, Copy)]
struct Padded(Place);

impl Padded {
    fn strides(self) -> (usize, usize) {
        (self.0[1] * (self.0[2] + 2) + 5, self.0[2] + 2)
    }

    fn index(self, [plane, row, column]: Place) -> usize {
        plane * self.strides().0 + row * self.strides().1 + column
    }

    /// A buffer with these values at the places, and zeros between them.
    fn buffer(self, value: impl Fn(Place) -> u32) -> Vec<u32> {
        let mut all = vec![0; self.0[0] * self.strides().0];
        for place in places(self.0) {
            all[self.index(place)] = value(place);
        }
        all
    }
}

fn places([planes, rows, columns]: Place) -> impl Iterator<Item = Place> {
    (0..planes * rows * columns).map(move |i| [i / columns / rows, i / columns % rows, i % columns])
}

#[test]
fn every_element_of_a_volume_has_one_owner_in_any_grid() {
    type Launch = fn(&Module, Grid, Shaped3d<'_, u32>) -> Result<()>;
    let kernels: [Launch; 2] = [
        |module, grid, out| mark_volume(module, grid, out),
        |module, grid, out| mark_boxes(module, grid, out),
    ];
    on_every_architecture(|gpu| {
        for shape in
            [[0, 2, 2], [2, 0, 2], [2, 2, 0], [1, 1, 1], [3, 7, 41], [35, 2, 1]].map(Padded)
        {
            let expected = shape.buffer(|[plane, row, column]| mark_3d(plane, row, column));
            let ([planes, rows, columns], (plane_stride, row_stride)) = (shape.0, shape.strides());
            for (launch, grid) in kernels.iter().flat_map(|it| grids().map(|grid| (it, grid))) {
                let mut out = gpu.zeros(expected.len());
                let shaped =
                    Shaped3d::strided(&mut out, planes, rows, columns, plane_stride, row_stride);
                launch(&gpu.module, grid, shaped.unwrap()).unwrap();
                assert_eq!(out.download().unwrap(), expected, "{shape:?} on {grid:?}");
            }
        }
    });
}

fn stencil(x: &[u32], shape: Padded, reach: Place, edges: u32) -> Vec<u32> {
    let cell = |place: [isize; 3]| {
        let side = |axis: usize| shape.0[axis] as isize;
        let inside = [0, 1, 2].map(|axis| match edges {
            WRAP => place[axis].rem_euclid(side(axis)),
            _ => place[axis].clamp(0, side(axis) - 1),
        });
        match edges {
            CLAMP | WRAP => Some(x[shape.index(inside.map(|at| at as usize))]),
            _ if inside == place => Some(x[shape.index(place.map(|at| at as usize))]),
            _ => (edges == FILLED).then_some(FILL),
        }
    };
    let value = |place: Place| {
        let terms = places(reach.map(|reach| 2 * reach + 1)).map(|corner| {
            let offset = [0, 1, 2].map(|axis| corner[axis] as isize - reach[axis] as isize);
            let near = cell([0, 1, 2].map(|axis| place[axis] as isize + offset[axis]))?;
            Some(weight(offset[0], offset[1], offset[2]) * near)
        });
        terms.sum::<Option<u32>>().unwrap_or(x[shape.index(place)])
    };
    places(shape.0).map(value).collect()
}

#[test]
fn a_stencil_reads_its_neighbours_whatever_the_edges() {
    on_every_architecture(|gpu| {
        for edges in [0, CLAMP, WRAP, FILLED] {
            for shape in [[1, 2, 2], [1, 4, 9], [1, 5, 5], [1, 7, 19]].map(Padded) {
                let [_, rows, columns] = shape.0;
                let x = gpu.generate(shape.strides().0, |random| random.u32(..1000));
                let (input, mut out) = (gpu.upload(&x), gpu.zeros(rows * columns));
                let from = ShapedRef::strided(&input, rows, columns, shape.strides().1).unwrap();
                let to = Shaped::new(&mut out, rows, columns).unwrap();
                stencil_2d(&gpu.module, Grid::covering((columns, rows)), from, edges, to).unwrap();
                let expected = stencil(&x, shape, [0, 2, 2], edges);
                assert_eq!(out.download().unwrap(), expected, "{shape:?} with edges {edges}");
            }
            for shape in [[1, 1, 1], [2, 3, 4], [3, 3, 3], [4, 5, 11]].map(Padded) {
                let ([planes, rows, columns], (deep, down)) = (shape.0, shape.strides());
                let x = gpu.generate(planes * deep, |random| random.u32(..1000));
                let (input, mut out) = (gpu.upload(&x), gpu.zeros(planes * rows * columns));
                let from = Shaped3dRef::strided(&input, planes, rows, columns, deep, down).unwrap();
                let to = Shaped3d::new(&mut out, planes, rows, columns).unwrap();
                let grid = Grid::covering((columns, rows, planes));
                stencil_3d(&gpu.module, grid, from, edges, to).unwrap();
                let expected = stencil(&x, shape, [1; 3], edges);
                assert_eq!(out.download().unwrap(), expected, "{shape:?} with edges {edges}");
            }
        }
    });
}

#[test]
fn a_place_or_an_offset_out_of_reach_panics() {
    on_every_architecture(|gpu| {
        let (x, mut out) = (gpu.zeros(24), gpu.zeros(4));
        let from = Shaped3dRef::new(&x, 2, 3, 4).unwrap();
        let mut message = |place, offset| {
            read_one(&gpu.module, Grid::workgroups(1), from, place, offset, &mut out).unwrap();
            gpu.panic_message()
        };
        for place in [[2, 0, 0], [0, 3, 0], [0, 0, 4], [0, 1 << 32, 0], [0, 0, usize::MAX]] {
            assert_eq!(message(place, [0; 3]), "the place is outside the view");
        }
        for offset in [[2, 0, 0], [0, -2, 0], [0, 0, 1 << 32], [isize::MIN, 0, 0]] {
            assert_eq!(message([1, 1, 1], offset), "the offset is beyond the view's halo");
        }
        let (from, to) = (ShapedRef::new(&x, 1, 4).unwrap(), Shaped::new(&mut out, 1, 4).unwrap());
        stencil_2d(&gpu.module, Grid::covering((4, 1)), from, WRAP, to).unwrap();
        assert!(gpu.panic_message().contains("shorter than its halo"));
    });
}

#[test]
fn a_volume_that_overlaps_or_overruns_is_refused() {
    let gpu = wavesmith_tests::kernels::device(wavesmith::Arch::DEFAULT);
    let mut buffer = gpu.zeros::<f32>(100).unwrap();
    let mut refusal = |[planes, rows, columns]: Place, deep, down| {
        let read = Shaped3dRef::strided(&buffer, planes, rows, columns, deep, down).err();
        assert_eq!(Shaped3d::strided(&mut buffer, planes, rows, columns, deep, down).err(), read);
        read
    };
    assert_eq!(refusal([4, 5, 5], 25, 5), None);
    assert_eq!(refusal([2, 2, 10], 70, 20), None);
    assert_eq!(refusal([1, 1, 100], usize::MAX, usize::MAX), None);
    assert_eq!(refusal([1000, 0, 1000], 0, 0), None);
    let errors = [
        (refusal([2, 2, 10], 70, 9), ShapeError::RowsOverlap { columns: 10, row_stride: 9 }),
        (refusal([2, 2, 10], 29, 20), ShapeError::PlanesOverlap { span: 30, plane_stride: 29 }),
        (
            refusal([2, 2, 10], 71, 20),
            ShapeError::TooManyPlanes { planes: 2, needed: 101, len: 100 },
        ),
        (refusal([2, 1, 1], 1 << 32, 1), ShapeError::SideTooLong { elements: 1 << 32 }),
        (refusal([1, 0, 1 << 31], 0, 0), ShapeError::SideTooLong { elements: 1 << 31 }),
    ];
    for (found, expected) in errors {
        assert_eq!(found, Some(expected));
    }
    assert!(matches!(refusal([1, 2, 10], 0, 91), Some(ShapeError::BufferTooShort { .. })));
}
