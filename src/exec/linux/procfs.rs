//! What /proc says of a process tree. Any process may vanish between two reads.

use std::collections::{HashSet, VecDeque};
use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

const FORKED_WITHOUT_EXEC: u64 = 0x40;

#[derive(Debug, Default)]
pub struct Process {
    pub pid: i32,
    pub parent: i32,
    /// With `pid`, tells it from an earlier process of that number.
    pub started: u64,
    pub cpu: Duration,
    pub waited_children_cpu: Duration,
    pub resident: u64,
    pub threads: u32,
    pub runnable: bool,
    /// It looks like a child of `vfork`, still running in its parent's memory.
    pub may_borrow_memory: bool,
    /// A thread that still has its memory: the first may have exited.
    pub live_thread: i32,
}

/// The fields of a `stat` file that follow the name, which may hold anything.
struct Stat {
    state: u8,
    numbers: Vec<u64>,
}

impl Stat {
    fn read(path: String) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        let rest = str::from_utf8(bytes.get(memchr::memrchr(b')', &bytes)? + 2..)?).ok()?;
        let numbers = rest.split(' ').take(22).map(|field| field.parse().unwrap_or(0)).collect();
        Some(Self { state: *rest.as_bytes().first()?, numbers })
    }

    /// Numbered as in proc(5).
    fn field(&self, number: usize) -> u64 {
        self.numbers.get(number - 3).copied().unwrap_or(0)
    }
}

/// Every descendant of this process. Parents come first, so that a child that is waited for
/// meanwhile is missed once rather than counted twice.
pub fn descendants() -> Vec<Process> {
    let family = Family::new();
    let own = std::process::id() as i32;
    let mut queue: VecDeque<_> = family.children(own, own).into_iter().map(|pid| (pid, false)).collect();
    let (mut seen, mut processes) = (HashSet::new(), Vec::new());
    while let Some((pid, parent_is_blocked)) = queue.pop_front() {
        if !seen.insert(pid) {
            continue;
        }
        let mut process = Process { pid, live_thread: pid, ..Process::default() };
        for thread in numbered_entries(&format!("/proc/{pid}/task")) {
            let Some(stat) = Stat::read(format!("/proc/{pid}/task/{thread}/stat")) else { continue };
            process.add_thread(thread, &stat, parent_is_blocked);
            queue.extend(family.children(pid, thread).into_iter().map(|child| (child, stat.state == b'D')));
        }
        process.cpu = cpu_time(pid).unwrap_or_default();
        processes.push(process);
    }
    processes
}

impl Process {
    fn add_thread(&mut self, thread: i32, stat: &Stat, parent_is_blocked: bool) {
        self.threads += 1;
        self.runnable |= stat.state == b'R';
        let resident = stat.field(24) * setting(libc::_SC_PAGESIZE);
        if resident > self.resident {
            (self.resident, self.live_thread) = (resident, thread);
        }
        if thread == self.pid {
            let ticks = stat.field(16) + stat.field(17);
            self.waited_children_cpu = Duration::from_millis(ticks * 1000 / setting(libc::_SC_CLK_TCK));
            self.parent = stat.field(4) as i32;
            self.started = stat.field(22);
            self.may_borrow_memory = parent_is_blocked && stat.field(9) & FORKED_WITHOUT_EXEC != 0;
        }
    }

    /// Its share of the anonymous and shared memory that it maps, and the files that it maps.
    pub fn private_and_file_memory(&self) -> Option<(u64, u64)> {
        let read = |file| fs::read(format!("/proc/{}/task/{}/{file}", self.pid, self.live_thread)).unwrap_or_default();
        let [rollup, status] = ["smaps_rollup", "status"].map(|file| String::from_utf8_lossy(&read(file)).into_owned());
        let share = field(&rollup, "Pss_Anon:").zip(field(&rollup, "Pss_Shmem:")).map(|(anon, shared)| anon + shared);
        let whole = || Some(field(&status, "RssAnon:")? + field(&status, "RssShmem:")?);
        let private = share.or_else(|| field(&rollup, "Pss:")).or_else(whole)?;
        Some((private * 1024, field(&status, "RssFile:")? * 1024))
    }

