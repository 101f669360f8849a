//! Turns a user's files into something that runs.
//!
//! 1. [`Source::load`] reads the files into memory, and finds their [`Language`].
//! 2. [`Toolchains::build`] compiles that source in a sandbox, or finds it in the cache, and gives a [`Program`].
//! 3. A [`SandboxedProgram`] runs that program any number of times.
//!
//! A language is a row of `languages.toml`, whose keys are the fields of [`Language`].

mod allowed_files;
mod assignment;
mod blame;
mod build;
mod build_aid;
mod canonical;
mod class_archive;
mod code;
mod compile;
mod conversation;
mod debugger;
mod detect;
mod folder;
mod grader;
mod imports;
mod invocation;
mod java;
mod key;
mod language;
mod language_table;
mod lazy_regex;
mod libraries;
mod linking;
mod load;
mod loose;
mod messages;
mod own_main;
mod placeholders;
mod preamble;
mod precompiled;
mod problem_programs;
mod profiler;
mod project;
mod python_module;
mod reversed;
mod sandboxed_program;
mod sanitizers;
mod source;
mod source_reader;
mod standard;
mod testlib;
mod tool;
mod tool_output;
mod toolchains;
mod typed_command;
mod ulimit;
mod warm;
mod warnings;

pub use allowed_files::AllowedFiles;
pub use assignment::{build_rules_digest, other_compiler_warning};
pub use blame::GraderPart;
pub use build::Program;
pub use canonical::{Syntax, begins_character, comment_length, literal_length};
pub use code::Outline;
pub use compile::{CompileError, CompilerEnd};
pub use conversation::{Conversation, ProgramRun};
pub use grader::{driver_of, grader_digest};
pub use language::Language;
pub use language_table::Languages;
pub use linking::{LinkRequest, LinkedSource};
pub use profiler::{GlobalVariable, Place, Profile, Profiler, Sample};
pub use project::is_build_file;
pub use sandboxed_program::{MemoryUse, RunInput, SandboxedProgram};
pub use sanitizers::{ADDRESS_ERROR, FAILED_ASSERTION, Fill, UNDEFINED_BEHAVIOUR, sanitizer_report};
pub use source::Source;
pub use source_reader::SourceReader;
pub use tool_output::{FolderSigns, is_tool_file};
pub use toolchains::{StartPolicy, TimeSpent, Toolchains};
pub use warm::{WarmPermit, WarmPurpose};
