//! Confines files, and on newer kernels signals, where there are no namespaces.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};

use super::calls::CallList;
use super::view::{DEVICES, FileView};

/// The first ABI that can keep a file from being truncated.
pub const TRUNCATE_ABI: u32 = 3;
/// The first ABI that can keep signals inside a sandbox.
pub const SIGNAL_SCOPE_ABI: u32 = 6;
/// The newest ABI that these rules are written for. An older kernel enforces as much of them as it knows.
const RULES_ABI: ABI = ABI::V6;

/// The version of Landlock that the kernel has, or 0 if it has none.
pub fn abi() -> u32 {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads no memory.
    let version = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) };
    version.try_into().unwrap_or(0)
}

/// The paths that runs may use. The runner builds these rules once and each run enters them, so that the
/// runner stays outside and out of the run's reach.
pub struct LandlockRules(OwnedFd);

impl LandlockRules {
    pub fn new(view: &FileView, program_dir: &Path, work_dir: &Path) -> io::Result<Self> {
        match create_ruleset(view, program_dir, work_dir) {
            Ok(Some(ruleset)) => Ok(Self(ruleset)),
            Ok(None) => Err(io::ErrorKind::Unsupported.into()),
            Err(error) => Err(io::Error::other(error)),
        }
    }

    /// Adds the call by which a run enters these rules.
    pub fn enter(&self, calls: &mut CallList) {
        let ruleset = self.0.as_raw_fd() as usize;
        // SAFETY: takes a descriptor and no memory.
        unsafe { calls.push(Some("entering Landlock"), libc::SYS_landlock_restrict_self, [ruleset]) };
    }
}

/// Denies all that Landlock can deny, and then allows the paths. Returns `None` if the kernel has no Landlock.
fn create_ruleset(view: &FileView, program_dir: &Path, work_dir: &Path) -> Result<Option<OwnedFd>, RulesetError> {
    let readable = view.paths.iter().map(AsRef::as_ref).chain([program_dir, Path::new("/proc")]);
    let ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(RULES_ABI))?
        .handle_access(AccessNet::from_all(RULES_ABI))?
        .scope(Scope::from_all(RULES_ABI))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(RULES_ABI)))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::from_file(RULES_ABI)))?
        .add_rules(path_beneath_rules([work_dir], AccessFs::from_all(RULES_ABI)))?;
    Ok(ruleset.into())
}
