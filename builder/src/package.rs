//! Finding a kernel crate through `cargo metadata`.

use crate::error::{At, Error, Result};
use crate::{files, packaged, process, rerun};
use cargo_metadata::{Dependency, DependencyKind, Metadata, MetadataCommand, Package, Target};
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs, process::Command};
use wavesmith_toolchain::Toolchain;

/// A kernel crate, and the dependency graph that it was found in.
pub(crate) struct KernelCrate {
    pub(crate) graph: Metadata,
    pub(crate) package: Package,
    pub(crate) features: Vec<String>,
    pub(crate) default_features: bool,
    /// What the host crate's code calls it.
    pub(crate) extern_name: String,
}

/// The manifest at or in `path`.
fn manifest(path: &Path) -> Result<PathBuf> {
    let manifest = if path.is_file() { path.to_owned() } else { path.join("Cargo.toml") };
    if !manifest.is_file() || !manifest.ends_with("Cargo.toml") {
        let path = path.display();
        return Err(Error::Setup(format!(
            "{path} is not a crate; name a folder with a Cargo.toml"
        )));
    }
    std::path::absolute(&manifest).at(path)
}

fn graph(manifest: &Path, options: &[&str]) -> Result<Metadata> {
    let read = |offline: Option<&str>| {
        // The cargo that is running us is sure to understand the lock file.
        let cargo = match files::path_variable("CARGO") {
            Some(cargo) => cargo,
            None => Toolchain::find()?.program("cargo"),
        };
        let mut cargo = Command::new(cargo);
        cargo.args(["metadata", "--format-version=1", "--filter-platform=host-tuple"]);
        cargo.args(options).args(offline).arg("--manifest-path").arg(manifest);
        let output = process::run(cargo.current_dir(manifest.parent().unwrap_or(manifest)))?;
        MetadataCommand::parse(String::from_utf8_lossy(&output.stdout))
            .map_err(|cause| process::failure(&cargo, cause))
    };
    read(Some("--offline")).or_else(|_| read(None))
}

fn package_at<'a>(graph: &'a Metadata, manifest: &Path) -> Option<&'a Package> {
    let wanted = fs::canonicalize(manifest).ok()?;
    graph
        .packages
        .iter()
        .find(|p| fs::canonicalize(&p.manifest_path).is_ok_and(|path| path == wanted))
}

/// The packages that `package` depends on, of every kind.
pub(crate) fn dependencies<'a>(graph: &'a Metadata, package: &Package) -> Vec<&'a Package> {
    let nodes = graph.resolve.iter().flat_map(|resolve| &resolve.nodes);
    let ids = nodes.filter(|node| node.id == package.id).flat_map(|node| &node.dependencies);
    ids.map(|id| &graph[id]).collect()
}

fn workspace_around(folder: &Path) -> Result<Metadata> {
    let nearest = folder.ancestors().find(|folder| folder.join("Cargo.toml").is_file());
    graph(&manifest(nearest.unwrap_or(folder))?, &["--no-deps"])
}

/// Where cargo builds the workspace around `folder`, if there is one.
pub(crate) fn target_folder(folder: &Path) -> Option<PathBuf> {
    workspace_around(folder).ok().map(|graph| graph.target_directory.into())
}

/// The folders of the kernel crates among the members of the workspace around `folder`:
/// the libraries that depend on `wavesmith-device` and not on the host runtime, or on the reader of
/// code objects as the simulator does.
pub fn kernel_crates(folder: &Path) -> Result<Vec<PathBuf>> {
    let graph = workspace_around(folder)?;
    let is_kernel_crate = |package: &&Package| {
        let uses = |name: &str| {
            let mut dependencies = package.dependencies.iter();
            package.name == name
                || dependencies.any(|d| d.name == name && d.kind == DependencyKind::Normal)
        };
        uses("wavesmith-device")
            && !uses("wavesmith")
            && !uses("wavesmith-object")
            && package.name != "wavesmith-device"
            && has_library(package)
    };
    let members = graph.workspace_packages().into_iter().filter(is_kernel_crate);
    Ok(members.map(|package| folder_of(package).to_owned()).collect())
}

pub(crate) fn folder_of(package: &Package) -> &Path {
    package.manifest_path.parent().unwrap_or(&package.manifest_path).as_std_path()
}

fn is_library(target: &Target) -> bool {
    target.is_lib() || target.is_rlib() || target.is_cdylib() || target.is_staticlib()
}

