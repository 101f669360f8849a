//! Confines files, and on newer kernels signals, where there are no namespaces.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};

use super::calls::CallList;
use super::view::{DEVICES, View};

/// The first ABI that can keep signals inside a sandbox.
pub const SCOPES_SIGNALS: u32 = 6;
const KNOWN: ABI = ABI::V6;

/// The kernel's ABI, or 0 without Landlock.
pub fn abi() -> u32 {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads no memory.
    let version = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) };
    version.try_into().unwrap_or(0)
}

/// Built once, and entered by each run, so that the runner stays outside and out of its reach.
pub struct Rules(OwnedFd);

impl Rules {
    pub fn new(view: &View, program: &Path, work: &Path) -> io::Result<Self> {
        let build = || -> Result<Option<OwnedFd>, RulesetError> {
            let readable = view.paths.iter().map(AsRef::as_ref).chain([program, Path::new("/proc")]);
            Ok(Ruleset::default()
                .handle_access(AccessFs::from_all(KNOWN))?
                .handle_access(AccessNet::from_all(KNOWN))?
                .scope(Scope::from_all(KNOWN))?
                .create()?
                .add_rules(path_beneath_rules(readable, AccessFs::from_read(KNOWN)))?
                .add_rules(path_beneath_rules(DEVICES, AccessFs::from_file(KNOWN)))?
                .add_rules(path_beneath_rules([work], AccessFs::from_all(KNOWN)))?
                .into())
        };
        build().map_err(io::Error::other)?.map(Self).ok_or_else(|| io::ErrorKind::Unsupported.into())
    }

    /// Adds the call by which a run enters these rules.
    pub fn enter(&self, calls: &mut CallList) {
        let ruleset = self.0.as_raw_fd() as usize;
        // SAFETY: takes a descriptor and no memory.
        unsafe { calls.push(Some("entering Landlock"), libc::SYS_landlock_restrict_self, [ruleset]) };
    }
}
