//! Finds a compiler or interpreter, behind any shim, and the files that it needs to read.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::language::ToolSpec;
use crate::diagnostic::{Error, Result};
use crate::exec::is_system_path;
use crate::store::FileStamp;
use crate::text::last_line;

pub const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
const USUAL_PARTS: [&str; 5] = ["bin", "lib", "lib64", "libexec", "include"];

#[derive(Clone, Debug)]
pub struct Tool {
    pub path: PathBuf,
    pub reads: Vec<PathBuf>,
    /// The file behind any links, and its stamp, which changes when the program is replaced.
    pub real: PathBuf,
    pub stamp: Option<FileStamp>,
}

impl Tool {
    pub fn find(name: &str, spec: &ToolSpec) -> Result<Self> {
        let found = on_path(name).ok_or_else(|| {
            let remedy = spec.install.as_ref().map_or(String::new(), |how| format!(" ({how})"));
            Error::input(format!("`{name}` is not installed, or not on PATH")).help(format!("install it{remedy}"))
        })?;
        let path = if spec.locate.is_empty() || is_plain(&found) {
            found
        } else {
            behind_shim(name, &spec.locate)?.unwrap_or(found)
        };
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());

        let mut reads = vec![path.clone()];
        let installation =
            |program: &Path| Some(program.parent().filter(|folder| folder.ends_with("bin"))?.parent()?.to_owned());
        // The shared prefixes are readable as far as they should be: /usr/src may hold anything.
        let is_shared = |prefix: &PathBuf| ["/", "/usr", "/usr/local"].iter().any(|shared| prefix == Path::new(shared));
        for prefix in
            [&path, &real].into_iter().filter_map(|program| installation(program)).filter(|prefix| !is_shared(prefix))
        {
            reads.extend(
                USUAL_PARTS.into_iter().chain(spec.parts.iter().map(String::as_str)).map(|part| prefix.join(part)),
            );
        }
        let stamp = fs::metadata(&real).ok().as_ref().map(FileStamp::of);
        Ok(Self { path, reads, real, stamp })
    }
}

/// The first line of what `path` says of its version.
pub fn version(path: &Path, spec: &ToolSpec) -> Option<String> {
    let flag = spec.version.as_deref().unwrap_or("--version");
    let reply = Command::new(path)
        .arg(flag)
        .current_dir("/")
        .stdin(Stdio::null())
        .output()
        .ok()
        .filter(|reply| reply.status.success())?;
    String::from_utf8_lossy(&[reply.stdout, reply.stderr].concat()).lines().next().map(str::to_owned)
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    let runnable = |path: &PathBuf| fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0);
    if name.contains('/') {
        return std::path::absolute(name).ok().filter(runnable);
    }
    let folders = std::env::var_os("PATH").unwrap_or_else(|| SYSTEM_PATH.join(":").into());
    // A compiler cache could not write to its folder, and pansa has its own.
    let is_wrapper =
        |path: &PathBuf| path.canonicalize().is_ok_and(|real| real.ends_with("ccache") || real.ends_with("sccache"));
    let candidates =
        std::env::split_paths(&folders).filter(|folder| folder.is_absolute()).map(|folder| folder.join(name));
    candidates.filter(runnable).find(|path| !is_wrapper(path))
}

/// A real program in a system folder, which need not be asked where it lives.
fn is_plain(path: &Path) -> bool {
    let mut head = [0; 2];
    let is_script = File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok() && head == *b"#!";
    is_system_path(path)
        && !is_script
        && path.canonicalize().is_ok_and(|real| is_system_path(&real) && !real.ends_with("rustup"))
}

fn behind_shim(name: &str, locate: &[String]) -> Result<Option<PathBuf>> {
    let Some(asked) = on_path(&locate[0]) else { return Ok(None) };
    // From `/`, so that no `rust-toolchain` or `.python-version` among a stranger's files chooses what runs.
    let Ok(reply) = Command::new(asked).args(&locate[1..]).current_dir("/").stdin(Stdio::null()).output() else {
        return Ok(None);
    };
    let stderr = String::from_utf8_lossy(&reply.stderr);
    if !reply.status.success() {
        return Err(Error::input(format!("`{name}` is on PATH, but does not work"))
            .output(stderr.into_owned())
            .help("repair or install it"));
    }
    let stdout = String::from_utf8_lossy(&reply.stdout);
    // Java answers on stderr, among its other settings.
    let java_home = stderr.lines().find_map(|line| line.trim().strip_prefix("java.home = "));
    let told = Path::new(java_home.unwrap_or(last_line(&stdout)));
    Ok([told.join("bin").join(name), told.to_owned()].into_iter().find(|path| path.is_absolute() && path.is_file()))
}
