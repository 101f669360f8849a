//! The user that a run becomes. Root's runs get an unused id; every run loses its capabilities.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{fs, io};

use rustix::process::{Gid, Uid};
use rustix::thread::{self, CapabilitiesSecureBits, CapabilitySet, CapabilitySets};
use serde::{Deserialize, Serialize};

use super::Means;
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

/// Drops this process's privileges, just before it executes a program.
pub fn drop_privileges(identity: Option<Identity>) -> io::Result<()> {
    let mut kept = CapabilitySet::empty();
    if let Some(Identity { id, reads_everything }) = identity {
        if reads_everything {
            let narrow = capabilities() & CapabilitySet::DAC_READ_SEARCH;
            kept = if narrow.is_empty() { CapabilitySet::DAC_OVERRIDE } else { narrow };
            thread::set_capabilities_secure_bits(CapabilitiesSecureBits::NO_SETUID_FIXUP)?;
        }
        let (uid, gid) = (Uid::from_raw(id), Gid::from_raw(id));
        thread::set_thread_groups(&[])?;
        thread::set_thread_res_gid(gid, gid, gid)?;
        thread::set_thread_res_uid(uid, uid, uid)?;
    }
    thread::set_capabilities(None, CapabilitySets { effective: kept, permitted: kept, inheritable: kept })?;
    if !kept.is_empty() {
        thread::configure_capability_in_ambient_set(kept, true)?;
    }
    Ok(())
}
