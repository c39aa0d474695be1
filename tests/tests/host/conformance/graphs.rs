use super::{add, doomed, loaded};
use crate::{Outcome, assert_refused};
use std::panic::{AssertUnwindSafe, catch_unwind};

#[test]
fn a_graph_runs_only_when_replayed_and_in_order_with_other_work() -> Outcome {
    let (gpu, module) = loaded();
    let (stream, mut input) = (gpu.create_stream()?, gpu.upload(&[1, 2])?);
    let (graph, output) = stream.capture(|| {
        let (mut scratch, mut output) = (stream.zeros(3)?, stream.zeros(3)?);
        stream.copy(&input, &mut scratch.slice_mut(..2)?)?;
        add(&module.on(&stream), 10, &mut scratch)?;
        stream.copy(&scratch, &mut output).map(|()| output)
    })?;
    drop(module);
    assert_eq!(output.download()?, [0; 3]);
    for round in 0..3 {
        input.fill(round)?;
        graph.replay()?;
        input.fill(99)?;
        gpu.default_stream().synchronize()?;
        assert_eq!(output.download()?, [round + 10, round + 10, 10]);
    }
    graph.replay()?;
    drop((input, graph));
    assert_eq!(output.download()?, [109, 109, 10]);
    Ok(())
}

#[test]
fn a_replay_reports_its_panic() -> Outcome {
    let (gpu, module) = loaded();
    let (stream, mut out) = (gpu.create_stream()?, gpu.zeros(1)?);
    let (graph, ()) = stream.capture(|| doomed(&module.on(&stream), &mut out))?;
    stream.synchronize()?;
    for _ in 0..2 {
        graph.replay()?;
        assert_refused(stream.synchronize(), &["`gather`", "index 7"]);
    }
    Ok(())
}

#[test]
fn host_memory_cannot_be_borrowed_while_a_replay_could_write_it() -> Outcome {
    let (gpu, module) = loaded();
    let mut host = gpu.pinned(1)?;
    let (graph, ()) = gpu.default_stream().capture(|| add(&module, 1, &mut host))?;
    assert_refused(host.as_slice(), &["a graph holds"]);
    graph.replay()?;
    assert_eq!(host.download()?, [1]);
    graph.replay()?;
    drop(graph);
    assert_eq!(host.as_slice()?, [2]);
    Ok(())
}

#[test]
fn a_capture_that_fails_leaves_the_stream_as_it_was() -> Outcome {
    let (gpu, module) = loaded();
    let (stream, other, mut x) = (gpu.default_stream(), gpu.create_stream()?, gpu.zeros(1)?);
    assert_refused(stream.capture(|| x.download()), &["cannot download while capturing"]);
    assert_refused(stream.capture(|| gpu.upload(&[1])), &["cannot upload"]);
    assert_refused(stream.capture(|| gpu.synchronize()), &["cannot wait"]);
    assert_refused(stream.capture(|| other.capture(|| Outcome::Ok(()))), &["another"]);
    assert_refused(other.capture(|| add(&module, 1, &mut x)), &["module.on(&stream)"]);
    let unwinds = || stream.capture(|| add(&module, 1, &mut x).map(|()| panic!("expected")));
    assert!(catch_unwind(AssertUnwindSafe(unwinds)).is_err());

    stream.capture(|| Outcome::Ok(()))?.0.replay()?;
    add(&module, 5, &mut x)?;
    assert_eq!(x.download()?, [5]);
    Ok(())
}
