//! One rank's planes of the block, and the steps in time.

use anyhow::{Result, ensure};
use heat_kernels::diffuse;
use std::{mem, ops::Range};
use wavesmith::{Buffer, Communicator, Grid, Group, Kernels, Module};
use wavesmith_device::view::{Shaped3d, Shaped3dRef};

static KERNELS: Kernels = wavesmith::include_kernels!("heat-kernels");

/// The size of the whole block, in cells.
#[derive(Clone, Copy)]
pub struct Block {
    /// Along z.
    pub planes: usize,
    /// Along y.
    pub rows: usize,
    /// Along x.
    pub columns: usize,
}

/// A rank's planes, between two halo planes: copies of its neighbours' nearest, or a wall's zeros.
pub struct Slab {
    /// On a stream of its own.
    ranks: Communicator,
    module: Module,
    block: Block,
    planes: Range<usize>,
    old: Buffer<f32>,
    new: Buffer<f32>,
}

impl Slab {
    /// This rank's share of a block, whose cell at a plane, row and column starts at `temperature`.
    pub fn new(
        ranks: &Communicator,
        block: Block,
        temperature: impl Fn([usize; 3]) -> f32,
    ) -> Result<Self> {
        let (gpu, size, area) = (ranks.device(), ranks.size(), block.rows * block.columns);
        ensure!(size <= block.planes, "{size} ranks need as many planes; raise --planes");
        let [start, end] = [0, 1].map(|next| block.planes * (ranks.rank() + next) / size);
        let len = (end - start + 2) * area;
        let (mut old, new) = (gpu.zeros(len)?, gpu.zeros(len)?);
        for (at, plane) in (area..).step_by(area).zip(start..end) {
            let cell = |at| temperature([plane, at / block.columns, at % block.columns]);
            old.slice_mut(at..at + area)?.copy_from_host(&Vec::from_iter((0..area).map(cell)))?;
        }
        let (ranks, module) = (ranks.on(&gpu.create_stream()?), gpu.load(&KERNELS)?);
        Ok(Self { ranks, module, block, planes: start..end, old, new })
    }

    /// Has the exchange take turns with the kernels from now on.
    pub fn stop_overlapping(&mut self) {
        self.ranks = self.ranks.on(self.module.stream());
    }

    /// Its planes' numbers in the block.
    pub fn planes(&self) -> Range<usize> {
        self.planes.clone()
    }

    /// Its cells, without the halos.
    pub fn download(&self) -> Result<Vec<f32>> {
        Ok(self.old.slice(self.cells(1..self.planes.len() + 1))?.download()?)
    }

    /// Takes steps in time, and waits for them.
    ///
    /// The streams need no events. The inner planes use nothing that the exchange writes, so they
    /// run beside it. The outer two read the halos, and so wait for it.
    pub fn advance(&mut self, steps: u32) -> Result<()> {
        let last = self.planes.len();
        for _ in 0..steps {
            self.exchange_halos()?;
            self.update(2..last)?;
            self.update(1..2)?;
            self.update(last.max(2)..last + 1)?;
            mem::swap(&mut self.old, &mut self.new);
        }
        Ok(self.module.stream().synchronize()?)
    }

    fn cells(&self, planes: Range<usize>) -> Range<usize> {
        let area = self.block.rows * self.block.columns;
        planes.start * area..planes.end * area
    }

    fn exchange_halos(&mut self) -> Result<()> {
        let (ranks, rank, area) = (&self.ranks, self.ranks.rank(), self.cells(0..1).end);
        let (mut below, mut rest) = self.old.split_at_mut(area)?;
        let (own, mut above) = rest.split_at_mut(self.planes.len() * area)?;
        let (lowest, highest) = (own.slice(..area)?, own.slice(own.len() - area..)?);
        let mut group = Group::new();
        if rank > 0 {
            group = group.send(ranks, &lowest, rank - 1)?.receive(ranks, &mut below, rank - 1)?;
        }
        if rank + 1 < ranks.size() {
            group = group.send(ranks, &highest, rank + 1)?.receive(ranks, &mut above, rank + 1)?;
        }
        Ok(group.submit()?)
    }

    /// Computes some of the planes of `new`.
    fn update(&mut self, planes: Range<usize>) -> Result<()> {
        if planes.is_empty() {
            return Ok(());
        }
        let (Block { rows, columns, .. }, count) = (self.block, planes.len());
        let old = self.old.slice(self.cells(planes.start - 1..planes.end + 1))?;
        let mut new = self.new.slice_mut(self.cells(planes))?;
        let old = Shaped3dRef::new(&old, count + 2, rows, columns)?;
        let new = Shaped3d::new(&mut new, count, rows, columns)?;
        Ok(diffuse(&self.module, Grid::covering((columns, rows, count)), old, new)?)
    }
}
