//! What a build depends on, and what a built program's behaviour depends on.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde::Serialize;
use walkdir::WalkDir;

use super::invocation::Invocation;
use super::language::Language;
use super::project::WantedProgram;
use super::source::{Source, files_digest};
use super::toolchains::Toolchains;
use crate::diagnostic::Result;
use crate::exec::is_system_path;
use crate::store::{Digest, FileStamp};

/// A granted folder may be a whole disk, so only this many of its entries are looked at.
const MOST_LISTED: usize = 100_000;

/// A compiler or an interpreter as it is installed. Paths are `OsStr`, which need not be UTF-8.
#[derive(Serialize)]
struct ToolKey<'a> {
    path: &'a OsStr,
    stamp: Option<FileStamp>,
}

/// One of the user's variables that name libraries, and the files in those.
#[derive(Serialize)]
struct SearchPathKey<'a> {
    variable: &'a str,
    value: OsString,
    files: Vec<(OsString, FileStamp)>,
}

/// All that decides what a compiler makes, apart from the source.
#[derive(Serialize)]
struct ToolchainKey<'a> {
    command: &'a [String],
    outputs: &'a [String],
    env: &'a BTreeMap<String, String>,
    runtime_files: &'a BTreeMap<String, String>,
    large_data_flags: &'a [String],
    project: &'a Option<WantedProgram>,
    search_paths: Vec<SearchPathKey<'a>>,
    tools: Vec<ToolKey<'a>>,
    /// What was built with more in reach must not be served where there is less.
    is_isolated: bool,
    readable_folders: Vec<&'a OsStr>,
    /// Any file in those folders may be a header.
    readable_files: Vec<(OsString, FileStamp)>,
    /// Whoever asks for cold starts wants no build or result that was made otherwise.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_cold: bool,
}

#[derive(Serialize)]
struct BuildKey<'a> {
    toolchain: String,
    files: String,
    main: &'a OsStr,
    units: Vec<&'a OsStr>,
    /// The warnings about these files are not kept.
    supplied: Vec<&'a OsStr>,
}

/// All that decides how a source behaves when it is built and run on this machine.
#[derive(Serialize)]
struct RunKey<'a> {
    build: String,
    /// The whole row, since its commands, its environment and its patterns can each change a verdict.
    language: &'a Language,
    refusal: &'a Option<String>,
    search_paths: Vec<SearchPathKey<'a>>,
    tools: Vec<ToolKey<'a>>,
    /// A program may read these as it runs. Where there is a compiler, they are in `build` instead.
    readable_files: Vec<(OsString, FileStamp)>,
}

fn tool_keys(invocation: &Invocation) -> Vec<ToolKey<'_>> {
    invocation.tools().map(|tool| ToolKey { path: tool.real.as_os_str(), stamp: tool.stamp }).collect()
}

fn search_path_keys(invocation: &Invocation) -> Vec<SearchPathKey<'_>> {
    let mut keys = Vec::new();
    for search_path in &invocation.search_paths {
        let own_libraries = search_path.used.iter().filter(|library| !is_system_path(library));
        let files = own_libraries.flat_map(|library| stamps_below(library)).collect();
        keys.push(SearchPathKey { variable: &search_path.variable, value: search_path.value(), files });
    }
    keys
}

fn stamps_below(folder: &Path) -> Vec<(OsString, FileStamp)> {
    let mut stamps = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().flatten().take(MOST_LISTED) {
        if let Ok(file) = std::fs::metadata(entry.path())
            && file.is_file()
        {
            stamps.push((entry.into_path().into_os_string(), FileStamp::of(&file)));
        }
    }
    stamps
}

impl Toolchains {
    /// The files in the folders that the user and the language's row let programs read.
    fn readable_files(&self, language: &Language) -> Vec<(OsString, FileStamp)> {
        self.granted.iter().chain(&language.reads).flat_map(|folder| stamps_below(folder)).collect()
    }

    pub(super) fn toolchain_key(&self, language: &Language, compile: &Invocation) -> Result<Digest> {
        let readable: Vec<&PathBuf> = self.granted.iter().chain(&language.reads).collect();
        let mut readable_files = Vec::new();
        if !language.compile.is_empty() {
            readable_files = self.readable_files(language);
        }
        Digest::of(&ToolchainKey {
            command: &language.compile,
            outputs: &language.outputs,
            env: &language.env,
            runtime_files: &language.runtime_files,
            large_data_flags: &language.large_data_flags,
            project: &language.project,
            search_paths: search_path_keys(compile),
            tools: tool_keys(compile),
            is_isolated: self.host.is_isolating(),
            readable_folders: readable.iter().map(|folder| folder.as_os_str()).collect(),
            readable_files,
            is_cold: !self.allows_warm_starts(),
        })
    }

    /// Names the cache entry that holds the build of `source`.
    pub(super) fn build_key(&self, source: &Source, compile: &Invocation) -> Result<Digest> {
        // Without `..`, so that a new field does not compile until someone decides whether it counts.
        // The data files, the kept headers and the class follow from the files,
        // a refused source is never built, and the rest is only shown.
        let Source {
            language,
            files,
            main,
            units,
            supplied,
            data_files: _,
            class: _,
            refusal: _,
            origins: _,
            notes: _,
            guesses: _,
            folder: _,
            users_folder: _,
            sent: _,
            kept_headers: _,
            renamed: _,
        } = source;
        Digest::of(&BuildKey {
            toolchain: self.toolchain_key(language, compile)?.hex(),
            files: files_digest(files)?.hex(),
            main: main.as_os_str(),
            units: units.iter().map(|unit| unit.as_os_str()).collect(),
            supplied: supplied.iter().map(|file| file.as_os_str()).collect(),
        })
    }

    /// A hash of all that decides how `source` behaves. It needs the toolchain, but builds nothing.
    pub fn run_key(&self, source: &Source) -> Result<Digest> {
        let language = &source.language;
        let compile = Invocation::compiler(language, self)?;
        let run = Invocation::runner(language, self)?;
        Digest::of(&RunKey {
            build: self.build_key(source, &compile)?.hex(),
            language,
            refusal: &source.refusal,
            search_paths: search_path_keys(&run),
            tools: tool_keys(&run),
            readable_files: if language.compile.is_empty() { self.readable_files(language) } else { Vec::new() },
        })
    }
}
