//! The user that a run becomes. Root's runs get an unused id, and every run loses its capabilities.

use std::fs::{self, Metadata};
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

// On these architectures the calls with the plain names take ids of only 16 bits.
#[cfg(not(any(target_arch = "x86", target_arch = "arm", target_arch = "sparc")))]
use libc::{SYS_setgroups, SYS_setresgid, SYS_setresuid};
#[cfg(any(target_arch = "x86", target_arch = "arm", target_arch = "sparc"))]
use libc::{SYS_setgroups32 as SYS_setgroups, SYS_setresgid32 as SYS_setresgid, SYS_setresuid32 as SYS_setresuid};
use rustix::thread::{self, CapabilitiesSecureBits, CapabilitySet};
use serde::{Deserialize, Serialize};

use super::calls::CallList;
use super::mechanisms::Mechanisms;
use super::view::FileView;
use crate::exec::support::random;

/// Ranges of ids that no account is likely to have, best first. A container may have only the second.
const SPARE_RANGES: [Range<u32>; 2] = [0x7000_0000..0x7FF0_0000, 20_000..60_000];
/// The range that holds only the id of the user `nobody`.
const NOBODY: Range<u32> = 65_534..65_535;

// These are the bits of a file mode that apply to users other than the owner and the group.
const OTHERS_READ: u32 = 0o004;
const OTHERS_ENTER: u32 = 0o001;

/// The user that the runs of one sandbox become, where the judge is root.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RunIdentity {
    /// This is both the user id and the group id.
    pub id: u32,
    /// The toolchain is closed to other users, as under /root, so file modes are bypassed and
    /// only the namespace or Landlock confines the run.
    pub reads_everything: bool,
}

impl RunIdentity {
    /// Picks an id at random, because the process cap counts by id across all containers of a machine.
    pub fn pick(mechanisms: Mechanisms, view: &FileView, temp_dir: &Path) -> Self {
        let ids = spare_ids().unwrap_or(NOBODY);
        let id = ids.start + random() % (ids.end - ids.start);

        let is_unreadable = |path: &Path| fs::metadata(path).is_ok_and(|file| file.mode() & OTHERS_READ == 0);
        // In a mount namespace the folders above a path are pansa's own, so their real modes do not matter.
        let is_unreachable = |path: &Path| !mechanisms.namespaces && is_closed_to_others(path);
        let view_is_closed = view.paths.iter().any(|path| is_unreadable(path) || is_unreachable(path));
        Self { id, reads_everything: view_is_closed || is_unreachable(temp_dir) }
    }

    /// Calls `read` with this id for file access. Without `CAP_SYS_PTRACE`, which containers
    /// lack, even root may not look at another user's memory maps and descriptors.
    pub fn with_file_access(self, read: impl FnOnce()) {
        let own_capabilities = thread::capabilities(None);
        // SAFETY: takes a plain number, and the runner has one thread.
        let own_uid = unsafe { libc::setfsuid(self.id) };
        // SAFETY: takes a plain number, and the runner has one thread.
        let own_gid = unsafe { libc::setfsgid(self.id) };
        // The change drops the capabilities over files, and a reader needs all that the run has.
        if let Ok(own_capabilities) = own_capabilities {
            let _ = thread::set_capabilities(None, own_capabilities);
        }
        read();
        // SAFETY: these take plain numbers, and the runner has one thread.
        unsafe {
            libc::setfsuid(own_uid as u32);
            libc::setfsgid(own_gid as u32);
        }
    }
}

/// The effective capabilities of this process.
fn capabilities() -> CapabilitySet {
    thread::capabilities(None).map_or(CapabilitySet::empty(), |sets| sets.effective)
}

/// Whether this process can start runs as another user, and can still kill them and remove their files.
pub fn can_switch_user() -> bool {
    use CapabilitySet as Set;
    let needed = Set::SETUID | Set::SETGID | Set::SETPCAP | Set::CHOWN | Set::FOWNER | Set::DAC_OVERRIDE | Set::KILL;
    capabilities().contains(needed) && spare_ids().is_some() && !setgroups_is_denied()
}

fn setgroups_is_denied() -> bool {
    fs::read_to_string("/proc/self/setgroups").is_ok_and(|text| text.trim() == "deny")
}

