//! The folders of the system that every run may read.

use std::path::Path;

/// Programs, libraries and the data of common runtimes. Not all of /usr, /etc or /opt: problems,
/// submissions and credentials live there too. A final `*` matches any ending.
pub const SYSTEM: &[&str] = &[
    "/bin",
    "/lib*",
    "/usr/bin",
    "/usr/lib*",
    "/usr/include",
    "/usr/local/bin",
    "/usr/local/lib*",
    "/usr/local/include",
    "/usr/share/java",
    "/usr/share/nodejs",
    "/usr/share/perl*",
    "/usr/share/zoneinfo",
    "/etc/alternatives",
    "/etc/java*",
    "/etc/ld.so.cache",
    "/etc/ld-musl*",
    "/nix/store",
];

/// Whether every run can read this real path anyway.
pub fn is_system_path(path: &Path) -> bool {
    SYSTEM.iter().any(|pattern| match pattern.strip_suffix('*') {
        Some(start) => path.as_os_str().as_encoded_bytes().starts_with(start.as_bytes()),
        None => path.starts_with(pattern),
    })
}
