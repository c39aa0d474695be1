//! The program, on files that the tests write.

use npyz::{AutoSerialize, NpyFile, Order, WriteOptions, WriterBuilder};
use std::fs::File;
use std::path::Path;
use std::process::{Command, Output};

fn save<T: AutoSerialize>(path: &Path, shape: &[u64], order: Order, values: Vec<T>) {
    let options = WriteOptions::new().default_dtype().shape(shape).order(order);
    let mut writer = options.writer(File::create(path).unwrap()).begin_nd().unwrap();
    writer.extend(values).unwrap();
    writer.finish().unwrap();
}

fn kmeans_command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kmeans"));
    command.current_dir(folder).arg("points.npy");
    command
}

fn kmeans(folder: &Path, arguments: &[&str]) -> Output {
    kmeans_command(folder).args(arguments).output().unwrap()
}

#[test]
fn three_blobs_far_from_the_origin_are_found() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let blobs = [[9000.0, -40.0], [9030.0, 0.0], [8980.0, 25.0]];
    let truth = Vec::from_iter((0..1500).map(|_| rng.usize(..3)));
    let mut column = |axis| Vec::from_iter(truth.iter().map(|&blob| blobs[blob][axis] + rng.f64()));
    let columns = [column(0), column(1)];
    save(&folder.path().join("points.npy"), &[1500, 2], Order::Fortran, columns.concat());

    let output = kmeans(folder.path(), &["-k", "3", "--labels", "labels.npy"]);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let labels = NpyFile::new(File::open(folder.path().join("labels.npy")).unwrap()).unwrap();
    let (labels, text) =
        (labels.into_vec::<u64>().unwrap(), String::from_utf8(output.stdout).unwrap());
    assert_eq!(text.lines().count(), 3);
    for (label, line) in (0..).zip(text.lines()) {
        let members = Vec::from_iter((0..1500).filter(|&point| labels[point] == label));
        let blob = truth[members[0]];
        assert!((0..1500).filter(|&point| truth[point] == blob).eq(members.iter().copied()));

        let printed = line.split([' ', '[', ',', ']']).filter_map(|word| word.parse::<f64>().ok());
        let mean =
            |axis: &Vec<f64>| members.iter().map(|&i| axis[i]).sum::<f64>() / members.len() as f64;
        let expected = [members.len() as f64, mean(&columns[0]), mean(&columns[1])];
        let errors =
            Vec::from_iter(printed.zip(expected).map(|(got, wanted)| (got - wanted).abs()));
        assert!(errors.len() == 3 && errors.iter().all(|&error| error < 0.01), "{line}");
    }
}

#[test]
fn two_and_four_ranks_give_the_answer_of_one() {
    // With no clusters to find, the answer depends on each draw and on every round.
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(2));
    let points = Vec::from_iter((0..3 * 403).map(|_| rng.f32()));
    save(&folder.path().join("points.npy"), &[403, 3], Order::C, points);
    let answer = |ranks: &str, seed: &str| {
        let labels = format!("{ranks}-{seed}.npy");
        let mut command = kmeans_command(folder.path());
        command.env("WAVESMITH_DEVICE", "sim").args(["-k", "5", "--rounds", "6"]);
        let output = command.args(["--ranks", ranks, "--seed", seed, "--labels", &labels]).output();
        let Output { status, stdout, stderr } = output.unwrap();
        assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
        (String::from_utf8(stdout).unwrap(), std::fs::read(folder.path().join(labels)).unwrap())
    };
    let alone = answer("1", "0");
    assert_eq!(answer("2", "0"), alone);
    assert_eq!(answer("4", "0"), alone);
    assert_ne!(answer("1", "1"), alone);
}

#[test]
fn a_cluster_that_gets_no_point_keeps_its_centre() {
    let folder = tempfile::tempdir().unwrap();
    save(&folder.path().join("points.npy"), &[3, 1], Order::C, vec![2.0_f32; 3]);
    let output = kmeans(folder.path(), &["-k", "2"]);
    assert_eq!(output.stdout, b"3 points around [2.0]\n0 points around [2.0]\n");
}

#[test]
fn unusable_input_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("points.npy");
    let refuses = |arguments: &[&str], cause: &str| {
        let output = kmeans(folder.path(), arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(cause), "{message}");
    };
    refuses(&["-k", "1"], "cannot read points.npy");
    save(&path, &[2], Order::C, vec![1.0_f32, 2.0]);
    refuses(&["-k", "1"], "not two axes");
    save(&path, &[2, 1], Order::C, vec![1_i32, 2]);
    refuses(&["-k", "1"], "neither float32 nor float64");
    save(&path, &[2, 1], Order::C, vec![1.0, f64::NAN]);
    refuses(&["-k", "1"], "NaN");
    refuses(&["-k", "3"], "at least as many points");
    refuses(&["-k", "1", "--ranks", "3"], "lower --ranks");
    refuses(&["-k", "1", "--labels", "points.npy"], "exists");
}
