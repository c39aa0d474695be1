//! The solver against the CPU and against the equation, and the programs as users start them.

use heat::{Block, Slab};
use heat_kernels::RATE;
use std::f64::consts::PI;
use std::path::Path;
use std::process::{Command, Output};
use std::{fs, io::Cursor};
use wavesmith::{Arch, Communicator, Device};

/// Its planes are a multiple of no number of ranks but 1, and 8 ranks get one or two each.
const BLOCK: Block = Block { planes: 11, rows: 6, columns: 37 };
const SIDES: [usize; 3] = [BLOCK.planes, BLOCK.rows, BLOCK.columns];
const SMALL: [&str; 6] = ["--side", "12", "--planes", "18", "--steps", "5"];

fn places() -> impl Iterator<Item = [usize; 3]> {
    let [planes, rows, columns] = SIDES;
    (0..planes * rows * columns)
        .map(move |at| [at / (rows * columns), at / columns % rows, at % columns])
}

fn index([plane, row, column]: [usize; 3]) -> usize {
    (plane * BLOCK.rows + row) * BLOCK.columns + column
}

fn solve(ranks: usize, start: &[f32], steps: u32) -> Vec<f32> {
    // The kernels are built for this architecture, whichever it is.
    let arch: Arch = wavesmith::include_kernels!("heat-kernels").archs().unwrap()[0];
    let devices = Vec::from_iter((0..ranks).map(|_| Device::simulator(arch).unwrap()));
    let slabs = Communicator::run(&devices, |ranks| {
        let mut slab = Slab::new(ranks, BLOCK, |place| start[index(place)])?;
        slab.advance(steps)?;
        assert!(ranks.device().simulation().unwrap().take_warnings().is_empty());
        slab.download()
    });
    slabs.unwrap().concat()
}

fn step_on_the_cpu(old: Vec<f32>) -> Vec<f32> {
    let cell = |place: [usize; 3]| {
        let beside = |(axis, offset): (usize, isize)| {
            let mut place = place;
            place[axis] = place[axis].wrapping_add_signed(offset);
            if place[axis] < SIDES[axis] { old[index(place)] } else { 0.0 }
        };
        let all: f32 = [(2, -1), (2, 1), (1, -1), (1, 1), (0, -1), (0, 1)].map(beside).iter().sum();
        old[index(place)] + RATE * (all - 6.0 * old[index(place)])
    };
    places().map(cell).collect()
}

#[test]
fn any_number_of_ranks_gives_the_bits_of_the_cpu() {
    let mut rng = fastrand::Rng::with_seed(1);
    let start = Vec::from_iter(places().map(|_| rng.f32()));
    let expected = (0..7).fold(start.clone(), |cells, _| step_on_the_cpu(cells));
    for ranks in [1, 2, 3, 4, 8] {
        assert!(solve(ranks, &start, 7) == expected, "{ranks} ranks");
    }
}

#[test]
fn a_sine_keeps_its_shape_and_fades_at_the_rate_of_its_eigenvalue() {
    let angles = SIDES.map(|side| PI / (side + 1) as f64);
    let sine =
        |place: [usize; 3]| (0..3).map(move |axis| ((place[axis] + 1) as f64 * angles[axis]).sin());
    let start = Vec::from_iter(places().map(|place| sine(place).product::<f64>() as f32));
    let loss: f64 = angles.iter().map(|angle| 2.0 - 2.0 * angle.cos()).sum();
    let factor = (1.0 - f64::from(RATE) * loss).powi(10);
    for (found, start) in solve(4, &start, 10).into_iter().zip(start) {
        assert!(
            (f64::from(found) - factor * f64::from(start)).abs() < 1e-5,
            "{found} from {start}"
        );
    }
}

fn run(folder: &Path, command: &mut Command) -> Output {
    command.current_dir(folder).env("WAVESMITH_DEVICE", "sim").output().unwrap()
}

/// What a program prints and draws.
fn answer(command: &mut Command) -> (String, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let Output { status, stdout, stderr } = run(folder.path(), command.args(SMALL));
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    (String::from_utf8(stdout).unwrap(), fs::read(folder.path().join("heat.png")).unwrap())
}

fn assert_fails(command: &mut Command, cause: &str) {
    let output = run(tempfile::tempdir().unwrap().path(), command);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && message.contains(cause), "{message}");
}

fn threads(ranks: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_heat"));
    command.args(["--ranks", ranks]);
    command
}

#[test]
fn two_and_four_ranks_print_and_draw_what_one_does() {
    let alone = answer(&mut threads("1"));
    assert_eq!(answer(&mut threads("2")), alone);
    assert_eq!(answer(&mut threads("4")), alone);
    assert_eq!(answer(threads("4").arg("--no-overlap")), alone);

    let mut reader = png::Decoder::new(Cursor::new(alone.1)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    assert_eq!(frame.width * 18, frame.height * 12);
    let red_at = |down: f32, across: f32| {
        let [row, column] = [down * frame.height as f32, across * frame.width as f32];
        pixels[3 * (row as usize * frame.width as usize + column as usize)]
    };
    assert!(red_at(0.25, 0.3) == 255 && red_at(0.99, 0.99) < 10, "a ball is hot, a corner cold");
}

#[test]
fn what_cannot_be_done_is_explained() {
    assert_fails(threads("4").args(["--planes", "3"]), "raise --planes");
    assert_fails(threads("2").args(["--picture", "no/such.png"]), "does not exist");
    assert_fails(threads("2").args(["--side", "32768", "--planes", "32768"]), "cannot allocate");
}

/// Simulated ranks cannot be processes, so this is as far as MPI goes with no GPU.
#[test]
fn under_mpirun_one_process_gives_the_answer_and_two_are_told_to_use_threads() {
    use wavesmith_tests::tools;
    let built = option_env!("CARGO_BIN_EXE_heat-mpi").filter(|_| cfg!(feature = "mpi"));
    let built = built.or_else(|| tools::skip("the `mpi` feature", "run `.ci/install`"));
    let Some((program, launcher)) = built.and_then(|it| Some((it, tools::program("mpirun")?)))
    else {
        return;
    };
    let mpirun = |processes| {
        let mut command = Command::new(&launcher);
        command.args(["--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader"]);
        command.args(["--mca", "plm", "isolated", "--mca", "oob_tcp_if_include", "lo"]);
        command.args(["-n", processes, program]);
        command
    };
    assert_eq!(answer(&mut mpirun("1")), answer(&mut threads("1")));
    assert_fails(&mut mpirun("2"), "simulated ranks must be in one process");
}
