//! The user that a run becomes. Root's runs get an unused id; every run loses its capabilities.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

// On these architectures the calls with the plain names take ids of only 16 bits.
#[cfg(not(any(target_arch = "x86", target_arch = "arm", target_arch = "sparc")))]
use libc::{SYS_setgroups, SYS_setresgid, SYS_setresuid};
#[cfg(any(target_arch = "x86", target_arch = "arm", target_arch = "sparc"))]
use libc::{SYS_setgroups32 as SYS_setgroups, SYS_setresgid32 as SYS_setresgid, SYS_setresuid32 as SYS_setresuid};
use rustix::thread::{self, CapabilitiesSecureBits, CapabilitySet};
use serde::{Deserialize, Serialize};

use super::Means;
use super::calls::CallList;
use super::view::View;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Identity {
    /// Both user and group id.
    pub id: u32,
    /// The toolchain is closed to other users, as under /root, so file modes are bypassed and
    /// only the namespace or Landlock confines the run.
    pub reads_everything: bool,
}

fn capabilities() -> CapabilitySet {
    thread::capabilities(None).map_or(CapabilitySet::empty(), |sets| sets.effective)
}

pub fn can_switch_user() -> bool {
    use CapabilitySet as Set;
    let needed = Set::SETUID | Set::SETGID | Set::SETPCAP | Set::CHOWN | Set::FOWNER | Set::DAC_OVERRIDE | Set::KILL;
    capabilities().contains(needed)
        && spare_ids().is_some()
        && !fs::read_to_string("/proc/self/setgroups").is_ok_and(|text| text.trim() == "deny")
}

/// A range of ids that exist here and that no account is likely to have.
fn spare_ids() -> Option<(u32, u32)> {
    let maps = ["uid_map", "gid_map"].map(|map| fs::read_to_string(format!("/proc/self/{map}")));
    let covers = |map: &str, (first, end): (u32, u32)| {
        map.lines().any(|line| {
            let fields: Vec<u64> = line.split_whitespace().filter_map(|field| field.parse().ok()).collect();
            matches!(fields[..], [start, _, count] if start <= first.into() && start + count >= end.into())
        })
    };
    // A kernel without user namespaces has no maps, and every id.
    let exists = |range: &(u32, u32)| maps.iter().flatten().all(|map| covers(map, *range));
    [(0x7000_0000, 0x7FF0_0000), (20_000, 60_000)].into_iter().find(exists)
}

/// Whether a user who owns nothing is unable to enter `path`.
pub fn is_closed(path: &Path) -> bool {
    let Ok(path) = path.canonicalize() else { return true };
    path.ancestors()
        .any(|step| fs::metadata(step).is_ok_and(|it| it.mode() & if it.is_dir() { 0o001 } else { 0o004 } == 0))
}

impl Identity {
    /// At random, because the process cap counts by id across all containers of a machine.
    pub fn pick(means: Means, view: &View, temp_dir: &Path) -> Self {
        let (first, end) = spare_ids().unwrap_or((65_534, 65_535));
        let unreadable = |path: &Path| fs::metadata(path).is_ok_and(|it| it.mode() & 0o004 == 0);
        let out_of_reach = |path: &Path| !means.namespaces && is_closed(path);
        Self {
            id: first + super::random() % (end - first),
            reads_everything: view.paths.iter().any(|path| unreadable(path) || out_of_reach(path))
                || out_of_reach(temp_dir),
        }
    }

    /// Calls `read` with this id for file access: without `CAP_SYS_PTRACE`, which containers
    /// lack, even root may not look at another user's memory maps and descriptors.
    pub fn impersonating<T>(self, read: impl FnOnce() -> T) -> T {
        // SAFETY: these calls take plain numbers, and the runner has one thread.
        let set = |uid, gid| unsafe { (libc::setfsuid(uid) as u32, libc::setfsgid(gid) as u32) };
        let held = thread::capabilities(None);
        let (uid, gid) = set(self.id, self.id);
        // The change drops the capabilities over files, and a reader needs all that the run has.
        let _ = held.and_then(|held| thread::set_capabilities(None, held));
        let result = read();
        set(uid, gid);
        result
    }
}

/// What an error message calls each of the steps below.
const DROPPING: Option<&str> = Some("dropping privileges");

/// Adds the calls by which a run drops its privileges, just before it executes its program.
pub fn drop_privileges(calls: &mut CallList, identity: Option<Identity>) {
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
