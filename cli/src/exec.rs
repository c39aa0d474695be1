//! `exec`: a HIP program, with the simulator's library in place of HIP's.

use crate::output::Output;
use crate::profile;
use crate::simulation::Simulation;
use anyhow::{Context, Result, ensure};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{BufReader, Write};
use std::os::unix::fs::symlink;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use wavesmith_object::Arch;
use wavesmith_toolchain::Toolchain;

static LIBRARY: &[u8] = wavesmith_hip_embed::library!();

/// The names that programs know HIP by.
const NAMES: [&str; 4] =
    ["libamdhip64.so", "libamdhip64.so.5", "libamdhip64.so.6", "libamdhip64.so.7"];

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 1 for a fault in a kernel or a HIP call that is not supported, \
                        2 for bad input, and otherwise the program's own."
)]
#[allow(missing_docs)]
pub struct Exec {
    /// The GPU to simulate [default: one that the program has code for]
    #[arg(long)]
    arch: Option<Arch>,
    #[command(flatten)]
    simulation: Simulation,
    /// Write the counters, resources and estimated time of each launch, as a JSON array
    #[arg(long, value_name = "FILE.json")]
    profile: Option<PathBuf>,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Exec {
    /// Gives the exit status.
    pub(crate) fn run(self) -> Result<u8> {
        if let Some(arch) = self.arch {
            ensure!(
                !arch.is_nvidia() && !arch.is_generic(),
                "{arch} is no AMD processor; name one, such as gfx942"
            );
        }
        ensure!(
            !self.profile.as_deref().is_some_and(profile::is_page),
            "a page shows one launch; write FILE.json, or give the program and a kernel to `run`"
        );
        let variables = self.simulation.variables(self.profile.is_some())?;
        let profile = self.profile.as_deref().map(Output::create).transpose()?;
        let temporary = tempfile::Builder::new().prefix("wavesmith-exec").tempdir()?;
        let folder = &std::path::absolute(temporary.path())?;
        install(folder).with_context(|| {
            format!("cannot set HIP up in {}; try another TMPDIR", folder.display())
        })?;
        // The library adds to these if they exist. A failure may be in a child of the program.
        for name in ["failed"].into_iter().chain(profile.is_some().then_some("profile")) {
            File::create(folder.join(name))?;
        }
        let mut program = Command::new(&self.command[0]);
        program.args(&self.command[1..]).envs(variables).env("WAVESMITH_EXEC_FOLDER", folder);
        program.env_remove("HIP_STAND_IN_VERSION");
        program.envs(self.arch.map(|arch| ("WAVESMITH_EXEC_ARCH", arch.name())));
        // Preloading beats a run path that leads to the real library.
        program.env("LD_PRELOAD", prepend("LD_PRELOAD", NAMES.join(":").as_ref()));
        program.env("LD_LIBRARY_PATH", prepend("LD_LIBRARY_PATH", folder.as_os_str()));
        let status = wait_for(program)
            .with_context(|| format!("cannot run {}", self.command[0].display()))?;
        if let Some(mut output) = profile {
            output.fill(|file| join_reports(&folder.join("profile"), file))?;
            output.commit()?;
        }
        let has_failed = fs::metadata(folder.join("failed"))?.len() != 0;
        Ok(if has_failed { crate::FAULT } else { status })
    }
}

fn prepend(variable: &str, first: &OsStr) -> OsString {
    let rest = std::env::var_os(variable).filter(|rest| !rest.is_empty());
    [first].into_iter().chain(rest.as_deref()).collect::<Vec<_>>().join(OsStr::new(":"))
}

/// Writes the library, and in front of it an empty one with HIP's names and symbol versions. Rust
/// cannot give a library versions, and without them the loader complains at every start.
fn install(folder: &Path) -> Result<()> {
    ensure!(
        !LIBRARY.is_empty(),
        "this build of Wavesmith lacks its HIP library; install it with cargo on Linux"
    );
    ensure!(
        !folder.as_os_str().as_encoded_bytes().iter().any(|it| b":;$".contains(it)),
        "the loader cannot search that path"
    );
    fs::write(folder.join("libwavesmith_hip.so"), LIBRARY)?;
    let versions: String =
        (40..100).map(|n| format!("hip_{}.{} {{}};\n", n / 10, n % 10)).collect();
    fs::write(folder.join("versions"), versions)?;
    let mut link = Toolchain::find()?.binutil("rust-lld");
    link.current_dir(folder).args(["-flavor", "gnu", "-shared", "--version-script=versions"]);
    let linked =
        link.args(["-rpath=$ORIGIN", "-L.", "-lwavesmith_hip", "-o", NAMES[0]]).output()?;
    ensure!(linked.status.success(), "{}", String::from_utf8_lossy(&linked.stderr));
    Ok(NAMES[1..].iter().try_for_each(|name| symlink(NAMES[0], folder.join(name)))?)
}

/// Runs a program to its end, and gives its status as a shell would.
fn wait_for(mut program: Command) -> std::io::Result<u8> {
    // SAFETY: `prctl` may be called between `fork` and `exec`. It ends the program if we are killed.
    unsafe {
        program.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            Ok(())
        })
    };
    let mut child = program.spawn()?;
    // SAFETY: no handler is installed. Ctrl-C reaches the program too, and then we clean up.
    unsafe { libc::signal(libc::SIGINT, libc::SIG_IGN) };
    let status = child.wait()?;
    if let Some(signal) = status.signal() {
        eprintln!("the program ended with {status}");
        return Ok(128 + signal as u8);
    }
    Ok(status.code().unwrap_or(1) as u8)
}

/// Turns JSON values that follow one another into an array.
fn join_reports(reports: &Path, out: &mut dyn Write) -> Result<()> {
    let reports = serde_json::Deserializer::from_reader(BufReader::new(File::open(reports)?));
    write!(out, "[")?;
    for (index, report) in
        reports.into_iter::<serde_json::Value>().map_while(Result::ok).enumerate()
    {
        write!(out, "{}\n{report:#}", if index == 0 { "" } else { "," })?;
    }
    Ok(writeln!(out, "\n]")?)
}
