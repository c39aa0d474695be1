//! The path of real GPUs, through stand-ins for HIP and RCCL. The numbers expected are `rccl.h`'s.

use std::time::Duration;
use std::{env, ffi::OsString, fs};
use wavesmith::{
    Backend, Communicator, CommunicatorId, Device, Group, Rccl, Reducible, Reduction, Result,
};
use wavesmith_device::number::{bf16, f16};
use wavesmith_tests::assert_refused;
use wavesmith_tests::children::{is_child, run_child};
use wavesmith_tests::stand_in::{self, Release, StandIn};

const LOG: &str = "RCCL_STAND_IN_LOG";
const GPUS: &[&str] = &["gfx942", "gfx942"];
const BRIEF: Duration = Duration::from_millis(300);

/// Runs the calling test on a machine, and gives what it printed.
fn run_on(machine: &StandIn, variables: &[(&'static str, OsString)]) -> String {
    let ours =
        [(LOG, machine.folder().join("log").into()), ("WAVESMITH_RCCL_LIBRARY", OsString::new())];
    run_child(machine.env().into_iter().chain(ours).chain(variables.iter().cloned()))
}

/// Runs `test` on two GPUs whose RCCL has this fault, and checks that it releases all it took.
fn with_fault(fault: &str, test: impl FnOnce(&[Device]) -> Result<()>) {
    if is_child() {
        test(&[0, 1].map(|rank| Device::for_rank(rank).unwrap())).unwrap();
        return assert_eq!(stand_in::live_objects(), 0);
    }
    let machine = StandIn::new(Release::HIP_7, GPUS);
    machine.add_rccl(22_203);
    run_on(&machine, &[("RCCL_STAND_IN_FAULT", fault.into())]);
}

/// What RCCL was asked since the last time.
fn calls() -> Vec<String> {
    let file = env::var_os(LOG).unwrap();
    let log = fs::read_to_string(&file).unwrap_or_default();
    fs::write(file, "").unwrap();
    log.lines().map(String::from).collect()
}

/// Rank 1 of 4, on the second GPU, whose peers are elsewhere.
fn join(gpus: &[Device], timeout: Duration) -> Result<Communicator> {
    Communicator::join_within(&gpus[1], 1, 4, CommunicatorId::new(&gpus[1])?, timeout)
}

#[test]
fn each_call_reaches_the_library_with_its_arguments_on_its_device() {
    with_fault("", |gpus| {
        let stream = gpus[1].create_stream()?;
        let ranks = join(gpus, Duration::MAX)?.on(&stream);
        assert_eq!(calls(), ["rank 1 on 1: init of 4 by iz"]);
        let (mut x, mut y, mut all) =
            (stream.zeros::<f32>(3)?, stream.zeros(3)?, stream.zeros(12)?);
        ranks.all_reduce(&x, &mut y, Reduction::Sum)?;
        ranks.all_reduce_in_place(&mut x, Reduction::Product)?;
        ranks.reduce(&x, &mut y, Reduction::Max, 1)?;
        ranks.reduce(&x, &mut y, Reduction::Min, 2)?;
        ranks.reduce_scatter(&all, &mut x, Reduction::Average)?;
        ranks.broadcast(&mut x, 3)?;
        ranks.all_gather(&x, &mut all)?;
        Group::new().send(&ranks, &x, 2)?.receive(&ranks, &mut y, 0)?.submit()?;
        ranks.send(&x.slice(..0)?, 0)?;
        let [x, y, all] = [&x, &y, &all].map(|buffer| format!("{:p}", buffer.as_ptr()));
        let expected = [
            format!("all_reduce {x} {y} 3 type 7 op 0"),
            format!("all_reduce {x} {x} 3 type 7 op 1"),
            format!("reduce {x} {y} 3 type 7 op 2 root 1"),
            format!("reduce {x} (nil) 3 type 7 op 3 root 2"),
            format!("reduce_scatter {all} {x} 3 type 7 op 4"),
            format!("broadcast {x} {x} 12 type 1 root 3"),
            format!("all_gather {x} {all} 12 type 1"),
            format!("send {x} 12 type 1 peer 2"),
            format!("receive {y} 12 type 1 peer 0"),
        ];
        assert_eq!(
            calls(),
            expected.map(|it| format!("rank 1 on 1: {it} on {:p}", stream.as_raw().unwrap()))
        );

        fn number_of<T: Reducible>(ranks: &Communicator) -> String {
            ranks
                .all_reduce_in_place(&mut ranks.stream().zeros::<T>(1).unwrap(), Reduction::Sum)
                .unwrap();
            calls()[0].split(" type ").nth(1).unwrap()[..1].into()
        }
        let integers = [
            number_of::<i8>,
            number_of::<u8>,
            number_of::<i32>,
            number_of::<u32>,
            number_of::<i64>,
        ];
        let others = [
            number_of::<u64>,
            number_of::<f16>,
            number_of::<f32>,
            number_of::<f64>,
            number_of::<bf16>,
        ];
        assert_eq!(
            String::from_iter(integers.iter().chain(&others).map(|it| it(&ranks))),
            "0123456789"
        );
        drop(ranks);
        assert_eq!(calls(), ["rank 1 on 1: destroy"]);
        Ok(())
    });
}

/// The stand-in for HIP holds work back, so a missing wait gives a wrong answer.
#[test]
fn a_call_is_ordered_with_other_streams() {
    with_fault("", |gpus| {
        let ranks = join(gpus, Duration::MAX)?.on(&gpus[1].create_stream()?);
        let (mut from, mut to) = (gpus[1].upload(&[0_u32; 4])?, gpus[1].upload(&[0; 4])?);
        from.fill(5)?;
        ranks.all_reduce(&from, &mut to, Reduction::Sum)?;
        let mut seen = [0; 4];
        ranks.stream().copy_to_host(&to, &mut seen)?;
        assert_eq!(seen, [5; 4]);
        from.fill(7)?;
        ranks.all_reduce(&from, &mut to, Reduction::Sum)?;
        from.fill(9)?;
        assert_eq!((from.download()?, to.download()?), (vec![9; 4], vec![7; 4]));
        Ok(())
    });
}

#[test]
fn ranks_of_one_process_start_together_and_cannot_overrun_each_other() {
    with_fault("", |gpus| {
        let all = Communicator::of_devices(gpus)?;
        assert_eq!(calls(), ["rank 0 on 0: init of 2 by iz", "rank 1 on 1: init of 2 by iz"]);
        assert_eq!(all[0].timeout(), Duration::from_secs(600));
        let (mut long, mut short) = (gpus[0].zeros::<u8>(9)?, gpus[1].zeros::<u8>(8)?);
        let both = Group::new().broadcast(&all[1], &mut short, 0)?;
        both.broadcast(&all[0], &mut long.slice_mut(1..)?, 0)?.submit()?;
        let on_own_device = |(rank, call): (_, &String)| {
            call.starts_with(&format!("rank {rank} on {rank}: broadcast"))
        };
        assert_eq!(calls().iter().enumerate().filter(|&it| on_own_device(it)).count(), 2);
        gpus.iter().try_for_each(Device::synchronize)?;

        all[0].send(&long, 1)?;
        assert_refused(all[1].receive(&mut short, 0), &["on the length", "rank 0", "rank 1"]);
        drop(all);
        let calls = calls().join("\n");
        assert!(!calls.contains("receive") && calls.matches("abort").count() == 2, "{calls}");
        Ok(())
    });
}

#[test]
fn a_join_that_never_ends_is_aborted() {
    with_fault("join", |gpus| {
        assert_refused(join(gpus, BRIEF), &["rank 1 of 4 gave up on joining after 300ms"]);
        assert!(calls()[1].ends_with("abort"));
        Ok(())
    });
}

#[test]
fn a_call_that_blocks_is_aborted_and_nothing_is_freed_under_it() {
    with_fault("call", |gpus| {
        let (ranks, x) = (join(gpus, Duration::MAX)?, gpus[1].zeros::<u8>(1)?);
        ranks.set_timeout(BRIEF);
        (0..2).for_each(|_| {
            assert_refused(ranks.send(&x, 0), &["gave up on `send` of 1 `u8` to rank 0"])
        });
        Ok(())
    });
}

#[test]
fn a_kernel_that_never_ends_fails_the_wait_for_its_buffer() {
    with_fault("kernel", |gpus| {
        let ranks = join(gpus, Duration::MAX)?.on(&gpus[1].create_stream()?);
        let mut x = gpus[1].zeros::<u8>(1)?;
        ranks.receive(&mut x, 0)?;
        ranks.set_timeout(BRIEF);
        assert_refused(x.download(), &["gave up on `receive`", "WAVESMITH_COMMUNICATOR_TIMEOUT"]);
        x.download().map(drop)
    });
}

#[test]
fn no_more_than_64_calls_pile_up_behind_one_that_never_ends() {
    with_fault("kernel", |gpus| {
        let (ranks, x) = (join(gpus, Duration::from_secs(3))?, gpus[1].zeros::<u8>(1)?);
        assert!((0..1000).take_while(|_| ranks.send(&x, 0).is_ok()).count() <= 64);
        assert_refused(gpus[1].synchronize(), &["gave up on `send`"]);
        Ok(())
    });
}

#[test]
fn a_drop_with_a_kernel_that_never_ends_returns() {
    with_fault("kernel", |gpus| {
        let (ranks, mut x) = (join(gpus, Duration::MAX)?, gpus[1].zeros::<u8>(1)?);
        ranks.receive(&mut x, 0)?;
        ranks.set_timeout(BRIEF);
        drop(ranks);
        assert_refused(x.download(), &["gave up on `receive`"]);
        Ok(())
    });
}

#[test]
fn a_broken_connection_is_reported_without_the_timeout() {
    with_fault("network", |gpus| {
        let (ranks, mut x) = (join(gpus, Duration::MAX)?, gpus[1].zeros::<u8>(1)?);
        let result = ranks.receive(&mut x, 0).and_then(|()| x.download());
        assert_refused(
            result,
            &["rank 1 failed in `receive`", "remote error (the stand-in says so)"],
        );
        Ok(())
    });
}

#[test]
fn a_refusal_by_the_library_ends_the_communicator() {
    with_fault("refusal", |gpus| {
        let (ranks, x) = (join(gpus, Duration::MAX)?, gpus[1].zeros::<u8>(1)?);
        (0..2).for_each(|_| assert_refused(ranks.send(&x, 0), &["RCCL", "ncclSend", "NCCL_DEBUG"]));
        drop(ranks);
        assert_eq!(calls().len(), 3);
        Ok(())
    });
}

#[test]
fn gpus_and_simulators_do_not_mix() {
    with_fault("", |gpus| {
        let simulator = crate::simulators(1).remove(0);
        let id = CommunicatorId::new(&simulator)?;
        assert_refused(Communicator::join(&gpus[0], 0, 2, id), &["made for a simulator"]);
        assert_refused(Communicator::of_devices(&[gpus[0].clone(), simulator]), &["one back end"]);
        let wrapped = [gpus[0].clone(), Device::for_rank(2)?];
        assert_refused(Communicator::of_devices(&wrapped), &["ranks 0 and 1 are both on"]);
        Ok(())
    });
}

#[test]
fn an_unusable_library_is_explained_and_one_gpu_needs_none() {
    if is_child() {
        let gpus = Device::all().unwrap();
        let alone = Communicator::of_devices(&gpus[..1]).unwrap().remove(0);
        let (from, mut to) = (gpus[0].upload(&[3, 4]).unwrap(), gpus[0].zeros(2).unwrap());
        alone.all_reduce(&from, &mut to, Reduction::Average).unwrap();
        assert_eq!(to.download().unwrap(), [3, 4]);
        let started = Communicator::of_devices(&gpus).and_then(|_| Rccl::load(Backend::Hip));
        return eprintln!("{started:?}");
    }
    let (machine, other) =
        (StandIn::new(Release::HIP_7, GPUS), StandIn::new(Release::HIP_5_7, GPUS));
    let says = |variables: &[_], parts: &[&str]| {
        let said = run_on(&machine, variables);
        assert!(parts.iter().all(|part| said.contains(part)), "{said}");
    };
    let only = |library: std::path::PathBuf| [("WAVESMITH_RCCL_LIBRARY", library.into())];
    says(
        &only("absent.so".into()),
        &["cannot load RCCL", "ROCm 6.4", "WAVESMITH_RCCL_LIBRARY", "absent.so"],
    );
    says(&only(machine.add_rccl(22_105)), &["it is RCCL 2.21, which is too old"]);
    says(&only(other.add_rccl(22_707)), &["it uses another HIP"]);
    let beside_hip = machine.add_rccl(22_707);
    says(&[], &["Ok(Rccl(", beside_hip.to_str().unwrap(), "[2, 27, 7]"]);
    says(&[("NCCL_COMM_BLOCKING", "0".into())], &["NCCL_COMM_BLOCKING", "unset it"]);
}