/// The first of [`SPARE_RANGES`] whose ids all exist in the user namespace of this process.
fn spare_ids() -> Option<Range<u32>> {
    // A kernel without user namespaces has no maps, and has every id.
    let files = ["/proc/self/uid_map", "/proc/self/gid_map"];
    let maps: Vec<String> = files.into_iter().filter_map(|file| fs::read_to_string(file).ok()).collect();
    SPARE_RANGES.into_iter().find(|ids| maps.iter().all(|map| map_covers(map, ids)))
}

/// Whether one line of a `uid_map` or a `gid_map` has all of `ids`.
fn map_covers(map: &str, ids: &Range<u32>) -> bool {
    map.lines().any(|line| {
        let fields: Vec<u64> = line.split_whitespace().filter_map(|field| field.parse().ok()).collect();
        let [first, _first_outside, count] = fields[..] else { return false };
        first <= u64::from(ids.start) && first + count >= u64::from(ids.end)
    })
}

/// Whether a user who owns nothing is unable to enter `path`, or to read it if it is a file.
pub fn is_closed_to_others(path: &Path) -> bool {
    let Ok(path) = path.canonicalize() else { return true };
    path.ancestors().any(|part| fs::metadata(part).is_ok_and(|metadata| keeps_others_out(&metadata)))
}

fn keeps_others_out(metadata: &Metadata) -> bool {
    let needed = if metadata.is_dir() { OTHERS_ENTER } else { OTHERS_READ };
    metadata.mode() & needed == 0
}

/// What an error message calls each of the steps below.
const DROPPING: Option<&str> = Some("dropping privileges");

/// Adds the calls by which a run drops its privileges, just before it executes its program.
pub fn drop_privileges(calls: &mut CallList, identity: Option<RunIdentity>) {
    let mut kept = CapabilitySet::empty();
    if let Some(identity) = identity {
        if identity.reads_everything {
            kept = capability_for_reading();
            keep_capabilities_as_other_user(calls);
        }
        switch_user(calls, identity.id);
    }
    set_capabilities(calls, kept);
    if !kept.is_empty() {
        keep_across_execve(calls, kept);
    }
}

/// The weakest capability of this process that lets a run read any file.
fn capability_for_reading() -> CapabilitySet {
    if capabilities().contains(CapabilitySet::DAC_READ_SEARCH) {
        CapabilitySet::DAC_READ_SEARCH
    } else {
        CapabilitySet::DAC_OVERRIDE
    }
}

fn keep_capabilities_as_other_user(calls: &mut CallList) {
    let bits = CapabilitiesSecureBits::NO_SETUID_FIXUP.bits() as usize;
    // SAFETY: takes plain numbers.
    unsafe { calls.push(DROPPING, libc::SYS_prctl, [libc::PR_SET_SECUREBITS as usize, bits]) };
}

/// Leaves all supplementary groups, and takes `id` as the real, effective and saved group and user.
fn switch_user(calls: &mut CallList, id: u32) {
    let id = id as usize;
    // SAFETY: an empty list of groups is not read, and the other calls take plain numbers.
    unsafe {
        calls.push(DROPPING, SYS_setgroups, [0, 0]);
        calls.push(DROPPING, SYS_setresgid, [id, id, id]);
        calls.push(DROPPING, SYS_setresuid, [id, id, id]);
    }
}

/// Makes `kept` the effective, the permitted and the inheritable set.
fn set_capabilities(calls: &mut CallList, kept: CapabilitySet) {
    const VERSION_3: u32 = 0x2008_0522;
    const THIS_THREAD: u32 = 0;
    let header = calls.store([VERSION_3, THIS_THREAD]);
    // The kernel takes the low halves of the three sets, and then their high halves.
    let low = kept.bits() as u32;
    let high = (kept.bits() >> 32) as u32;
    let sets = calls.store([[low; 3], [high; 3]]);
    // SAFETY: the list keeps both structures, and they have the layout of this version of `capset`.
    unsafe { calls.push(DROPPING, libc::SYS_capset, [header, sets]) };
}

/// Adds one capability to the ambient set, which is what a program that is not root's starts with.
fn keep_across_execve(calls: &mut CallList, capability: CapabilitySet) {
    let number = capability.bits().trailing_zeros() as usize;
    let arguments = [libc::PR_CAP_AMBIENT as usize, libc::PR_CAP_AMBIENT_RAISE as usize, number];
    // SAFETY: takes plain numbers.
    unsafe { calls.push(DROPPING, libc::SYS_prctl, arguments) };
}
