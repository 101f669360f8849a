//! The part of the file system that a run may read, as plain lists for either back end.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::SandboxPolicy;
use crate::exec::system::SYSTEM;

pub const DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct View {
    /// Real files and folders, none inside another.
    pub paths: BTreeSet<PathBuf>,
    /// Symbolic links that lead to them, and their targets.
    pub links: BTreeMap<PathBuf, PathBuf>,
}

impl View {
    pub fn of(policy: &SandboxPolicy) -> Self {
        let hidden: Vec<PathBuf> = policy.hidden.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let mut view = Self::default();
        for path in system_paths().iter().chain(&policy.readable) {
            if let Some(real) = view.follow(path, 0) {
                view.grant(real, &hidden);
            }
        }
        let all = view.paths.clone();
        let covered = |path: &Path| path.ancestors().skip(1).any(|above| all.contains(above));
        view.paths.retain(|path| !covered(path));
        view.links.retain(|link, _| !covered(link));
        view
    }

    /// The real path, noting each link on the way.
    fn follow(&mut self, path: &Path, depth: u32) -> Option<PathBuf> {
        let mut real = PathBuf::new();
        for component in path.components() {
            if component == Component::ParentDir {
                real.pop();
                continue;
            }
            real.push(component);
            if fs::symlink_metadata(&real).ok().filter(|_| depth < 40)?.is_symlink() {
                let target = self.follow(&real.parent()?.join(fs::read_link(&real).ok()?), depth + 1)?;
                self.links.insert(std::mem::replace(&mut real, target.clone()), target);
            }
        }
        Some(real)
    }

    /// Grants `path`; or, if something hidden lies below it, all of its contents but that.
    fn grant(&mut self, path: PathBuf, hidden: &[PathBuf]) {
        if !hidden.iter().any(|secret| secret.starts_with(&path) && *secret != path) {
            self.paths.insert(path);
            return;
        }
        for entry in fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if let Ok(target) = fs::read_link(&entry) {
                self.links.insert(entry, target);
            } else if !hidden.contains(&entry)
                && !["/proc", "/sys", "/dev", "/run"].iter().any(|own| entry == Path::new(own))
            {
                self.grant(entry, hidden);
            }
        }
    }
}

fn system_paths() -> Vec<PathBuf> {
    let mut listings: BTreeMap<&str, Vec<PathBuf>> = BTreeMap::new();
    let mut paths = Vec::new();
    for pattern in SYSTEM {
        let Some(start) = pattern.strip_suffix('*') else {
            paths.push(pattern.into());
            continue;
        };
        let folder = &start[..=start.rfind('/').unwrap_or(0)];
        let list = || fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        let entries = listings.entry(folder).or_insert_with(list).iter();
        paths.extend(entries.filter(|path| path.as_os_str().as_encoded_bytes().starts_with(start.as_bytes())).cloned());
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
        let view = View::of(&SandboxPolicy {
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
