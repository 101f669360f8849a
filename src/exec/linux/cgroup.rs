//! A cgroup for each sandbox, always below pansa's own. It is a backstop and not the measure: it
//! also counts cached files, and misses libraries that somebody else loaded first.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::procfs;

/// The folders in which to make a sandbox's cgroups.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Parents {
    V1 { memory: PathBuf, pids: Option<PathBuf>, cpu: Option<PathBuf> },
    V2(PathBuf),
}

impl Parents {
    pub fn version(&self) -> u8 {
        if matches!(self, Self::V2(_)) { 2 } else { 1 }
    }
}

/// The right to make cgroups, for as long as the judge runs.
pub struct Delegation {
    pub parents: Parents,
    /// Version 2 gives controllers only to the children of an empty cgroup, so the judge steps down into this.
    leaf: Option<PathBuf>,
}

impl Delegation {
    pub fn find() -> Option<Self> {
        let memberships = fs::read_to_string("/proc/self/cgroup").ok()?;
        let mounts = procfs::mounts();
        let own = |controller: &str| own_folder(&memberships, &mounts, controller);
        match own("memory") {
            Some(memory) => {
                Some(Self { parents: Parents::V1 { memory, pids: own("pids"), cpu: own("cpuacct") }, leaf: None })
            }
            None => Self::version_2(own("")?),
        }
    }

    fn version_2(own: PathBuf) -> Option<Self> {
        let lists = |file: &str, word: &str| {
            fs::read_to_string(own.join(file)).is_ok_and(|text| text.split_whitespace().any(|it| it == word))
        };
        if lists("cgroup.subtree_control", "memory") {
            return Some(Self { parents: Parents::V2(own), leaf: None });
        }
        let alone = fs::read_to_string(own.join("cgroup.procs")).ok()?.trim() == std::process::id().to_string();
        if !alone || !lists("cgroup.controllers", "memory") {
            return None;
        }
        let leaf = own.join(format!("pansa-judge-{:08x}", super::random()));
        fs::create_dir(&leaf).ok()?;
        let delegation = Self { parents: Parents::V2(own.clone()), leaf: Some(leaf.clone()) };
        fs::write(leaf.join("cgroup.procs"), "0").ok()?;
        fs::write(own.join("cgroup.subtree_control"), "+memory").ok()?;
        let _ = fs::write(own.join("cgroup.subtree_control"), "+pids");
        Some(delegation)
    }
}

impl Drop for Delegation {
    fn drop(&mut self) {
        if let (Parents::V2(own), Some(leaf)) = (&self.parents, &self.leaf) {
            for (file, text) in
                [("cgroup.subtree_control", "-memory"), ("cgroup.subtree_control", "-pids"), ("cgroup.procs", "0")]
            {
                let _ = fs::write(own.join(file), text);
            }
            let _ = fs::remove_dir(leaf);
        }
    }
}

/// This process's cgroup for a version 1 controller, or for version 2 given "", if it is writable.
fn own_folder(memberships: &str, mounts: &[procfs::Mount], controller: &str) -> Option<PathBuf> {
    let names = |list: &str| list.split(',').any(|name| name == controller);
    let path = memberships.lines().find_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        names(controllers).then_some(Path::new(path))
    })?;
    let serves = |mount: &&procfs::Mount| match controller {
        "" => mount.kind == "cgroup2",
        _ => mount.kind == "cgroup" && names(&mount.options),
    };
    let folder =
        mounts.iter().filter(serves).find_map(|mount| Some(mount.point.join(path.strip_prefix(&mount.root).ok()?)))?;
    rustix::fs::access(&folder, rustix::fs::Access::WRITE_OK).is_ok().then_some(folder)
}

/// One sandbox's cgroups; removed when dropped.
pub struct Cgroup {
    folders: Vec<PathBuf>,
    memory: PathBuf,
    cpu: Option<PathBuf>,
    version_2: bool,
}

