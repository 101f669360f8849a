//! Which files on this machine may become part of a source.

use std::path::{Path, PathBuf};

use crate::problem::ProgramRef;

/// The number of files that one source may have.
pub const MAX_FILES: usize = 5000;

/// The files that a source may bring along, by including them or by linking to them. All paths are canonical.
#[derive(Clone, Debug, Default)]
pub struct AllowedFiles {
    /// No file at or below one of these paths is allowed.
    pub forbidden: Vec<PathBuf>,
    /// If this is set, no file outside this folder is allowed. It is set for a source that is not trusted.
    pub within: Option<PathBuf>,
}

impl AllowedFiles {
    /// The files that one of a problem's own programs may use.
    pub(super) fn of(program: &ProgramRef) -> Self {
        Self { forbidden: Vec::new(), within: program.within.clone() }
    }

    /// Whether the file at the canonical path `real` is allowed.
    pub fn allows(&self, real: &Path) -> bool {
        let is_forbidden = self.forbidden.iter().any(|path| real.starts_with(path));
        let is_inside = self.within.as_ref().is_none_or(|root| real.starts_with(root));
        is_inside && !is_forbidden
    }
}
