//! Reads what /proc says of a process tree and of the machine. Any process may vanish between two reads.

use std::collections::{HashSet, VecDeque};
use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::exec::workdir::BLOCK_BYTES;

/// The kernel's `PF_FORKNOEXEC`, which is set for a process that has forked and not yet executed a program.
const FORKED_WITHOUT_EXEC: u64 = 0x40;

/// One process, as a sample found it.
#[derive(Debug, Default)]
pub struct ProcessSample {
    pub pid: i32,
    pub parent: i32,
    /// When the process started, in clock ticks since boot.
    pub start_time: u64,
    /// The CPU time of its own threads.
    pub cpu: Duration,
    pub waited_children_cpu: Duration,
    /// The resident size in bytes.
    pub resident: u64,
    pub threads: u32,
    /// Whether one of its threads is running or waiting for a core.
    pub runnable: bool,
    /// Whether it seems to be a child of `vfork` that still runs in its parent's memory.
    pub looks_like_vfork_child: bool,
    /// A thread through which to read its memory and its files, since the first thread may have exited.
    live_thread: i32,
}

/// The resident memory of one process, in bytes.
pub struct ProcessMemory {
    /// Its share of the anonymous and the shared memory that it maps.
    pub anonymous: u64,
    pub mapped_files: u64,
}

/// A file that is open although it no longer has a name.
pub struct DeletedFile {
    pub inode: u64,
    pub bytes: u64,
}

/// The fields of a `stat` file that follow the name.
struct StatFile {
    state: u8,
    /// The fields from [`Self::STATE`] to [`Self::RESIDENT_PAGES`], with 0 for those that are not numbers.
    numbers: Vec<u64>,
}

impl StatFile {
    // The fields are numbered as in proc(5).
    const STATE: usize = 3;
    const PARENT: usize = 4;
    const FLAGS: usize = 9;
    const CHILDREN_USER_TICKS: usize = 16;
    const CHILDREN_SYSTEM_TICKS: usize = 17;
    const START_TIME: usize = 22;
    const RESIDENT_PAGES: usize = 24;

    fn read(path: &str) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        // The name is in brackets, and may hold anything, even a bracket.
        let name_end = memchr::memrchr(b')', &bytes)?;
        let fields = str::from_utf8(bytes.get(name_end + ") ".len()..)?).ok()?;
        let count = Self::RESIDENT_PAGES - Self::STATE + 1;
        let numbers = fields.split(' ').take(count).map(|field| field.parse().unwrap_or(0)).collect();
        Some(Self { state: *fields.as_bytes().first()?, numbers })
    }

    fn field(&self, number: usize) -> u64 {
        self.numbers.get(number - Self::STATE).copied().unwrap_or(0)
    }

    fn is_runnable(&self) -> bool {
        self.state == b'R'
    }

    /// Whether the thread is in an uninterruptible sleep, as it is while it waits in `vfork`.
    fn is_blocked(&self) -> bool {
        self.state == b'D'
    }
}

/// A process that has been found and not yet read.
struct FoundProcess {
    pid: i32,
    /// Whether the thread that started it was in an uninterruptible sleep.
    parent_is_blocked: bool,
}

/// Every descendant of this process. Parents come first, so that a child that is waited for
/// meanwhile is missed once rather than counted twice.
pub fn descendants() -> Vec<ProcessSample> {
    let lookup = ChildLookup::new();
    let own_pid = std::process::id() as i32;
    let mut queue = VecDeque::new();
    for pid in lookup.children(own_pid, own_pid) {
        queue.push_back(FoundProcess { pid, parent_is_blocked: false });
    }
    let mut seen = HashSet::new();
    let mut processes = Vec::new();
    while let Some(found) = queue.pop_front() {
        let pid = found.pid;
        if !seen.insert(pid) {
            continue;
        }
        let mut process = ProcessSample { pid, live_thread: pid, ..ProcessSample::default() };
        for thread in numbered_entries(&format!("/proc/{pid}/task")) {
            let Some(stat) = StatFile::read(&format!("/proc/{pid}/task/{thread}/stat")) else { continue };
            process.add_thread(thread, &stat);
            if thread == pid {
                process.read_first_thread(&stat, &found);
            }
            for child in lookup.children(pid, thread) {
                queue.push_back(FoundProcess { pid: child, parent_is_blocked: stat.is_blocked() });
            }
        }
        process.cpu = cpu_time(pid).unwrap_or_default();
        processes.push(process);
    }
    processes
}