impl Cgroup {
    pub fn create(parents: &Parents, max_tasks: u32) -> io::Result<Self> {
        let name = format!("pansa-{:08x}", super::random());
        let (memory, pids, cpu) = match parents {
            Parents::V1 { memory, pids, cpu } => (memory, pids.as_ref(), cpu.as_ref()),
            Parents::V2(all) => (all, Some(all), Some(all)),
        };
        let below = |parent: &PathBuf| parent.join(&name);
        let mut cgroup =
            Self { folders: Vec::new(), memory: below(memory), cpu: cpu.map(below), version_2: parents.version() == 2 };
        for folder in [Some(memory), pids, cpu].into_iter().flatten().map(below) {
            if !cgroup.folders.contains(&folder) {
                fs::create_dir(&folder)?;
                cgroup.folders.push(folder);
            }
        }
        // Both are extras that a kernel may lack. The runner is one of the tasks.
        let _ = pids.map(|parent| fs::write(below(parent).join("pids.max"), (max_tasks + 1).to_string()));
        let _ = fs::write(cgroup.memory.join(cgroup.file("memory.swappiness", "memory.swap.max")), "0");
        Ok(cgroup)
    }

    fn file(&self, version_1: &'static str, version_2: &'static str) -> &'static str {
        if self.version_2 { version_2 } else { version_1 }
    }

    /// Moves the runner in for good, so that a run pays nothing to be inside.
    pub fn join(&self) -> io::Result<Membership> {
        let cpu = self.cpu.as_ref().map(|folder| File::open(folder.join(self.file("cpuacct.usage", "cpu.stat"))));
        let membership = Membership {
            limit: OpenOptions::new()
                .write(true)
                .open(self.memory.join(self.file("memory.limit_in_bytes", "memory.max")))?,
            events: File::open(self.memory.join(self.file("memory.oom_control", "memory.events")))?,
            cpu: cpu.transpose()?,
            current_limit: 0,
            kills: 0,
        };
        for folder in &self.folders {
            // Moving one thread through `tasks` spares a wait of milliseconds for a global lock.
            fs::write(folder.join(self.file("tasks", "cgroup.procs")), "0")?;
        }
        Ok(membership)
    }
}

impl Drop for Cgroup {
    fn drop(&mut self) {
        for folder in &self.folders {
            let _ = fs::remove_dir(folder);
        }
    }
}

/// The runner's open control files, which outlast its view of /sys.
pub struct Membership {
    limit: File,
    events: File,
    cpu: Option<File>,
    current_limit: u64,
    kills: u64,
}

impl Membership {
    pub fn limit_memory(&mut self, bytes: u64) -> io::Result<()> {
        if self.current_limit != bytes {
            self.limit.write_all_at(bytes.to_string().as_bytes(), 0)?;
            self.current_limit = bytes;
        }
        Ok(())
    }

    /// Whether the kernel has killed for memory since the last call.
    pub fn has_killed(&mut self) -> bool {
        let kills = procfs::field(&procfs::reread(&self.events), "oom_kill ").unwrap_or(0);
        kills > std::mem::replace(&mut self.kills, kills)
    }

    /// The CPU time of every run so far, even of children that nobody waited for.
    pub fn cpu(&self) -> Option<Duration> {
        // Reading its own clock also brings the runner's share of the total up to date.
        let runner = procfs::cpu_time(0)?;
        let text = procfs::reread(self.cpu.as_ref()?);
        let nanoseconds = text.trim().parse().ok().map(Duration::from_nanos);
        let total = nanoseconds.or_else(|| procfs::field(&text, "usage_usec ").map(Duration::from_micros))?;
        Some(total.saturating_sub(runner))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn own_folder_allows_for_a_container_that_mounts_only_its_part() {
        let temp = tempfile::tempdir().unwrap();
        fs::create_dir(temp.path().join("job")).unwrap();
        let mount = procfs::Mount {
            root: "/docker/1".into(),
            point: temp.path().into(),
            kind: "cgroup".into(),
            options: "rw,cpu,cpuacct".into(),
        };
        let find =
            |controller| own_folder("3:cpu,cpuacct:/docker/1/job\n0::/\n", std::slice::from_ref(&mount), controller);
        assert_eq!([find("cpuacct"), find("memory"), find("")], [Some(temp.path().join("job")), None, None]);
    }
}
