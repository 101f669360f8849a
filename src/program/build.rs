//! Makes a program from a source, or finds it in the cache.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build_aid::BuildAid;
use super::compile::{CompileError, CompileResult, regular_files};
use super::invocation::Invocation;
use super::language::Language;
use super::placeholders::Placeholders;
use super::source::Source;
use super::toolchains::Toolchains;
use super::warnings::{self, WARNINGS_FILE};
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::store::{CacheEntry, Digest, EntryWriter};

/// A source that has been built. A [`SandboxedProgram`](super::SandboxedProgram) runs it.
pub struct Program {
    pub language: Language,
    /// What the compiler made, or the source's own files if the language keeps no outputs.
    pub(super) files: CacheEntry,
    /// The command that starts the program, and the values of its placeholders.
    pub(super) run: Invocation,
    pub(super) placeholders: Placeholders,
    /// The files that each run finds in its working folder.
    pub(super) data_files: BTreeMap<PathBuf, Blob>,
}

impl Program {
    /// The folder of its files, whose name is a hash of all that the build depends on.
    pub fn cache_path(&self) -> &Path {
        &self.files.path
    }

    /// A hash of what was built. It is the same for two sources that a compiler turns into the same program.
    pub fn digest(&self) -> Result<Digest> {
        let mut digest = Digest::default();
        let mut outputs = regular_files(&self.files.path).failed_to("read the cache")?;
        outputs.retain(|file| file.name != Path::new(WARNINGS_FILE));
        for file in outputs {
            let contents = Blob::open(&self.files.path.join(&file.name)).failed_to("read the cache")?;
            digest.add_blob(&contents).failed_to("read the cache")?;
        }
        Ok(digest)
    }

    /// What the compiler has said about the user's own files, whether it ran just now or the build was in the cache.
    pub fn compiler_warnings(&self) -> String {
        warnings::recall(&self.files)
    }
}

impl Toolchains {
    /// Builds `source`, unless the cache already has that build.
    ///
    /// The inner error means CE. The outer error means that no verdict can be given, as when the compiler
    /// is missing or a project builds several programs.
    pub fn build(&self, source: &Source) -> Result<CompileResult<Arc<Program>>> {
        if let Some(message) = &source.refusal {
            return Ok(Err(CompileError::without_output(message)));
        }
        let language = &source.language;
        let compile = Invocation::compiler(language, self)?;
        let run = Invocation::runner(language, self)?;
        let key = self.build_key(source, &compile)?;
        let files = match self.find_or_compile(&key, source, &compile)? {
            Ok(files) => files,
            Err(failure) => return Ok(Err(failure)),
        };
        let mut placeholders = Placeholders::of(source);
        if language.mentions("{output}") {
            placeholders.set("output", only_output(&files)?);
        }
        let data_files = source.data_files.clone();
        Ok(Ok(Arc::new(Program { language: language.clone(), files, run, placeholders, data_files })))
    }

    fn find_or_compile(
        &self,
        key: &Digest,
        source: &Source,
        compile: &Invocation,
    ) -> Result<CompileResult<CacheEntry>> {
        if let Some(files) = self.cache.find(key) {
            return Ok(Ok(files));
        }
        // The aid's entry is made before the build's entry is begun, because the cache's locks do not nest.
        let aid = self.build_aid(source, compile)?;
        self.cache.get_or_fill(key, |writer| self.write_build(source, compile, aid.as_ref(), writer))
    }

    /// Fills a new cache entry with the build of `source`.
    fn write_build(
        &self,
        source: &Source,
        compile: &Invocation,
        aid: Option<&BuildAid>,
        writer: &EntryWriter,
    ) -> Result<CompileResult<()>> {
        let language = &source.language;
        if language.outputs.is_empty() {
            for (name, contents) in &source.files {
                writer.put(name, contents)?;
            }
        }
        for (name, text) in &language.runtime_files {
            writer.put(Path::new(name), &Blob::from(text.as_bytes()))?;
        }
        if language.compile.is_empty() {
            return Ok(Ok(()));
        }
        if let Some(aid) = aid
            && let Some(outcome) = self.compile_with_aid(aid, writer)?
        {
            return Ok(outcome);
        }
        self.compile_into_cache(source, compile, writer)
    }
}

/// The relative path of the one file that a project's build made.
fn only_output(files: &CacheEntry) -> Result<PathBuf> {
    let mut outputs = regular_files(&files.path).failed_to("read the cache")?;
    outputs.retain(|file| file.name != Path::new(WARNINGS_FILE));
    match outputs.as_slice() {
        [only] => Ok(only.name.clone()),
        _ => {
            let error = Error::input(format!("the project builds {} programs", outputs.len()));
            Err(error.help("it must have exactly one"))
        }
    }
}
