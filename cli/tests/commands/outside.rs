//! A newcomer's whole path, outside this checkout: install, create a project, run it and test it.

use crate::expect;
use crate::publishing::published;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread, time::Duration};
use wavesmith_tests::stand_in::{Release, StandIn};
use wavesmith_tests::{full, repository, tools};

const ANSWER: &str = "[12.0, 24.0, 36.0]";

/// A user's home folder, with an awkward name and settings of their own.
struct Home {
    folder: tempfile::TempDir,
    /// Goes first on the path.
    tools: Vec<PathBuf>,
}

impl Home {
    fn new() -> Option<Self> {
        if !full() && env::var_os("CI").is_none() {
            return tools::skip(
                "`--full`",
                "installing takes minutes, so only CI and `cargo xtask test --full` do it",
            );
        }
        let folder = tempfile::TempDir::with_prefix("André's home ").unwrap();
        Some(Self { tools: vec![folder.path().join("bin")], folder })
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    fn command(&self, folder: &str, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(self.path(folder));
        let is_ours = |name: &str| {
            name != "CARGO_HOME"
                && ["CARGO", "WAVESMITH_ARCH", "LD_LIBRARY"].iter().any(|p| name.starts_with(p))
        };
        for (name, _) in env::vars().filter(|(name, _)| is_ours(name)) {
            command.env_remove(name);
        }
        let path = env::var_os("PATH").unwrap();
        command.env(
            "PATH",
            env::join_paths(self.tools.iter().cloned().chain(env::split_paths(&path))).unwrap(),
        );
        // No one's `target-cpu` or wrapper may reach the device build. The rest only saves time.
        command.env("RUSTFLAGS", "-Ctarget-cpu=native").env("RUSTC_WRAPPER", "env");
        command.env("CARGO_TARGET_DIR", self.path("builds")).env("WAVESMITH_DEVICE", "sim");
        command.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
        command
    }

    #[track_caller]
    fn run(&self, folder: &str, line: &str, expected: &[&str]) -> String {
        expect(&mut self.command(folder, line), 0, expected)
    }

    /// Copies the checkout as it stands, without what git ignores, into a repository of its own.
    fn copy_of_checkout(&self) -> PathBuf {
        let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
        let (from, to) = (repository(""), self.path("wavesmith"));
        let files = tools::output(Command::new("git").args(list).current_dir(&from));
        for file in files.split('\0').filter(|file| from.join(file).is_file()) {
            fs::create_dir_all(to.join(file).parent().unwrap()).unwrap();
            fs::copy(from.join(file), to.join(file)).unwrap();
        }
        for line in [
            "git init -q",
            "git add .",
            "git -c user.name=test -c user.email=test@localhost commit -qm copy",
        ] {
            self.run("wavesmith", line, &[]);
        }
        to
    }

    /// The installed command must carry its HIP library with it.
    fn exec_a_hip_program(&self) {
        let Some(program) = crate::exec::program(wavesmith::Arch::GFX942, &[]) else { return };
        let mut exec = self.command("", "cargo wavesmith exec");
        expect(exec.arg(program).arg("plain"), 0, &["scaled: 0 -3 6 9."]);
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(file)).unwrap();
        assert!(text.contains(old), "{file} has no `{old}`");
        fs::write(self.path(file), text.replace(old, new)).unwrap();
    }
}

fn url(folder: &Path) -> String {
    format!("file://{}", folder.display()).replace(' ', "%20")
}

#[test]
fn from_a_git_url() {
    let Some(home) = Home::new() else { return };
    let url = url(&home.copy_of_checkout());
    home.run(
        "",
        &format!("cargo install --debug --locked --root . --git {url} cargo-wavesmith"),
        &[],
    );
    home.exec_a_hip_program();
    home.run("", &format!("cargo wavesmith new app --git {url}"), &[]);
    home.run("app", "cargo run", &[ANSWER]);
    home.run("app", "cargo test", &["saxpy_matches_the_cpu ... ok"]);

    let again = home.run("app", "cargo build --offline", &[]);
    assert!(!again.contains("Compiling"), "{again}");
    home.run(
        "app",
        "cargo wavesmith build --arch gfx1100 --out gpu",
        &["app-kernels.gfx1100.hsaco"],
    );

    // A feature and an ordinary dependency, through a killed build and then two at once.
    home.edit("app/kernels/Cargo.toml", "[dependencies]", "[features]\nroot = [\"dep:libm\"]\n[dependencies]\nlibm = { version = \"0.2\", optional = true }");
    home.edit("app/kernels/src/lib.rs", "x[i], *y);", "x[i], *y);\n        #[cfg(feature = \"root\")]\n        {\n            *y = libm::floorf(libm::sqrtf(*y));\n        }");
    home.edit("app/Cargo.toml", "path = \"kernels\"", "path = \"kernels\", features = [\"root\"]");
    home.run("app", "cargo fetch", &[]);
    let mut killed = home
        .command("app", "timeout --signal=KILL 3 cargo wavesmith build kernels --features root");
    killed.stderr(Stdio::null()).status().unwrap();
    thread::scope(|scope| {
        scope.spawn(|| home.run("app", "cargo wavesmith build kernels --features root", &[]));
        thread::sleep(Duration::from_millis(200));
        expect(
            home.command("app", "cargo run").env("CARGO_NET_OFFLINE", "true"),
            0,
            &["[3.0, 4.0, 6.0]"],
        );
    });

    // An edit and another architecture each rebuild the kernels, and no build writes in the source.
    home.edit("app/kernels/src/lib.rs", "floorf", "ceilf");
    home.run("app", "git init -q", &[]);
    home.run("app", "git add .", &[]);
    home.run("app", "cargo run", &["[4.0, 5.0, 6.0]"]);
    expect(home.command("app", "cargo run").env("WAVESMITH_ARCH", "gfx1201"), 0, &["gfx1201"]);
    home.run("app", "cargo clippy --workspace -- --deny warnings", &[]);
    home.run("app", "cargo doc --workspace --no-deps", &[]);
    assert_eq!(home.run("app", "git ls-files --others --modified", &[]), "");

    // Code objects built ahead need no device toolchain, and a binary needs no Rust on a GPU.
    fs::remove_file(home.path("app/build.rs")).unwrap();
    let prebuilt = "unsafe { Kernels::from_code_objects(\"app\", &[include_bytes!(\"../gpu/app-kernels.gfx1100.hsaco\")]) }";
    home.edit("app/src/main.rs", "wavesmith::include_kernels!(\"app-kernels\")", prebuilt);
    expect(home.command("app", "cargo build").env("WAVESMITH_RUSTC", "none"), 0, &[]);
    let hip = StandIn::new(Release::HIP_6_2, &["gfx1100"]);
    let mut app = Command::new(home.path("builds/debug/app"));
    // The stand-in, unlike a GPU, needs the toolchain; only it is told where that is.
    let rustc = wavesmith_toolchain::Toolchain::find().unwrap().program("rustc");
    expect(
        app.env_clear().envs(hip.env()).env("WAVESMITH_RUSTC", rustc),
        0,
        &[ANSWER, "HIP device 0"],
    );
}

