//! A sandbox's working folder: making it where there is no tmpfs, measuring it, emptying it.

use std::ffi::CString;
use std::fs::{self, DirBuilder};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt, chown};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Dir, Mode, OFlags};
use rustix::io::Errno;
use walkdir::WalkDir;
use walkdir::os::unix::MetadataExt;

use super::SandboxPolicy;

const FOLDER: OFlags = OFlags::RDONLY.union(OFlags::DIRECTORY).union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

pub fn max_files(bytes: u64) -> u64 {
    bytes / (64 * 1024)
}

pub fn open(path: &Path) -> io::Result<OwnedFd> {
    Ok(rustix::fs::open(path, FOLDER, Mode::empty())?)
}

/// A temporary folder for a sandbox without a mount namespace; removed when dropped.
pub struct HostFolder {
    root: PathBuf,
    pub work: PathBuf,
    pub program: PathBuf,
}

impl HostFolder {
    pub fn create(temp_dir: &Path, policy: &SandboxPolicy, user: Option<u32>) -> io::Result<Self> {
        let root = tempfile::Builder::new().prefix("pansa-").tempdir_in(temp_dir.canonicalize()?)?.keep();
        let mut folder = Self { work: root.join("work"), program: root.join("program"), root };

        chown(&folder.root, None, user)?;
        fs::set_permissions(&folder.root, PermissionsExt::from_mode(if user.is_some() { 0o710 } else { 0o700 }))?;
        DirBuilder::new().mode(0o700).create(&folder.work)?;
        chown(&folder.work, user, user)?;
        match &policy.program {
            // Another user could not reach it in the cache.
            Some(program) if user.is_some() => copy_tree(program, &folder.program)?,
            Some(program) => folder.program.clone_from(program),
            None => {}
        }
        Ok(folder)
    }
}

impl Drop for HostFolder {
    fn drop(&mut self) {
        let _ = open(&self.root).and_then(|root| empty(&root)).and_then(|()| fs::remove_dir(&self.root));
    }
}

fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.file_type().is_dir() { fs::create_dir(target)? } else { fs::copy(entry.path(), target).map(drop)? }
    }
    Ok(())
}

/// How a working folder was before any run.
pub struct Pristine {
    mode: rustix::fs::RawMode,
}

impl Pristine {
    pub fn of(folder: &OwnedFd) -> io::Result<Self> {
        Ok(Self { mode: rustix::fs::fstat(folder)?.st_mode })
    }

    pub fn restore(&self, folder: &OwnedFd) -> io::Result<()> {
        if rustix::fs::fstat(folder)?.st_mode != self.mode {
            rustix::fs::fchmod(folder, Mode::from_raw_mode(self.mode))?;
        }
        empty(folder)
    }
}

fn entries(folder: impl AsFd) -> io::Result<Vec<CString>> {
    let names = Dir::read_from(folder)?.map(|entry| entry.map(|entry| entry.file_name().to_owned()));
    Ok(names
        .filter(|name| !name.as_ref().is_ok_and(|name| matches!(name.to_bytes(), b"." | b"..")))
        .collect::<Result<_, _>>()?)
}

/// Removes a folder's contents whatever their modes. It never descends more than one level:
/// deeper folders are moved up instead, so no depth can exhaust the stack or the descriptors.
fn empty(top: &OwnedFd) -> io::Result<()> {
    // False for a folder, which is made accessible instead.
    let unlinked = |folder: &OwnedFd, name: &CString| match rustix::fs::unlinkat(folder, name, AtFlags::empty()) {
        // The second is what macOS says of a folder.
        Err(Errno::ISDIR | Errno::PERM) => {
            rustix::fs::chmodat(folder, name, Mode::RWXU, AtFlags::empty()).map(|()| false)
        }
        other => other.map(|()| true),
    };
    let mut left = entries(top)?;
    while let Some(name) = left.pop() {
        if unlinked(top, &name)? {
            continue;
        }
        let folder = rustix::fs::openat(top, &name, FOLDER, Mode::empty())?;
        for inner in entries(&folder)? {
            if !unlinked(&folder, &inner)? {
                let moved = CString::new(format!("{:08x}{:08x}", super::random(), super::random()))?;
                rustix::fs::renameat(&folder, &inner, top, &moved)?;
                left.push(moved);
            }
        }
        rustix::fs::unlinkat(top, &name, AtFlags::REMOVEDIR)?;
    }
    Ok(())
}

#[cfg(target_os = "linux")]
pub fn tmpfs_is_full(folder: &OwnedFd) -> bool {
    rustix::fs::fstatvfs(folder).is_ok_and(|space| space.f_bfree == 0 || space.f_ffree == 0)
}

/// Whether the folder holds `limit` bytes or too many files. One that cannot be read counts as full.
pub fn host_folder_is_full(path: &Path, limit: u64, mut bytes: u64) -> bool {
    let mut files = 0;
    for entry in WalkDir::new(path) {
        match entry.and_then(|entry| entry.metadata()) {
            Ok(file) => bytes += file.blocks() * 512 / file.nlink().max(1),
            Err(error)
                if error
                    .io_error()
                    .is_some_and(|error| matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ENOTDIR))) => {}
            Err(_) => return true,
        }
        files += 1;
        if bytes >= limit || files >= max_files(limit) {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn emptying_copes_with_depth_and_modes_and_follows_no_link() {
        let (temp, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        fs::write(outside.path().join("precious"), "").unwrap();
        std::os::unix::fs::symlink(outside.path(), temp.path().join("link")).unwrap();
        let mut folder = open(temp.path()).unwrap();
        for _ in 0..3000 {
            rustix::fs::mkdirat(&folder, "deeper", Mode::RWXU).unwrap();
            let inner = rustix::fs::openat(&folder, "deeper", FOLDER, Mode::empty()).unwrap();
            folder = inner;
        }
        fs::set_permissions(temp.path().join("deeper/deeper"), PermissionsExt::from_mode(0o0)).unwrap();

        empty(&open(temp.path()).unwrap()).unwrap();
        assert_eq!(fs::read_dir(temp.path()).unwrap().count(), 0);
        assert!(outside.path().join("precious").exists());
    }
}
