//! One row of the language table: how to recognise, build and run the programs of one language.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use globset::Glob;
use serde::{Deserialize, Serialize};

use super::code::without_comments;
use super::lazy_regex::LazyRegex;
use super::profiler::Profiler;
use super::project::WantedProgram;
use super::warm::WarmStart;
use crate::text::quote;
use crate::units::{Size, Time};

/// The id of the row for executables, and for scripts whose interpreter has no row.
pub const BINARY: &str = "binary";

/// A programming language. Each field but `id` and the last three is a key in `languages.toml`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table that describes a language")]
pub struct Language {
    /// The name of the language's table, such as `cpp`.
    #[serde(skip_deserializing)]
    pub id: String,
    /// The name to show, such as `C++`.
    pub name: String,
    /// The row of a problem's `[limits]` that applies, if that is not the language's own id.
    pub limits_as: Option<String>,
    /// The Debian packages that `pansa setup` installs for the language.
    pub packages: Vec<String>,
    /// The extensions of source files.
    pub extensions: Vec<String>,
    /// Whether the language must be asked for by name, because its extensions usually mean another one.
    pub only_by_name: bool,
    /// The extensions of files that are included by others, and are not compiled on their own.
    pub headers: Vec<String>,
    /// The names on a `#!` line that mean this language.
    pub interpreters: Vec<String>,
    /// The name of a file that marks a folder as a project in this language, such as `Cargo.toml`.
    pub manifest: Option<String>,
    /// Matches a program's entry point, and so finds the main file of a folder.
    pub entry: Option<LazyRegex>,
    /// The lines that are put before a source so that its entry point gives way to that of a grader.
    pub hide_entry: Option<String>,
    /// Captures a name that the compiler or the linker has found no definition of.
    pub missing_name: Option<LazyRegex>,
    /// Captures the name of a header that the compiler has not found.
    pub missing_header: Option<LazyRegex>,
    /// Captures the name of a package or a module that the compiler, or the running program, has not found.
    pub missing_library: Option<LazyRegex>,
    /// The name of a file that says how a program's folders are imported, such as `go.mod`.
    pub module_file: Option<String>,
    /// What the source file must be called, if a program has only one.
    pub file_name: Option<String>,
    /// The ways in which a source file names other local files.
    pub imports: Vec<Import>,
    /// The command that compiles a source, or only checks it. Without one, nothing is compiled.
    pub compile: Vec<String>,
    /// The CPU time that the compiler may take.
    pub compile_time: Option<Time>,
    /// The language's large header. Only with one does GCC precompile the lines that sources begin with.
    pub precompile: Option<String>,
    /// The flags in `compile` that are dropped if the toolchain cannot build even `probe` with them.
    pub optional_flags: Vec<String>,
    /// The flags that replace `optional_flags` if the linker fails because global arrays are too large.
    pub large_data_flags: Vec<String>,
    /// Whether a program that is not linked statically loads libraries from its compiler's installation.
    pub loads_compiler_libraries: bool,
    /// The programs that the `compile` command starts in its turn, such as a linker.
    pub tools: Vec<String>,
    /// Patterns for the files to keep from a build. Without any, the source's own files are kept.
    pub outputs: Vec<String>,
    /// The command that runs a built program.
    pub run: Vec<String>,
    /// Further environment variables for both commands.
    pub env: BTreeMap<String, String>,
    /// Further paths that both commands may read.
    pub reads: Vec<PathBuf>,
    /// The user's variables, such as `CPATH`, that name libraries for the compiler.
    pub compile_paths: Vec<String>,
    /// The user's variables, such as `PYTHONPATH`, that name libraries for a running program.
    pub run_paths: Vec<String>,
    /// The text of further files to put beside each built program, by their names.
    pub runtime_files: BTreeMap<String, String>,
    /// The variables that make the runtime save memory at the cost of time. A run that has passed the memory
    /// limit is repeated with them.
    pub frugal_env: BTreeMap<String, String>,
    /// The memory that the language's runtime needs besides the heap.
    pub runtime_memory: Option<Size>,
    /// Matches stderr when the program was refused memory.
    pub out_of_memory: Option<LazyRegex>,
    /// Matches stderr when an error was not caught.
    pub crash: Option<LazyRegex>,
    /// Matches the start of a stack trace. Only hints use it.
    pub trace_start: Option<LazyRegex>,
    /// Captures what a stack trace gives as the cause. Only hints use it.
    pub cause: Option<LazyRegex>,
    /// Whether a stack trace lists the innermost call last, as Python's does. Only hints use it.
    pub innermost_last: bool,
    /// Matches stderr when the stack overflowed.
    pub stack_overflow: Option<LazyRegex>,
    /// A sentence to add to the hint about a stack overflow.
    pub stack_advice: Option<String>,
    /// Matches a source that sets its own limit on recursion, and so has followed `stack_advice` already.
    pub sets_stack_limit: Option<LazyRegex>,
    /// The text of a further source file that limits the stack to `{stack_bytes}`, where nothing else can.
    pub stack_limiter: Option<String>,
    /// The flags that are added to `compile` to find the cause of a failure.
    pub sanitize: Vec<String>,
    /// A line for a shell that runs the source `{main}` in a debugger, with the file `{input}` on its stdin.
    /// pansa only prints it, so no result depends on it.
    #[serde(skip_serializing)]
    pub debug: Option<String>,
    /// The sampler that finds a slow program's hot line. Only hints use it, so no result depends on it.
    #[serde(skip_serializing)]
    pub profiler: Option<Profiler>,
    /// How a run can do without starting the interpreter anew. A cold run confirms what it finds, so no result depends on it.
    #[serde(skip_serializing)]
    pub warm: Option<WarmStart>,
    /// Whether the language's integers cannot overflow.
    pub unbounded_integers: bool,
    /// What begins a comment that runs to the end of its line.
    pub line_comment: Option<String>,
    /// The text of a program that prints `ok`.
    pub probe: Option<String>,
    /// The text of the `manifest` that `probe` is built with.
    pub probe_manifest: Option<String>,
    /// The compiler that a problem has named in place of the usual one.
    #[serde(skip)]
    pub assignment_compiler: Option<String>,
    /// The flags and libraries that a problem has put into this copy of the row, for messages.
    #[serde(skip)]
    pub assignment_flags: Vec<String>,
    /// This is set in a copy of the row that builds a project by its own Makefile or CMakeLists.txt.
    #[serde(skip)]
    pub project: Option<WantedProgram>,
}