#[test]
fn from_the_packaged_crates_with_a_newer_rust() {
    let Some(mut home) = Home::new() else { return };
    let Some(newer) = tools::file(tools::cache().join("rust-1.96/bin")) else { return };
    home.copy_of_checkout();
    let published = published();
    let names = Vec::from_iter(published.iter().map(|package| package["name"].as_str().unwrap()));
    // Verifying builds every crate from its package once more.
    let options = if full() { "" } else { " --no-verify --exclude-lockfile" };
    home.run("wavesmith", &format!("cargo package{options} -p {}", names.join(" -p ")), &[]);
    let mut patches = String::from("[patch.crates-io]\n");
    for name in names {
        let folder = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        home.run("", &format!("tar xzf builds/package/{folder}.crate"), &[]);
        assert!(home.path(&folder).join("LICENSE-MIT").is_file(), "{name} has no licence");
        assert!(home.path(&folder).join("README.md").is_file(), "{name} has no readme");
        patches += &format!("{name}.path = \"{folder}\"\n");
    }
    fs::remove_dir_all(home.path("wavesmith")).unwrap();
    fs::create_dir(home.path(".cargo")).unwrap();
    fs::write(home.path(".cargo/config.toml"), patches).unwrap();

    home.tools.push(newer);
    home.run("", "rustc --version", &["1.96"]);
    home.run(
        "",
        concat!(
            "cargo install --debug --root . --path cargo-wavesmith-",
            env!("CARGO_PKG_VERSION")
        ),
        &[],
    );
    home.exec_a_hip_program();
    home.run("", "cargo wavesmith new app", &[]);
    home.run("app", "cargo run", &[ANSWER]);
    home.run("app", "cargo test", &["saxpy_matches_the_cpu ... ok"]);

    // A library whose own build script builds kernels.
    home.edit("app/Cargo.toml", "[dependencies]", "[dependencies]\nwavesmith-array = \"0.1\"");
    let sum = "fn main() -> wavesmith_array::Result<()> {
        let gpu = wavesmith_array::Context::open()?;
        println!(\"sum {}\", wavesmith_array::Array::from_slice(&gpu, &[3], &[1, 2, 39])?.sum()?);
        Ok(())
    }";
    fs::write(home.path("app/src/main.rs"), sum).unwrap();
    home.run("app", "cargo run", &["sum 42"]);

    // With nothing of its own to reuse, a project takes the families that it names from the machine's cache.
    fs::remove_dir_all(home.path("builds/wavesmith")).unwrap();
    let trimmed = r#"wavesmith-array = { version = "0.1", default-features = false, features = ["sim", "reduce"] }"#;
    home.edit("app/Cargo.toml", "wavesmith-array = \"0.1\"", trimmed);
    let sort =
        "println!(\"{:?}\", wavesmith_array::Array::<u8>::zeros(&gpu, [2])?.sorted()); Ok(())";
    home.edit("app/src/main.rs", "Ok(())", sort);
    home.run("app", "cargo run", &["sum 42", "add \"sort\" to the features"]);
    let linked = fs::read_dir(home.path("builds/wavesmith/linked")).into_iter().flatten();
    let mut names = linked.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(names.find(|name| name.starts_with("wavesmith-array")), None);

    // As on docs.rs: another Rust, no device compiler, no network and no cache.
    let embeds = "/// The kernels.\npub static K: wavesmith_array::wavesmith::Kernels = \
                  wavesmith_array::wavesmith::include_kernels!(\"app-kernels\");";
    fs::write(home.path("app/src/lib.rs"), embeds).unwrap();
    let mut doc =
        home.command("app", "cargo doc --offline --no-deps --lib -p app -p wavesmith-array");
    doc.env("DOCS_RS", "1").env("WAVESMITH_RUSTC", "none").env("WAVESMITH_CACHE", "/dev/null");
    expect(&mut doc, 0, &["Documenting app", "Documenting wavesmith-array"]);
}
