//! Compiles a staged copy of a source in a sandbox, and keeps what comes out in the cache.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use globset::{GlobBuilder, GlobSetBuilder};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::language::Language;
use super::source::Source;
use super::template::Values;
use super::toolchain::Invocation;
use super::{Toolchains, Work};
use crate::blob::{Blob, Spool};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::{RunLimits, Sandbox, SandboxPolicy, Status};
use crate::store::{CacheEntry, EntryWriter};
use crate::units::{GIB, MIB, Size};

const COMPILE_TIME: Duration = Duration::from_secs(30);
const MAX_BUILT: u64 = 512 * MIB;

pub struct Program {
    pub language: Language,
    pub(super) files: CacheEntry,
    pub(super) run: Invocation,
    pub(super) values: Values,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompileError {
    pub message: String,
    /// What the compiler printed.
    pub output: String,
}

impl Toolchains {
    /// The outer error is never the source's fault.
    pub fn build(&self, source: &Source) -> Result<Result<Arc<Program>, CompileError>> {
        if let Some(message) = source.refusal.clone() {
            return Ok(Err(CompileError { message, output: String::new() }));
        }
        let language = &source.language;
        let compile = Invocation::resolve(&language.compile, &language.tools, self)?;
        let run = Invocation::resolve(&language.run, &[], self)?;
        let key = self.build_key(source, &compile)?;
        let files = match self.cache.find(&key) {
            Some(files) => files,
            None => {
                // Before the entry is begun, since the cache's locks do not nest.
                let headers = self.precompiled(source, &compile, self.toolchain_key(language, &compile)?)?;
                match self.cache.entry(&key, |writer| self.fill(source, compile, headers.as_ref(), writer))? {
                    Ok(files) => files,
                    Err(failure) => return Ok(Err(failure)),
                }
            }
        };
        let mut values = Values::of(source);
        if language.mentions("{output}") {
            match regular_files(&files.path).failed_to("read the cache")?.as_slice() {
                [(only, _)] => values = values.with("output", only),
                several => {
                    return Err(Error::input(format!("the project builds {} programs", several.len()))
                        .help("it must have exactly one"));
                }
            }
        }
        Ok(Ok(Arc::new(Program { language: language.clone(), files, run, values })))
    }

    fn fill(
        &self,
        source: &Source,
        compile: Invocation,
        headers: Option<&CacheEntry>,
        writer: &EntryWriter,
    ) -> Result<Result<(), CompileError>> {
        let language = &source.language;
        if language.outputs.is_empty() {
            source.files.iter().try_for_each(|(name, contents)| writer.put(name, contents))?;
        }
        if language.compile.is_empty() {
            return Ok(Ok(()));
        }
        if let Some(headers) = headers {
            let mut quicker = compile.clone();
            quicker.words.insert(1, "-I{dir}".into());
            let built = self.in_sandbox(language, &compile, Some(&headers.path), |sandbox| {
                self.compile(sandbox, source, quicker, writer)
            });
            // Whatever may be the header's doing is tried again without it.
            let is_own_fault = |failure: &CompileError| {
                failure.output.contains("error")
                    && !["PCH", ".gch", "header.h", "internal compiler"].iter().any(|it| failure.output.contains(it))
            };
            if built.as_ref().is_ok_and(|built| built.as_ref().err().is_none_or(is_own_fault)) {
                return built;
            }
        }
        self.in_sandbox(language, &compile, None, |sandbox| self.compile(sandbox, source, compile.clone(), writer))
    }

    /// The file `output`, if `source` compiles.
    pub(super) fn compile_alone(&self, source: &Source, compile: &Invocation, output: &str) -> Result<Option<Blob>> {
        self.in_sandbox(&source.language, compile, None, |sandbox| {
            Ok(compile_in(sandbox, source, compile, self)?.is_none().then(|| sandbox.take(Path::new(output))).flatten())
        })
    }

    fn in_sandbox<T>(
        &self,
        language: &Language,
        compile: &Invocation,
        headers: Option<&Path>,
        work: impl FnOnce(&mut Sandbox) -> Result<T>,
    ) -> Result<T> {
        let policy = SandboxPolicy {
            max_tasks: 1024,
            for_compiler: true,
            program: headers.map(Path::to_owned),
            ..compile.policy(language, self, 2 * GIB)
        };
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().extract_if(.., |(known, _)| *known == policy).next();
        let mut sandbox = spare.map_or_else(|| self.host.start(&policy), |(_, sandbox)| Ok(sandbox))?;
        let done = work(&mut sandbox)?;
        if sandbox.clear().is_ok() {
            idle().push((policy, sandbox));
        }
        Ok(done)
    }

