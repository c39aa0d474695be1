//! Sends, receives and groups.

use super::{marked, on_ranks};
use wavesmith::{Group, Reduction};
use wavesmith_tests::assert_refused;

#[test]
fn a_ring_turns_in_one_group() {
    on_ranks(|ranks| {
        let (gpu, rank, size) = (ranks.device(), ranks.rank(), ranks.size());
        let (next, previous) = ((rank + 1) % size, (rank + size - 1) % size);
        for len in [0, 1, 1025, 600_011] {
            let (ours, mut theirs) = (gpu.upload(&marked(rank, len))?, gpu.zeros::<u32>(len)?);
            Group::new()
                .send(ranks, &ours, next)?
                .receive(ranks, &mut theirs, previous)?
                .submit()?;
            assert!(theirs.download()? == marked(previous, len), "{len}");
        }
        Ok(())
    });
}

#[test]
fn all_to_all_with_a_length_for_each_pair() {
    on_ranks(|ranks| {
        let (gpu, rank, peers) = (ranks.device(), ranks.rank(), 0..ranks.size());
        let message = |from: usize, to: usize| marked(8 * from + to, 3 * from + to);
        let sent = peers.clone().map(|peer| gpu.upload(&message(rank, peer)));
        let received = peers.map(|peer| gpu.zeros::<u32>(message(peer, rank).len()));
        let (sent, mut received) =
            (sent.collect::<Result<Vec<_>, _>>()?, received.collect::<Result<Vec<_>, _>>()?);
        let mut group = Group::new();
        for (peer, (from, to)) in sent.iter().zip(&mut received).enumerate() {
            group = group.receive(ranks, to, peer)?.send(ranks, from, peer)?;
        }
        group.submit()?;
        for (peer, found) in received.iter().enumerate() {
            assert_eq!(found.download()?, message(peer, rank));
        }
        Ok(())
    });
}

#[test]
fn messages_arrive_in_the_order_sent() {
    on_ranks(|ranks| {
        let (gpu, rank) = (ranks.device(), ranks.rank());
        let mut path = gpu.zeros::<u64>(3)?;
        if rank == 0 {
            path.copy_from_host(&[5, 6, 7])?;
        }
        // Down the line, one by one and then as a group.
        if rank > 0 {
            ranks.receive(&mut path.slice_mut(..1)?, rank - 1)?;
            let mut rest = path.slice_mut(1..)?;
            let (mut second, mut third) = rest.split_at_mut(1)?;
            Group::new()
                .receive(ranks, &mut second, rank - 1)?
                .receive(ranks, &mut third, rank - 1)?
                .submit()?;
        }
        if rank + 1 < ranks.size() {
            ranks.send(&path.slice(..1)?, rank + 1)?;
            let (second, third) = (path.slice(1..2)?, path.slice(2..)?);
            Group::new().send(ranks, &second, rank + 1)?.send(ranks, &third, rank + 1)?.submit()?;
        }
        assert_eq!(path.download()?, [5, 6, 7]);
        Ok(())
    });
}

#[test]
fn a_group_holds_collectives_too() {
    on_ranks(|ranks| {
        let (gpu, rank, last) = (ranks.device(), ranks.rank(), ranks.size() - 1);
        let (mut most, mut told) = (gpu.upload(&[rank as i32 - 3])?, gpu.upload(&[rank as f64])?);
        let group = Group::new().all_reduce_in_place(ranks, &mut most, Reduction::Max)?;
        group.broadcast(ranks, &mut told, last)?.submit()?;
        assert_eq!(
            (most.download()?, told.download()?),
            (vec![last as i32 - 3], vec![last as f64])
        );
        Group::new().submit()
    });
}

#[test]
fn a_refused_argument_leaves_the_communicator_usable() {
    on_ranks(|ranks| {
        let (gpu, size, sum) = (ranks.device(), ranks.size(), Reduction::Sum);
        let (mut one, mut many) = (gpu.upload(&[1_u32])?, gpu.zeros::<u32>(size + 1)?);
        let no_rank = format!("there is no rank {size}");
        assert_refused(ranks.all_reduce(&one, &mut many, sum), &["`all_reduce`", "slice"]);
        assert_refused(ranks.reduce(&one, &mut many, sum, ranks.rank()), &["`reduce`", "slice"]);
        assert_refused(ranks.all_gather(&one, &mut many), &["`all_gather`", "slice"]);
        assert_refused(ranks.reduce_scatter(&many, &mut one, sum), &["`reduce_scatter`", "slice"]);
        assert_refused(ranks.send(&one, size), &[&no_rank]);
        assert_refused(ranks.receive(&mut one, usize::MAX), &["there is no rank"]);
        assert_refused(ranks.broadcast(&mut one, size), &[&no_rank]);
        let beside = ranks.on(&gpu.create_stream()?);
        assert_refused(Group::new().send(ranks, &one, 0)?.send(&beside, &one, 0), &["two streams"]);
        let captured = ranks.stream().capture(|| ranks.broadcast(&mut one, 0));
        assert_refused(captured, &["while capturing a graph"]);

        ranks.all_reduce_in_place(&mut one, sum)?;
        assert_eq!(one.download()?, [size as u32]);
        Ok(())
    });
}
