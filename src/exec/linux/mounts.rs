//! Builds the runner's root: read-only binds of its view, and one writable tmpfs.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::fs::StatVfsMountFlags;
use rustix::mount::{self, MountFlags, MountPropagationFlags, UnmountFlags};

use super::Setup;
use super::view::DEVICES;
use super::{checked, step, workdir};

pub const WORK: &str = "/run/pansa/work";
pub const PROGRAM: &str = "/run/pansa/program";

/// Where the new root is assembled: it exists everywhere, and nothing is taken from below it.
const ROOT: &str = "/sys";

const SAFE: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);

pub fn enter(setup: &Setup) -> io::Result<()> {
    let private = MountPropagationFlags::REC | MountPropagationFlags::PRIVATE;
    step("making mounts private", mount::mount_change("/", private))?;
    step("mounting the root", mount::mount("tmpfs", ROOT, "tmpfs", SAFE, c"mode=755"))?;

    for path in setup.view.paths.iter().map(PathBuf::as_path).chain(DEVICES.map(Path::new)) {
        bind(path, path)?;
    }
    if let Some(program) = &setup.policy.program {
        bind(program, Path::new(PROGRAM))?;
    }
    let standard = [
        ("/dev/fd", "/proc/self/fd"),
        ("/dev/stdin", "/proc/self/fd/0"),
        ("/dev/stdout", "/proc/self/fd/1"),
        ("/dev/stderr", "/proc/self/fd/2"),
        ("/dev/shm", WORK),
    ];
    let standard = standard.into_iter().map(|(link, target)| (Path::new(link), Path::new(target)));
    for (link, target) in setup.view.links.iter().map(|(link, target)| (&**link, &**target)).chain(standard) {
        // A grant below /dev/shm has already made that a folder.
        let _ = symlink(target, with_parents(link)?);
    }
    for folder in ["/proc", WORK] {
        fs::create_dir_all(with_parents(Path::new(folder))?)?;
    }
    let proc = Path::new(ROOT).join("proc");
    step("mounting /proc", mount::mount("proc", &proc, "proc", SAFE | MountFlags::NOEXEC, c"hidepid=2"))?;

    std::env::set_current_dir(ROOT)?;
    step("changing the root", rustix::process::pivot_root(".", "."))?;
    step("leaving the old root", mount::unmount(".", UnmountFlags::DETACH))?;
    std::env::set_current_dir("/")?;
    step("making mounts read-only", make_all_read_only().or_else(|_| remount_each_read_only()))?;

    let bytes = setup.policy.work_bytes;
    let options = CString::new(format!("mode=777,size={bytes},nr_inodes={}", workdir::max_files(bytes)))?;
    step("mounting the working folder", mount::mount("tmpfs", WORK, "tmpfs", SAFE, &*options))?;
    let _ = rustix::system::sethostname(b"pansa");
    Ok(())
}

/// `path` inside the new root, with the folders above it made.
fn with_parents(path: &Path) -> io::Result<PathBuf> {
    let inside = Path::new(ROOT).join(path.strip_prefix("/").unwrap_or(path));
    inside.parent().map_or(Ok(()), fs::create_dir_all)?;
    Ok(inside)
}

fn bind(source: &Path, target: &Path) -> io::Result<()> {
    let attempt = || -> io::Result<()> {
        let target = with_parents(target)?;
        if source.is_dir() {
            fs::create_dir_all(&target)?;
        } else if !target.exists() {
            File::create(&target)?;
        }
        Ok(mount::mount_bind_recursive(source, &target)?)
    };
    step(&format!("binding {}", source.display()), attempt())
}

fn make_all_read_only() -> io::Result<()> {
    // `struct mount_attr`: flags to set, flags to clear, propagation, user namespace.
    let attributes: [u64; 4] = [libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID, 0, 0, 0];
    // SAFETY: the path and the attributes outlive the call, and the size is theirs.
    let result = unsafe {
        let (path, size) = (c"/".as_ptr(), size_of_val(&attributes));
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, path, libc::AT_RECURSIVE, attributes.as_ptr(), size)
    };
    checked(result).map(drop)
}

/// For kernels before 5.12. In a user namespace a remount must repeat the flags it cannot clear.
fn remount_each_read_only() -> io::Result<()> {
    for point in super::procfs::mounts().into_iter().map(|mount| mount.point) {
        let present = rustix::fs::statvfs(&point)?.f_flag;
        let mut flags = MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID;
        flags.set(MountFlags::NODEV, present.contains(StatVfsMountFlags::NODEV));
        flags.set(MountFlags::NOEXEC, present.contains(StatVfsMountFlags::NOEXEC));
        mount::mount_remount(&point, flags, c"")?;
    }
    Ok(())
}