impl ProcessSample {
    fn add_thread(&mut self, thread: i32, stat: &StatFile) {
        self.threads += 1;
        self.runnable |= stat.is_runnable();
        let resident = stat.field(StatFile::RESIDENT_PAGES) * sysconf(libc::_SC_PAGESIZE);
        if resident > self.resident {
            self.resident = resident;
            self.live_thread = thread;
        }
    }

    /// Takes the facts about the whole process from the `stat` of its first thread.
    fn read_first_thread(&mut self, stat: &StatFile, found: &FoundProcess) {
        let ticks = stat.field(StatFile::CHILDREN_USER_TICKS) + stat.field(StatFile::CHILDREN_SYSTEM_TICKS);
        self.waited_children_cpu = Duration::from_millis(ticks * 1000 / sysconf(libc::_SC_CLK_TCK));
        self.parent = stat.field(StatFile::PARENT) as i32;
        self.start_time = stat.field(StatFile::START_TIME);
        let has_not_executed = stat.field(StatFile::FLAGS) & FORKED_WITHOUT_EXEC != 0;
        self.looks_like_vfork_child = found.parent_is_blocked && has_not_executed;
    }

    /// Reads how the memory of the process divides. This is much slower than reading its resident size.
    pub fn memory(&self) -> Option<ProcessMemory> {
        let rollup = read_lossy(&self.path_of("smaps_rollup"));
        let status = read_lossy(&self.path_of("status"));
        let anonymous_kib = anonymous_kib(&rollup, &status)?;
        let mapped_files_kib = number_after(&status, "RssFile:")?;
        Some(ProcessMemory { anonymous: anonymous_kib * 1024, mapped_files: mapped_files_kib * 1024 })
    }

    /// The files on `device` that the process holds open although they have no name.
    pub fn deleted_files(&self, device: u64) -> Vec<DeletedFile> {
        let Ok(descriptors) = fs::read_dir(self.path_of("fd")) else { return Vec::new() };
        let mut deleted = Vec::new();
        for descriptor in descriptors.flatten() {
            let Ok(file) = fs::metadata(descriptor.path()) else { continue };
            if file.nlink() == 0 && file.dev() == device {
                deleted.push(DeletedFile { inode: file.ino(), bytes: file.blocks() * BLOCK_BYTES });
            }
        }
        deleted
    }

    fn path_of(&self, file: &str) -> String {
        format!("/proc/{}/task/{}/{file}", self.pid, self.live_thread)
    }
}

/// A process's share of anonymous and shared memory, from the best figures that its two files have.
fn anonymous_kib(rollup: &str, status: &str) -> Option<u64> {
    if let Some(anonymous) = number_after(rollup, "Pss_Anon:")
        && let Some(shared) = number_after(rollup, "Pss_Shmem:")
    {
        return Some(anonymous + shared);
    }
    // An older kernel gives only the share of all memory together.
    if let Some(share) = number_after(rollup, "Pss:") {
        return Some(share);
    }
    // If no share can be read, the process counts in full.
    Some(number_after(status, "RssAnon:")? + number_after(status, "RssShmem:")?)
}

/// A way to find the children of a process.
enum ChildLookup {
    /// The kernel lists each thread's children.
    KernelLists,
    /// The kernel was built without those lists, so this holds every process of the machine.
    Scanned(Vec<ParentLink>),
}

/// A process and its parent.
struct ParentLink {
    pid: i32,
    parent: i32,
}

impl ChildLookup {
    fn new() -> Self {
        if Path::new("/proc/thread-self/children").exists() { Self::KernelLists } else { Self::scan() }
    }

    fn scan() -> Self {
        let mut links = Vec::new();
        for pid in numbered_entries("/proc") {
            if let Some(stat) = StatFile::read(&format!("/proc/{pid}/stat")) {
                links.push(ParentLink { pid, parent: stat.field(StatFile::PARENT) as i32 });
            }
        }
        Self::Scanned(links)
    }