    fn compile(
        &self,
        sandbox: &mut Sandbox,
        source: &Source,
        mut compile: Invocation,
        writer: &EntryWriter,
    ) -> Result<Result<(), CompileError>> {
        let language = &source.language;
        while let Some(failure) = compile_in(sandbox, source, &compile, self)? {
            // A toolchain that cannot build the simplest program must not cost anybody a CE.
            let Some(probe) = Source::probe(language) else {
                return Ok(Err(failure));
            };
            let Some(broken) = compile_in(sandbox, &probe, &compile, self)? else { return Ok(Err(failure)) };
            if !compile.words.iter().any(|word| language.optional_flags.contains(word)) {
                return Err(Error::input(format!(
                    "`{}` cannot build even the simplest {} program",
                    compile.words[0], language.name
                ))
                .output(broken.output)
                .help("repair it; if it needs files from elsewhere, grant them with `--allow-read`"));
            }
            compile.words.retain(|word| !language.optional_flags.contains(word));
        }
        keep_outputs(sandbox, language, writer)
    }
}

fn compile_in(
    sandbox: &mut Sandbox,
    source: &Source,
    compile: &Invocation,
    toolchains: &Toolchains,
) -> Result<Option<CompileError>> {
    let cpu = source.language.compile_time.map_or(COMPILE_TIME, |time| time.0);
    let limits =
        RunLimits { cpu, wall: cpu * 2, memory: 2 * GIB, stdout: 16 * MIB, stderr: Some(16 * MIB), stack: None };
    let command = compile.command(&source.language, &Values::of(source), sandbox, &limits);
    sandbox.clear().failed_to("stage the source")?;
    source.files.iter().try_for_each(|(name, contents)| sandbox.put(name, contents)).failed_to("stage the source")?;
    let run = sandbox.run(command, &limits, &Blob::default(), Spool::default()).failed_to("run the compiler")?;

    toolchains.spend(Work::Compiling, run.usage.wall);
    let message = match (run.usage.stop, run.usage.status) {
        (None, Status::Exited(0)) => return Ok(None),
        (None, Status::Exited(_)) => "the compiler rejected it".to_owned(),
        _ => format!("the compiler {}", run.usage.describe_end(&limits)),
    };
    let printed = [run.stdout.slice(0, 32 * 1024).failed_to("read the compiler's messages")?, run.stderr].concat();
    let output = String::from_utf8_lossy(&printed).replace(&format!("{}/", sandbox.work_dir().display()), "");
    Ok(Some(CompileError { message, output }))
}

/// Links are not followed: a build script could point one anywhere.
fn regular_files(folder: &Path) -> io::Result<Vec<(PathBuf, u64)>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        files.push((entry.path().strip_prefix(folder).map_err(io::Error::other)?.to_owned(), entry.metadata()?.len()));
    }
    Ok(files)
}

fn keep_outputs(sandbox: &Sandbox, language: &Language, writer: &EntryWriter) -> Result<Result<(), CompileError>> {
    if language.outputs.is_empty() {
        return Ok(Ok(()));
    }
    let mut wanted = GlobSetBuilder::new();
    for glob in language.outputs.iter().flat_map(|pattern| GlobBuilder::new(pattern).literal_separator(true).build()) {
        wanted.add(glob);
    }
    let wanted = wanted.build().map_err(io::Error::other).failed_to("match the build's outputs")?;
    let mut files = regular_files(&sandbox.files()).failed_to("read the build's outputs")?;
    files.retain(|(name, _)| wanted.is_match(name));
    let refuse = |message: String| Ok(Err(CompileError { message, output: String::new() }));
    if files.is_empty() {
        return refuse("the compiler made no program".into());
    }
    if files.iter().map(|(_, size)| size).sum::<u64>() > MAX_BUILT {
        return refuse(format!("the compiled program is larger than {}", Size(MAX_BUILT)));
    }
    for (name, _) in files {
        writer.put(&name, &Blob::open(&sandbox.files().join(&name)).failed_to("read the build's outputs")?)?;
    }
    Ok(Ok(()))
}
