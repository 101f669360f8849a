//! A file that is made once, and that lets a compiler skip work in many builds.

use std::convert::Infallible;
use std::path::Path;

use super::invocation::Invocation;
use super::source::Source;
use super::toolchains::Toolchains;
use crate::blob::Blob;
use crate::diagnostic::Result;
use crate::store::{CacheEntry, Digest};

/// A quicker way to make the same build.
pub struct BuildAid {
    /// The compiler finds these files in `{dir}`.
    pub files: CacheEntry,
    /// The source and the command to use in place of the usual ones.
    pub source: Source,
    pub compile: Invocation,
    /// If the compiler's messages hold one of these, the aid may have caused or changed them.
    pub signs: &'static [&'static str],
}

/// An aid's files, by their names. There are none if it could not be made.
pub type AidFiles = Vec<(String, Blob)>;

impl Toolchains {
    /// The aid that suits `source`, if it has been made or is now worth making.
    pub(super) fn build_aid(&self, source: &Source, compile: &Invocation) -> Result<Option<BuildAid>> {
        if !self.allows_warm_starts() || source.language.project.is_some() {
            return Ok(None);
        }
        match self.precompiled_header(source, compile)? {
            Some(aid) => Ok(Some(aid)),
            None => self.class_archive(source, compile),
        }
    }

    /// The files of the aid with this key, if it has been made.
    pub(super) fn find_aid(&self, key: &Digest) -> Option<CacheEntry> {
        self.cache.find(key).filter(has_files)
    }

    /// Counts one more build that could use the aid with this key, and makes the aid if that is the `needed`th.
    ///
    /// Making an aid costs as much as it saves in a few builds, so one is made only for what has come back that often.
    pub(super) fn make_aid_if_due(
        &self,
        key: &Digest,
        needed: u32,
        make: impl FnOnce() -> Result<AidFiles>,
    ) -> Option<CacheEntry> {
        let mut count_key = key.clone();
        count_key.add("builds");
        let builds = self.cache.recall::<u32>(&count_key).unwrap_or(0) + 1;
        self.cache.forget(&count_key);
        if builds < needed {
            // Two jobs may count at once. If one's count is lost, the aid is only made a little later.
            let _ = self.cache.remember(&count_key, &builds);
            return None;
        }
        let made = self.cache.get_or_fill::<Infallible>(key, |writer| {
            for (name, contents) in make()? {
                writer.put(Path::new(&name), &contents)?;
            }
            Ok(Ok(()))
        });
        let Ok(Ok(entry)) = made else {
            // The build can do without, as it must if the disk has no room. An empty entry keeps the aid from being tried again.
            let _ = self.cache.store_files(key, &AidFiles::new());
            return None;
        };
        Some(entry).filter(has_files)
    }
}

fn has_files(entry: &CacheEntry) -> bool {
    entry.path.read_dir().is_ok_and(|mut files| files.next().is_some())
}