    /// The children of one thread of process `pid`. A scan cannot tell threads apart, and gives those of all.
    fn children(&self, pid: i32, thread: i32) -> Vec<i32> {
        match self {
            Self::Scanned(links) => links.iter().filter(|link| link.parent == pid).map(|link| link.pid).collect(),
            Self::KernelLists => {
                let text = fs::read_to_string(format!("/proc/{pid}/task/{thread}/children")).unwrap_or_default();
                text.split_whitespace().filter_map(|child| child.parse().ok()).collect()
            }
        }
    }
}

/// Asks libc for a constant of the system. Before Linux 6.4, rustix would need /proc/self/auxv for that,
/// which the runner may not read.
fn sysconf(name: i32) -> u64 {
    // SAFETY: takes a plain number.
    let value = unsafe { libc::sysconf(name) };
    value.max(1) as u64
}

pub fn own_children() -> Vec<i32> {
    let own_pid = std::process::id() as i32;
    ChildLookup::new().children(own_pid, own_pid)
}

/// The resident size of a process in bytes.
pub fn resident_bytes(pid: i32) -> Option<u64> {
    let stat = StatFile::read(&format!("/proc/{pid}/stat"))?;
    Some(stat.field(StatFile::RESIDENT_PAGES) * sysconf(libc::_SC_PAGESIZE))
}

/// The CPU time of all threads of a process. The id 0 means this process.
pub fn cpu_time(pid: i32) -> Option<Duration> {
    // This is the id that `clock_getcpuclockid` would give.
    let clock = (!pid << 3) | 2;
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is valid for writing.
    if unsafe { libc::clock_gettime(clock, &raw mut time) } != 0 {
        return None;
    }
    Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// How many processes and threads the whole machine has.
pub fn tasks_on_machine() -> Option<u64> {
    // The file reads like "0.20 0.18 0.12 1/80 11206", where 80 is the number of tasks.
    let text = fs::read_to_string("/proc/loadavg").ok()?;
    let (_, after_slash) = text.split_once('/')?;
    after_slash.split(' ').next()?.parse().ok()
}

/// The names in `folder` that are numbers.
fn numbered_entries(folder: &str) -> Vec<i32> {
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// The number after `key` on the first line that starts with it.
pub fn number_after(text: &str, key: &str) -> Option<u64> {
    let rest_of_line = text.lines().find_map(|line| line.strip_prefix(key))?;
    rest_of_line.split_whitespace().next()?.parse().ok()
}

/// The text of a file that may hold names which are not UTF-8. It is empty if the file cannot be read.
fn read_lossy(path: &str) -> String {
    let bytes = fs::read(path).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The present contents of a small kernel file that is held open.
pub fn reread(file: &File) -> String {
    let mut buffer = [0; 512];
    let length = file.read_at(&mut buffer, 0).unwrap_or(0);
    String::from_utf8_lossy(&buffer[..length]).into_owned()
}

/// One line of /proc/self/mountinfo.
pub struct MountInfo {
    /// The folder of the file system that is mounted.
    pub root: PathBuf,
    /// Where that folder appears.
    pub point: PathBuf,
    /// The type of the file system.
    pub kind: String,
    /// The options of the file system, separated by commas.
    pub options: String,
}

impl MountInfo {
    /// A line reads "ID PARENT DEVICE ROOT POINT … - KIND SOURCE OPTIONS".
    fn parse(line: &str) -> Option<Self> {
        let (mount, file_system) = line.split_once(" - ")?;
        let mount: Vec<&str> = mount.split(' ').collect();
        let file_system: Vec<&str> = file_system.split(' ').collect();
        let [_id, _parent, _device, root, point, ..] = mount[..] else { return None };
        let [kind, _source, options, ..] = file_system[..] else { return None };
        Some(Self { root: unescape(root), point: unescape(point), kind: kind.into(), options: options.into() })
    }
}

/// Undoes the octal escapes that the kernel writes for white space and backslashes in a path.
fn unescape(path: &str) -> PathBuf {
    path.replace("\\040", " ").replace("\\011", "\t").replace("\\012", "\n").replace("\\134", "\\").into()
}

/// The mounts that this process sees.
pub fn mounts() -> Vec<MountInfo> {
    read_lossy("/proc/self/mountinfo").lines().filter_map(MountInfo::parse).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scan_finds_this_process_under_its_parent() {
        let parent = std::os::unix::process::parent_id() as i32;
        assert!(ChildLookup::scan().children(parent, parent).contains(&(std::process::id() as i32)));
    }
}
