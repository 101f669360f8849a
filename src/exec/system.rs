//! The folders of the system that every run may read.

use std::path::Path;

/// These hold programs, libraries and the data of common runtimes. They do not cover all of /usr, /etc or
/// /opt, because problems, submissions and credentials live there too. A final `*` matches any ending.
pub const SYSTEM_PATTERNS: &[&str] = &[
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

/// Whether every run can read `path` without a grant. The path must have no symbolic links in it.
pub fn is_system_path(path: &Path) -> bool {
    SYSTEM_PATTERNS.iter().any(|pattern| match pattern.strip_suffix('*') {
        Some(start) => path.as_os_str().as_encoded_bytes().starts_with(start.as_bytes()),
        None => path.starts_with(pattern),
    })
}