    /// The inodes and sizes of the files that it holds open on `device` although they have no name.
    pub fn nameless_files(&self, device: u64) -> Vec<(u64, u64)> {
        let entries =
            fs::read_dir(format!("/proc/{}/task/{}/fd", self.pid, self.live_thread)).into_iter().flatten().flatten();
        let files = entries.filter_map(|entry| fs::metadata(entry.path()).ok());
        files
            .filter(|file| file.nlink() == 0 && file.dev() == device)
            .map(|file| (file.ino(), file.blocks() * 512))
            .collect()
    }
}

enum Family {
    /// The kernel lists each thread's children.
    Listed,
    /// It was built without that: every process, with its parent.
    Scanned(Vec<(i32, i32)>),
}

impl Family {
    fn new() -> Self {
        if Path::new("/proc/thread-self/children").exists() { Self::Listed } else { Self::scan() }
    }

    fn scan() -> Self {
        let with_parent = |pid| Some((pid, Stat::read(format!("/proc/{pid}/stat"))?.field(4) as i32));
        Self::Scanned(numbered_entries("/proc").into_iter().filter_map(with_parent).collect())
    }

    fn children(&self, pid: i32, thread: i32) -> Vec<i32> {
        match self {
            Self::Scanned(all) => all.iter().filter(|(_, parent)| *parent == pid).map(|(child, _)| *child).collect(),
            Self::Listed => {
                let text = fs::read_to_string(format!("/proc/{pid}/task/{thread}/children")).unwrap_or_default();
                text.split_whitespace().filter_map(|child| child.parse().ok()).collect()
            }
        }
    }
}

/// From libc: before Linux 6.4, rustix would need /proc/self/auxv, which the runner may not read.
fn setting(name: i32) -> u64 {
    // SAFETY: takes a plain number.
    unsafe { libc::sysconf(name) }.max(1) as u64
}

pub fn own_children() -> Vec<i32> {
    let own = std::process::id() as i32;
    Family::new().children(own, own)
}

/// The CPU time of all threads of a process; 0 means this one.
pub fn cpu_time(pid: i32) -> Option<Duration> {
    // The id that `clock_getcpuclockid` would give.
    let clock = (!pid << 3) | 2;
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is valid for writing.
    let result = unsafe { libc::clock_gettime(clock, &raw mut time) };
    (result == 0).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// How many processes and threads the whole machine has.
pub fn tasks_on_machine() -> Option<u64> {
    fs::read_to_string("/proc/loadavg").ok()?.split_once('/')?.1.split(' ').next()?.parse().ok()
}

pub fn numbered_entries(folder: &str) -> Vec<i32> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .collect()
}

/// The number after `key` on the line that starts with it.
pub fn field(text: &str, key: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
}

/// The present contents of a small kernel file.
pub fn reread(file: &File) -> String {
    let mut buffer = [0; 512];
    let length = file.read_at(&mut buffer, 0).unwrap_or(0);
    String::from_utf8_lossy(&buffer[..length]).into_owned()
}

pub struct Mount {
    /// The folder of the file system that is mounted.
    pub root: PathBuf,
    pub point: PathBuf,
    pub kind: String,
    pub options: String,
}

pub fn mounts() -> Vec<Mount> {
    let unescape = |path: &str| {
        path.replace("\\040", " ").replace("\\011", "\t").replace("\\012", "\n").replace("\\134", "\\").into()
    };
    let parse = |line: &str| {
        let (place, source) = line.split_once(" - ")?;
        let (mut place, mut source) = (place.split(' '), source.split(' '));
        let (root, point) = (unescape(place.nth(3)?), unescape(place.next()?));
        Some(Mount { root, point, kind: source.next()?.into(), options: source.nth(1)?.into() })
    };
    String::from_utf8_lossy(&fs::read("/proc/self/mountinfo").unwrap_or_default()).lines().filter_map(parse).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scan_finds_this_process_under_its_parent() {
        let parent = std::os::unix::process::parent_id() as i32;
        assert!(Family::scan().children(parent, parent).contains(&(std::process::id() as i32)));
    }
}
