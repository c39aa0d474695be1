use super::{add, device, loaded};
use crate::Outcome;
use std::{thread, time::Duration};
use wavesmith::{Buffer, Device, Event, Graph, HostBuffer, Module, SliceMut, Stream};

#[test]
fn a_read_follows_a_write_on_another_stream() -> Outcome {
    let (gpu, module) = loaded();
    let (writer, reader) = (gpu.create_stream()?, gpu.create_stream()?);
    let (mut x, mut y) = (gpu.upload(&[1])?, reader.zeros(1)?);
    add(&module.on(&writer), 1, &mut x)?;
    reader.copy(&x, &mut y)?;
    assert_eq!(y.download()?, [2]);
    Ok(())
}

#[test]
fn a_write_follows_reads_and_writes_on_other_streams() -> Outcome {
    let gpu = device();
    let (early, late) = (gpu.create_stream()?, gpu.create_stream()?);
    let (mut x, mut y) = (gpu.upload(&[1])?, gpu.upload(&[0])?);
    early.copy(&x, &mut y)?;
    late.fill(&mut x, 2)?;
    late.synchronize()?;
    assert_eq!(y.download()?, [1]);
    early.fill(&mut x, 3)?;
    late.copy_from_host(&[4], &mut x)?;
    early.synchronize()?;
    assert_eq!(x.download()?, [4]);
    Ok(())
}

/// A buffer keeps only so many ranges apart, and then merges them.
#[test]
fn many_small_writes_are_all_waited_for() -> Outcome {
    let gpu = device();
    let (writer, mut sink) = (gpu.create_stream()?, gpu.zeros(1)?);
    for ascending in [true, false] {
        let mut x = gpu.upload(&[0; 100])?;
        let at = |step: usize| if ascending { step..=step } else { 99 - step..=99 - step };
        (0..50).try_for_each(|step| writer.copy(&x.slice(at(step))?, &mut sink))?;
        (50..100).try_for_each(|step| writer.fill(&mut x.slice_mut(at(step))?, 1))?;
        assert_eq!(x.slice(at(99))?.download()?, [1]);
    }
    Ok(())
}

#[test]
fn memory_and_modules_can_be_dropped_under_queued_work() -> Outcome {
    let (gpu, module) = loaded();
    let (home, user) = (gpu.create_stream()?, gpu.create_stream()?);
    let mut out = gpu.upload(&[0])?;
    let mut pooled = home.zeros(1)?;
    add(&module.on(&user), 8, &mut pooled)?;
    user.copy(&pooled, &mut out)?;
    drop(pooled);
    home.synchronize()?;
    add(&module.on(&user), 1, &mut out)?;
    drop(module);
    assert_eq!(out.download()?, [9]);
    Ok(())
}

#[test]
fn pooled_memory_is_not_used_before_its_stream_has_allocated_it() -> Outcome {
    let gpu = device();
    let (home, other) = (gpu.create_stream()?, gpu.create_stream()?);
    // SAFETY: it is written before it is read.
    let mut x = unsafe { home.uninit(2)? };
    other.copy_from_host(&[1, 2], &mut x)?;
    assert_eq!(x.download()?, [1, 2]);
    Ok(())
}

#[test]
fn events_order_and_time() -> Outcome {
    let (gpu, module) = loaded();
    let (first, second) = (gpu.create_stream()?, gpu.create_stream()?);
    let mut x = gpu.upload(&[0])?;
    let start = first.record_event()?;
    // SAFETY: the buffer outlives the kernel, and the event orders the download after it.
    unsafe {
        host_kernels::poke(&module.on(&first), wavesmith::Grid::covering(1), x.as_mut_ptr())?
    };
    let end = first.record_event()?;
    second.wait(&end)?;
    let mut seen = [0];
    second.copy_to_host(&x, &mut seen)?;
    assert_eq!(seen, [1]);
    assert!(end.is_complete()?);
    assert!(end.elapsed_since(&start)? > Duration::ZERO);
    assert_eq!(start.elapsed_since(&end)?, Duration::ZERO);
    Ok(())
}