fn has_library(package: &Package) -> bool {
    package.targets.iter().any(is_library)
}

impl KernelCrate {
    fn new(graph: &Metadata, package: &Package) -> Result<Self> {
        if !has_library(package) {
            let name = &package.name;
            return Err(Error::Setup(format!(
                "`{name}` has no library; kernels go in `src/lib.rs`"
            )));
        }
        let (graph, package) = (graph.clone(), package.clone());
        Ok(Self {
            graph,
            package,
            features: Vec::new(),
            default_features: true,
            extern_name: String::new(),
        })
    }

    pub(crate) fn at(path: &Path) -> Result<Self> {
        let manifest = manifest(path)?;
        let graph = graph(&manifest, &[])?;
        let package = package_at(&graph, &manifest).ok_or_else(|| {
            Error::Setup(format!("{} is a workspace; name one of its crates", path.display()))
        })?;
        Self::new(&graph, package)
    }

    /// The dependency `name` of the package whose build script is running, with the features that
    /// this package asks of it. Cargo does not say what else has been asked.
    pub(crate) fn dependency(name: &str, host_folder: &Path, out_dir: &Path) -> Result<Self> {
        let host_manifest = manifest(host_folder)?;
        // One build script may build many crates, and cargo takes a while to answer.
        static GRAPH: OnceLock<Metadata> = OnceLock::new();
        let graph = match GRAPH.get() {
            Some(graph) => graph,
            None => {
                graph_of_this_build(&host_manifest, out_dir).map(|it| GRAPH.get_or_init(|| it))?
            }
        };
        let found = package_at(graph, &host_manifest).and_then(|host| {
            let key = |d: &&Dependency| d.rename.as_ref().unwrap_or(&d.name).replace('_', "-");
            let mut declared =
                host.dependencies.iter().filter(|d| d.kind == DependencyKind::Normal);
            let declared = declared.find(|d| key(d) == name.replace('_', "-"))?;
            let mut resolved = dependencies(graph, host).into_iter();
            Some((host, declared, resolved.find(|package| package.name == declared.name)?))
        });
        let Some((host, declared, package)) = found else {
            return Err(Error::Setup(format!(
                "`{name}` is not a dependency; add it under [dependencies] in {}",
                host_manifest.display()
            )));
        };
        let features = [declared.features.clone(), forwarded_features(host, declared)].concat();
        let library = package.targets.iter().find(|target| is_library(target));
        let extern_name = declared.rename.as_ref().or(library.map(|library| &library.name));
        Ok(Self {
            extern_name: extern_name.map_or(name, String::as_str).replace('-', "_"),
            features,
            default_features: declared.uses_default_features,
            ..Self::new(graph, package)?
        })
    }
}

/// A build script is not told whose build it is part of, and only that workspace has the right
/// lock file and patches. It is the one around the target folder, or around cargo itself.
fn graph_of_this_build(host_manifest: &Path, out_dir: &Path) -> Result<Metadata> {
    let cargo = fs::read_link(format!("/proc/{}/cwd", parent_id())).unwrap_or_default();
    let manifests =
        out_dir.ancestors().chain(cargo.ancestors()).map(|folder| folder.join("Cargo.toml"));
    let mut graphs = files::path_variable(rerun::WORKSPACE)
        .into_iter()
        .chain(manifests)
        .filter(|manifest| manifest.is_absolute() && manifest.is_file())
        .filter_map(|manifest| graph(&manifest, &["--all-features", "--locked"]).ok());
    match graphs.find(|graph| package_at(graph, host_manifest).is_some()) {
        Some(graph) => Ok(graph),
        None => graph(host_manifest, &["--all-features"]).or_else(|cause| {
            packaged::workspace(host_manifest, out_dir)?.map_or(Err(cause), |it| graph(&it, &[]))
        }),
    }
}

/// The features of a dependency that the host's own active features turn on.
fn forwarded_features(host: &Package, dependency: &Dependency) -> Vec<String> {
    let key = dependency.rename.as_ref().unwrap_or(&dependency.name);
    let active = env::var("CARGO_CFG_FEATURE").unwrap_or_default();
    let enabled = active.split(',').filter_map(|feature| host.features.get(feature)).flatten();
    enabled
        .filter_map(|entry| entry.split_once('/'))
        .filter(|(name, _)| name.trim_end_matches('?') == key)
        .map(|(_, feature)| feature.to_owned())
        .collect()
}