/// One way in which a source file names another, such as C's `#include "list.h"`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Import {
    /// Captures the imported name in its first group.
    pub pattern: LazyRegex,
    /// The paths that the name may mean. `{}` stands for the name, and `{stem}` for the importing file's stem.
    pub files: Vec<String>,
    /// Whether what is captured is a list of names like `a.b`, as in Python.
    #[serde(default)]
    pub dotted: bool,
}

impl Language {
    /// The name by which a problem's spec refers to this language, in `[limits]`, `[grader]` and `[grading]`.
    /// Several languages may be of one family: a Cargo project is `rust` too.
    pub fn family(&self) -> &str {
        self.limits_as.as_deref().unwrap_or(&self.id)
    }

    pub fn is_source(&self, path: &Path) -> bool {
        has_any_extension(path, &self.extensions)
    }

    pub fn is_source_or_header(&self, path: &Path) -> bool {
        self.is_source(path) || has_any_extension(path, &self.headers)
    }

    /// The header, package or module whose absence `messages` complain of, if there is one.
    pub fn library_missed_in(&self, messages: &str) -> Option<String> {
        let mut patterns = [&self.missing_header, &self.missing_library].into_iter().flatten();
        patterns.find_map(|pattern| pattern.captures(messages).into_iter().next())
    }

    pub fn is_module_file(&self, path: &Path) -> bool {
        self.module_file.as_ref().is_some_and(|name| path.ends_with(name))
    }

    /// Whether its build writes files, which are run instead of the sources.
    pub fn is_compiled(&self) -> bool {
        !self.outputs.is_empty()
    }

    /// Whether `text` has the place where a program starts, such as a function `main`.
    pub fn has_entry_point(&self, text: &[u8]) -> bool {
        let Some(entry) = &self.entry else { return false };
        if !entry.is_in(text) {
            return false;
        }
        // Where comments are written as in C, one that is commented out can be told from a real one.
        let has_c_comments = self.missing_name.is_some();
        !has_c_comments || entry.is_in(without_comments(&String::from_utf8_lossy(text)).as_bytes())
    }

    /// Whether `placeholder` occurs in one of the commands, or in `file_name`.
    pub(super) fn mentions(&self, placeholder: &str) -> bool {
        let mut templates = self.compile.iter().chain(&self.run).chain(&self.file_name);
        templates.any(|template| template.contains(placeholder))
    }

    /// Whether the language must be told the names of classes, as Java must.
    pub fn uses_class_names(&self) -> bool {
        // This is the end of both `{class}` and `{public_class}`.
        self.mentions("class}")
    }

    /// Whether it matters which file is the main one. It does not in C, where the linker finds `main`.
    pub(super) fn needs_main_file(&self) -> bool {
        self.mentions("{main}") || self.mentions("{class}") || self.mentions("{siblings}")
    }

    /// What is wrong with this row, if anything, in words that follow "the language NAME".
    pub(super) fn fault(&self) -> Option<String> {
        for regex in self.regexes() {
            if let Err(error) = regex.compile() {
                return Some(format!("has a bad pattern {}: {error}", quote(regex.as_str())));
            }
        }
        for output in &self.outputs {
            if let Err(error) = Glob::new(output) {
                return Some(format!("has a bad output: {error}"));
            }
        }
        for name in self.runtime_files.keys() {
            if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
                return Some(format!("has a runtime file {} outside the program's folder", quote(name)));
            }
        }
        if self.run.is_empty() {
            return Some("needs a `run` command".to_owned());
        }
        None
    }

    fn regexes(&self) -> impl Iterator<Item = &LazyRegex> {
        let optional = [
            &self.entry,
            &self.missing_name,
            &self.missing_header,
            &self.missing_library,
            &self.out_of_memory,
            &self.crash,
            &self.trace_start,
            &self.cause,
            &self.stack_overflow,
        ];
        optional.into_iter().flatten().chain(self.imports.iter().map(|import| &import.pattern))
    }
}

/// Whether `path` has one of `extensions`, in any letter case. They may be written with their dot.
fn has_any_extension(path: &Path, extensions: &[String]) -> bool {
    let Some(extension) = path.extension() else { return false };
    extensions.iter().any(|known| extension.eq_ignore_ascii_case(known.trim_start_matches('.')))
}