/// Random work on slices of a few buffers over a few streams gives what doing it in order would.
#[test]
fn any_mix_of_streams_acts_in_program_order() -> Outcome {
    const LEN: usize = 48;
    let (gpu, module) = loaded();
    for seed in 0..if wavesmith_tests::full() { 40 } else { 4 } {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut streams = [gpu.default_stream(), gpu.create_stream()?, gpu.create_stream()?];
        let mut buffers = [gpu.zeros::<u32>(LEN)?, streams[1].zeros(LEN)?, streams[2].zeros(LEN)?];
        let (mut expected, mut event) = ([[0; LEN]; 3], streams[0].record_event()?);
        for step in 1..400 {
            let (to, stream) = (random.usize(..3), streams[random.usize(..3)].clone());
            let (from, len) = ((to + random.usize(1..3)) % 3, random.usize(..12));
            let [range, source] =
                [(); 2].map(|()| random.usize(..=LEN - len)).map(|at| at..at + len);
            let [target, other] = buffers.get_disjoint_mut([to, from]).unwrap();
            let [model, other_model] = expected.get_disjoint_mut([to, from]).unwrap();
            let (mut part, model) = (target.slice_mut(range.clone())?, &mut model[range]);
            match random.usize(..100) {
                0..25 => stream.fill(&mut part, step).map(|()| model.fill(step))?,
                25..45 => {
                    add(&module.on(&stream), step, &mut part)?;
                    model.iter_mut().for_each(|value| *value += step);
                }
                45..88 => {
                    stream.copy(&other.slice(source.clone())?, &mut part)?;
                    model.copy_from_slice(&other_model[source]);
                }
                88..92 => event = stream.record_event()?,
                92..95 => stream.wait(&event)?,
                95 => event.synchronize()?,
                96 => streams[random.usize(1..3)] = gpu.create_stream()?,
                97 => {
                    let mut moved = stream.zeros(LEN)?;
                    moved.copy_from(target)?;
                    *target = moved;
                }
                _ => assert_eq!(part.download()?, model, "seed {seed}, step {step}"),
            }
        }
        for (buffer, expected) in buffers.iter().zip(expected) {
            assert_eq!(buffer.download()?, expected, "seed {seed}");
        }
    }
    Ok(())
}

/// Half share the default stream, and all write parts of one buffer.
#[test]
fn eight_threads_make_ten_thousand_launches() -> Outcome {
    let each = if wavesmith_tests::full() { 10_000 } else { 10_000 / 8 };
    let (gpu, module) = loaded();
    let mut counts = gpu.zeros(8)?;
    let work = |index: usize, mut count: SliceMut<'_, u32>| {
        let stream = if index < 4 { gpu.default_stream() } else { gpu.create_stream()? };
        let module = module.on(&stream);
        for launch in 1..=each {
            add(&module, 1, &mut count)?;
            if launch % 500 == 0 {
                assert_eq!(count.download()?, [launch]);
            }
        }
        Outcome::Ok(())
    };
    let (mut low, mut high) = counts.split_at_mut(4)?;
    let mut pairs: Vec<_> = [low.split_at_mut(2)?, high.split_at_mut(2)?]
        .into_iter()
        .flat_map(<[_; 2]>::from)
        .collect();
    let singles = pairs.iter_mut().flat_map(|pair| <[_; 2]>::from(pair.split_at_mut(1).unwrap()));
    thread::scope(|scope| {
        for (index, count) in singles.enumerate() {
            scope.spawn(move || work(index, count).unwrap());
        }
    });
    assert_eq!(counts.download()?, [each; 8]);
    Ok(())
}

const _: () = {
    const fn is_send_and_sync<T: Send + Sync>() {}
    is_send_and_sync::<(Device, Stream, Event, Graph, Module, wavesmith::Error)>();
    is_send_and_sync::<(Buffer<f32>, HostBuffer<f32>, SliceMut<'_, f32>)>();
};
