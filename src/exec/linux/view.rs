//! The part of the file system that a run may read, as plain lists for a mount namespace or for Landlock.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::exec::isolation::SandboxPolicy;
use crate::exec::system::SYSTEM_PATTERNS;

/// The devices that every run may read and write.
pub const DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

/// The sandbox provides or withholds these itself, so they are left out when the entries of `/` are granted.
const RESERVED_FOLDERS: [&str; 4] = ["/proc", "/sys", "/dev", "/run"];

/// A chain of this many symbolic links is taken for a loop.
const MAX_LINK_DEPTH: u32 = 40;

/// The files and folders that the runs of a sandbox may read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileView {
    /// These are real files and folders, and none is inside another.
    pub paths: BTreeSet<PathBuf>,
    /// These are the symbolic links that lead to them, each with its target.
    pub links: BTreeMap<PathBuf, PathBuf>,
}

impl FileView {
    pub fn of(policy: &SandboxPolicy) -> Self {
        let hidden: Vec<PathBuf> = policy.hidden.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let mut view = Self::default();
        for path in system_paths().iter().chain(&policy.readable) {
            if let Some(real) = view.resolve(path, 0) {
                view.grant(real, &hidden);
            }
        }
        view.remove_nested();
        view
    }

    /// Returns the real path of `path`, if it exists, and records each symbolic link on the way.
    fn resolve(&mut self, path: &Path, link_depth: u32) -> Option<PathBuf> {
        if link_depth >= MAX_LINK_DEPTH {
            return None;
        }
        let mut real = PathBuf::new();
        for component in path.components() {
            if component == Component::ParentDir {
                real.pop();
                continue;
            }
            real.push(component);
            if fs::symlink_metadata(&real).ok()?.is_symlink() {
                let link = real;
                let target = link.parent()?.join(fs::read_link(&link).ok()?);
                real = self.resolve(&target, link_depth + 1)?;
                self.links.insert(link, real.clone());
            }
        }
        Some(real)
    }

    /// Grants `path`. If something hidden lies below it, grants all of its other contents instead.
    fn grant(&mut self, path: PathBuf, hidden: &[PathBuf]) {
        let contains_hidden = hidden.iter().any(|secret| secret.starts_with(&path) && *secret != path);
        if !contains_hidden {
            self.paths.insert(path);
            return;
        }
        for entry in entries_of(&path) {
            let is_reserved = RESERVED_FOLDERS.iter().any(|reserved| entry == Path::new(reserved));
            if let Ok(target) = fs::read_link(&entry) {
                self.links.insert(entry, target);
            } else if !is_reserved && !hidden.contains(&entry) {
                self.grant(entry, hidden);
            }
        }
    }

    /// Removes the paths and the links that lie inside a granted folder, and so are visible anyway.
    fn remove_nested(&mut self) {
        let granted = self.paths.clone();
        let is_nested = |path: &Path| path.ancestors().skip(1).any(|above| granted.contains(above));
        self.paths.retain(|path| !is_nested(path));
        self.links.retain(|link, _| !is_nested(link));
    }
}

/// The paths of the entries of `folder`, as far as it can be read.
fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    entries.flatten().map(|entry| entry.path()).collect()
}

/// Expands [`SYSTEM_PATTERNS`] for this machine.
fn system_paths() -> Vec<PathBuf> {
    // Several patterns share a folder, which is listed only once.
    let mut listings: BTreeMap<&str, Vec<PathBuf>> = BTreeMap::new();
    let mut paths = Vec::new();
    for pattern in SYSTEM_PATTERNS {
        let Some(prefix) = pattern.strip_suffix('*') else {
            paths.push(pattern.into());
            continue;
        };
        let last_slash = prefix.rfind('/').unwrap_or(0);
        let folder = &prefix[..=last_slash];
        let entries = listings.entry(folder).or_insert_with(|| entries_of(Path::new(folder)));
        for entry in entries {
            if entry.as_os_str().as_encoded_bytes().starts_with(prefix.as_bytes()) {
                paths.push(entry.clone());
            }
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hidden_folder_is_cut_out_of_a_readable_one() {
        let temp = tempfile::tempdir().unwrap();
        let root = temp.path().canonicalize().unwrap();
        for folder in ["tools/bin", "tools/share/problem", "tools/share/words"] {
            fs::create_dir_all(root.join(folder)).unwrap();
        }
        std::os::unix::fs::symlink("tools", root.join("current")).unwrap();
        let view = FileView::of(&SandboxPolicy {
            program: None,
            readable: vec![root.join("current"), root.join("tools/bin"), root.join("absent")],
            hidden: vec![root.join("tools/share/problem"), root.clone()],
            work_bytes: 0,
            max_tasks: 0,
            for_compiler: false,
        });
        let granted: Vec<_> = view.paths.iter().filter_map(|path| path.strip_prefix(&root).ok()?.to_str()).collect();
        assert_eq!(granted, ["tools/bin", "tools/share/words"]);
        assert_eq!(view.links[&root.join("current")], root.join("tools"));
    }
}
