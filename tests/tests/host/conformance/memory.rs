use super::{add, device, loaded};
use crate::{Outcome, assert_refused};
use std::fmt::Debug;
use wavesmith::{Device, Element, Error};

#[test]
fn elements_come_back_as_they_went() -> Outcome {
    let gpu = device();
    for len in [0, 1, 3, 4097] {
        let bytes: Vec<u8> = (0..len).map(|i| (i * 7) as u8).collect();
        assert_eq!(gpu.upload(&bytes)?.download()?, bytes);
        assert_eq!(gpu.default_stream().upload(&bytes)?.download()?, bytes);
        assert_eq!(gpu.zeros::<f64>(len)?.download()?, vec![0.0; len]);
        assert_eq!(gpu.default_stream().zeros::<u16>(len)?.download()?, vec![0; len]);
    }
    assert_eq!(gpu.upload(&[true, false])?.download()?, [true, false]);
    assert_eq!(gpu.zeros::<()>(9)?.download()?.len(), 9);
    Ok(())
}

fn check_fill<T: Element + PartialEq + Debug>(gpu: &Device, value: T) -> Outcome {
    for len in [1, 2, 37] {
        let mut buffer = gpu.zeros::<T>(len + 2)?;
        buffer.slice_mut(1..=len)?.fill(value)?;
        let mut expected = vec![T::zeroed(); len + 2];
        expected[1..=len].fill(value);
        assert_eq!(buffer.download()?, expected);
    }
    Ok(())
}

#[test]
fn fill_takes_any_element_and_stays_inside_its_slice() -> Outcome {
    let gpu = device();
    check_fill(&gpu, true)?;
    check_fill(&gpu, 0x0102_u16)?;
    check_fill(&gpu, -1_i64)?;
    check_fill(&gpu, 1.5_f32)?;
    check_fill(&gpu, 0.1_f64)?;
    check_fill(&gpu, [7_u32; 3])?;
    check_fill(&gpu, [1_u8, 2, 3])?;
    check_fill(&gpu, [1_u16, 2, 3])?;
    // Four-byte patterns at an odd address.
    let mut bytes = gpu.zeros::<u8>(10)?;
    bytes.slice_mut(1..9)?.cast_mut()?.fill([1_u8, 2, 3, 4])?;
    assert_eq!(bytes.download()?, [0, 1, 2, 3, 4, 1, 2, 3, 4, 0]);
    Ok(())
}

#[test]
fn slices_copy_and_launch() -> Outcome {
    let (gpu, module) = loaded();
    let mut numbers = gpu.upload(&[0, 1, 2, 3, 4, 5])?;
    let (low, mut high) = numbers.split_at_mut(3)?;
    high.slice_mut(1..)?.copy_from(&low.slice(..2)?)?;
    add(&module, 10, &mut high)?;
    numbers.slice_mut(..1)?.copy_from_host(&[9])?;
    assert_eq!(numbers.download()?, [9, 1, 2, 13, 10, 11]);
    assert_eq!(numbers.slice(6..)?.download()?, [0_u32; 0]);
    let mut two = [0; 2];
    numbers.slice(2..5)?.slice(1..)?.copy_to_host(&mut two)?;
    assert_eq!(two, [13, 10]);
    Ok(())
}

#[test]
fn casts_need_whole_aligned_elements() -> Outcome {
    let bytes = device().upload(&[1_u8, 0, 0, 0, 2, 0, 0, 0, 3])?;
    assert_eq!(bytes.slice(..8)?.cast::<u32>()?.download()?, [1, 2]);
    assert_eq!(bytes.slice(1..1)?.cast::<u64>()?.len(), 0);
    assert_refused(bytes.cast::<u32>(), &["9 bytes", "u32"]);
    assert_refused(bytes.slice(1..)?.cast::<u32>(), &["4-byte alignment"]);
    let bytes = bytes.into_cast::<u16>().unwrap_err();
    assert_eq!(bytes.into_cast::<[u8; 3]>().unwrap().download()?[2], [0, 0, 3]);
    Ok(())
}

#[test]
fn bad_sizes_are_errors_that_change_nothing() -> Outcome {
    let gpu = device();
    let mut three = gpu.upload(&[1, 2, 3])?;
    assert_refused(three.slice(2..4), &["2..4", "of 3"]);
    assert_refused(three.slice(..=usize::MAX), &["of 3"]);
    assert_refused(three.split_at_mut(4), &["of 3"]);
    assert_refused(three.copy_from_host(&[0; 4]), &["4 elements", "of 3"]);
    assert_refused(three.copy_from(&gpu.zeros(2)?), &["2 elements", "of 3"]);
    assert_refused(three.copy_to_host(&mut [0; 2]), &["2 elements", "of 3"]);
    assert_refused(gpu.zeros::<u64>(usize::MAX / 4), &["2^63"]);
    assert_eq!(three.download()?, [1, 2, 3]);
    Ok(())
}

#[test]
fn running_out_of_memory_is_recoverable() -> Outcome {
    let gpu = device();
    let too_many = 64 * gpu.properties().memory_bytes;
    for result in [gpu.zeros::<u8>(too_many as _), gpu.default_stream().zeros(too_many as _)] {
        assert!(matches!(result, Err(Error::OutOfMemory { bytes, .. }) if bytes == too_many));
    }
    assert_eq!(gpu.upload(&[1])?.download()?, [1]);
    Ok(())
}

#[test]
fn host_memory_waits_for_the_work_that_uses_it() -> Outcome {
    let (gpu, module) = loaded();
    let stream = gpu.create_stream()?;
    for mut host in [gpu.pinned::<u32>(3)?, gpu.managed(3)?] {
        assert_eq!(host.as_slice()?, [0; 3]);
        host.as_mut_slice()?.copy_from_slice(&[1, 2, 3]);
        let mut copy = gpu.zeros(3)?;
        stream.copy(&host, &mut copy)?;
        host.as_mut_slice()?[0] = 50;
        add(&module.on(&stream), 1, &mut host)?;
        assert_eq!(host.as_slice()?, [51, 3, 4]);
        assert_eq!(copy.download()?, [1, 2, 3]);
    }
    assert_eq!(gpu.pinned::<u32>(0)?.as_slice()?, [0_u32; 0]);
    assert_eq!(gpu.managed::<u32>(0)?.as_mut_slice()?, [0_u32; 0]);
    Ok(())
}

#[test]
fn forgetting_a_borrow_does_not_skip_its_wait() -> Outcome {
    let gpu = device();
    let (stream, source, mut host) = (gpu.create_stream()?, gpu.upload(&[5, 6])?, gpu.pinned(2)?);
    let mut borrowed = host.slice_mut(..)?;
    stream.copy(&source, &mut borrowed)?;
    std::mem::forget((borrowed, stream));
    drop(source);
    assert_eq!(host.as_slice()?, [5, 6]);
    Ok(())
}
