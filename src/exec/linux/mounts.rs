//! Builds the runner's root, from read-only bind mounts of its view and one writable tmpfs.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::fs::StatVfsMountFlags;
use rustix::mount::{self, MountFlags, MountPropagationFlags, UnmountFlags};

use super::errno::checked;
use super::procfs;
use super::view::{DEVICES, FileView};
use crate::exec::isolation::SandboxPolicy;
use crate::exec::support::step;
use crate::exec::workdir;

// This is where a run finds its working folder and its program.
pub const WORK_DIR: &str = "/run/pansa/work";
pub const PROGRAM_DIR: &str = "/run/pansa/program";

/// Where the new root is assembled. This folder exists everywhere, and nothing is taken from below it.
const NEW_ROOT: &str = "/sys";

const NO_SUID_OR_DEVICES: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);

/// The symbolic links that programs expect in /dev, each with its target.
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
    ("/dev/shm", WORK_DIR),
];

/// Replaces the root of this process, which must have mount, PID and UTS namespaces of its own.
pub fn enter_new_root(view: &FileView, policy: &SandboxPolicy) -> io::Result<()> {
    let private = MountPropagationFlags::REC | MountPropagationFlags::PRIVATE;
    step("making mounts private", mount::mount_change("/", private))?;
    step("mounting the root", mount::mount("tmpfs", NEW_ROOT, "tmpfs", NO_SUID_OR_DEVICES, c"mode=755"))?;
    bind_readable_paths(view, policy)?;
    create_links(view)?;
    for mount_point in ["/proc", WORK_DIR] {
        fs::create_dir_all(prepare_in_new_root(Path::new(mount_point))?)?;
    }
    mount_proc()?;

    switch_root()?;
    step("making mounts read-only", make_all_read_only().or_else(|_| remount_each_read_only()))?;
    mount_work_dir(policy.work_bytes)?;
    let _ = rustix::system::sethostname(b"pansa");
    Ok(())
}

fn bind_readable_paths(view: &FileView, policy: &SandboxPolicy) -> io::Result<()> {
    for path in &view.paths {
        bind(path, path)?;
    }
    for device in DEVICES.map(Path::new) {
        bind(device, device)?;
    }
    if let Some(program) = &policy.program {
        bind(program, Path::new(PROGRAM_DIR))?;
    }
    Ok(())
}

fn create_links(view: &FileView) -> io::Result<()> {
    for (link, target) in &view.links {
        create_link(link, target)?;
    }
    for (link, target) in DEVICE_LINKS {
        create_link(Path::new(link), Path::new(target))?;
    }
    Ok(())
}

fn create_link(link: &Path, target: &Path) -> io::Result<()> {
    let link = prepare_in_new_root(link)?;
    // The name may be taken: a grant below /dev/shm has already made that a folder.
    let _ = symlink(target, link);
    Ok(())
}

/// Mounts a /proc in which a run sees only its own processes.
fn mount_proc() -> io::Result<()> {
    let mount_point = Path::new(NEW_ROOT).join("proc");
    let flags = NO_SUID_OR_DEVICES | MountFlags::NOEXEC;
    step("mounting /proc", mount::mount("proc", &mount_point, "proc", flags, c"hidepid=2"))
}

fn switch_root() -> io::Result<()> {
    std::env::set_current_dir(NEW_ROOT)?;
    // With "." for both paths the old root ends up on top of the new one, and needs no folder of its own.
    step("changing the root", rustix::process::pivot_root(".", "."))?;
    step("leaving the old root", mount::unmount(".", UnmountFlags::DETACH))?;
    std::env::set_current_dir("/")
}

fn mount_work_dir(bytes: u64) -> io::Result<()> {
    let options = CString::new(format!("mode=777,size={bytes},nr_inodes={}", workdir::max_files(bytes)))?;
    let mounted = mount::mount("tmpfs", WORK_DIR, "tmpfs", NO_SUID_OR_DEVICES, options.as_c_str());
    step("mounting the working folder", mounted)
}

/// Returns where `path` lies while the new root is assembled, and makes the folders above it.
fn prepare_in_new_root(path: &Path) -> io::Result<PathBuf> {
    let inside = Path::new(NEW_ROOT).join(path.strip_prefix("/").unwrap_or(path));
    if let Some(parent) = inside.parent() {
        fs::create_dir_all(parent)?;
    }
    Ok(inside)
}

/// Makes the file or folder `source` appear at `target` in the new root.
fn bind(source: &Path, target: &Path) -> io::Result<()> {
    let name = format!("binding {}", source.display());
    let mount_point = step(&name, create_mount_point(source, target))?;
    step(&name, mount::mount_bind_recursive(source, &mount_point))
}

/// A folder can be mounted only on a folder, and a file only on a file.
fn create_mount_point(source: &Path, target: &Path) -> io::Result<PathBuf> {
    let mount_point = prepare_in_new_root(target)?;
    if source.is_dir() {
        fs::create_dir_all(&mount_point)?;
    } else if !mount_point.exists() {
        File::create(&mount_point)?;
    }
    Ok(mount_point)
}

fn make_all_read_only() -> io::Result<()> {
    // This is `struct mount_attr`: the flags to set, the flags to clear, the propagation and a user namespace.
    let attributes: [u64; 4] = [libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID, 0, 0, 0];
    let size = size_of_val(&attributes);
    let root = c"/".as_ptr();
    // SAFETY: the path and the attributes outlive the call, and the size is that of the attributes.
    checked(unsafe {
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, root, libc::AT_RECURSIVE, attributes.as_ptr(), size)
    })?;
    Ok(())
}

/// Does the same as [`make_all_read_only`] on kernels before 5.12, which lack `mount_setattr`.
fn remount_each_read_only() -> io::Result<()> {
    for point in procfs::mounts().into_iter().map(|mount| mount.point) {
        // In a user namespace a remount must repeat the flags that it cannot clear.
        let present = rustix::fs::statvfs(&point)?.f_flag;
        let mut flags = MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID;
        flags.set(MountFlags::NODEV, present.contains(StatVfsMountFlags::NODEV));
        flags.set(MountFlags::NOEXEC, present.contains(StatVfsMountFlags::NOEXEC));
        mount::mount_remount(&point, flags, c"")?;
    }
    Ok(())
}
