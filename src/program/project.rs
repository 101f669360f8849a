//! Builds a student's C or C++ project by its own Makefile or CMakeLists.txt, where the problem allows that.
//!
//! Such a project is an ordinary [`Source`], whose copy of the language's row has another `compile` command. So it is
//! built in the same sandbox, and is cached and judged like any other.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use serde::Serialize;

use super::compile::{CompileError, CompileResult, regular_files};
use super::language::Language;
use super::language_table::Languages;
use super::source::Source;
use super::source_reader::SourceReader;
use super::{folder, load, tool};
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::problem::{BuildRules, BuildTool, Problem, has_extension};
use crate::store::EntryWriter;
use crate::text::{quote, shell_word, text_of};
use crate::units::Time;

const BUILD_SCRIPT: &str = ".pansa/build.sh";
/// The build finds a script of pansa's under each of these names, which adds the problem's flags.
const COMPILERS: [&str; 6] = ["cc", "gcc", "clang", "c++", "g++", "clang++"];
/// CMake tries the compilers out before it builds anything.
const COMPILE_TIME: Time = Time(std::time::Duration::from_secs(120));
/// A shared library's version has at most three numbers, and it is kept under a name without any too.
const MAX_LIBRARY_NAMES: usize = 4;
/// The name under which the chosen program is kept.
const KEPT_PROGRAM: &str = "main";

/// Each captures a program or a package that a build has asked for, and that this machine lacks.
const SIGNS_OF_MISSING_TOOL: [&str; 6] = [
    r"(?m)^make(?:\[\d+\])?: ([\w.+-]+): (?:No such file or directory|Command not found)",
    r"(?m)(?:sh|exec): (?:\d+: |line \d+: )?([\w.+-]+): (?:command )?not found",
    r"Could NOT find (\S+)",
    r#"package configuration file provided by\s+"([^"]+)""#,
    r"cannot find -l([\w.+-]+)",
    r"cannot find \S*/(libclang_rt[\w.-]+)",
];

/// How to tell which of the programs that a project builds is the solution.
#[derive(Clone, Debug, Serialize)]
pub struct WantedProgram {
    /// The name that the spec gives.
    named: Option<String>,
    problem_id: String,
}

/// Whether `path`, which holds `contents`, makes its folder a project for `tool`.
pub fn is_build_file(tool: BuildTool, path: &Path, contents: &[u8]) -> bool {
    if !tool.reads(path) {
        return false;
    }
    match tool {
        // Such a Makefile names folders on the student's own machine.
        BuildTool::Make => !contents.starts_with(b"# CMAKE generated file"),
        // The file of a subfolder does not have this command.
        BuildTool::Cmake => Regex::new(r"(?im)^\s*project\s*\(").is_ok_and(|start| start.is_match(&text_of(contents))),
    }
}

impl Source {
    /// Reads the project that `path` is the folder or the build file of, if `problem` lets it build itself.
    pub fn load_project(
        path: &Path,
        problem: &Problem,
        languages: &Languages,
        reader: &SourceReader,
    ) -> Result<Option<Self>> {
        let is_named = problem.build_tools().any(|tool| tool.reads(path)) && path.is_file();
        let dir = if is_named { Path::new(".").join(path).with_file_name("") } else { path.to_owned() };
        let mut entries = fs::read_dir(&dir).into_iter().flatten().flatten();
        if !entries.any(|entry| problem.build_tools().any(|tool| tool.reads(&entry.path()))) {
            return Ok(None);
        }

        let mut files = folder::read_project(&dir, languages, reader)?;
        files.retain(|name, contents| !is_build_output(name, contents));
        // One C++ file among C files makes it a C++ program, but not the other way round.
        let mut rows = ["cpp", "c"].into_iter().filter_map(|id| languages.get(id).ok());
        let Some(row) = rows.find(|row| files.keys().any(|file| row.is_source(file))) else { return Ok(None) };
        let Some(rules) = problem.builds.get(row.family()) else { return Ok(None) };

        for &tool in &rules.projects {
            for name in files.keys().filter(|name| name.iter().count() == 1 && tool.reads(name)) {
                let text = reader.read(&dir.join(name))?;
                if !is_build_file(tool, name, &text) {
                    continue;
                }
                let text = for_any_cmake(&text_of(&text));
                let language = project_language(row, tool, name, &text, rules, problem);
                let name = name.clone();
                files.insert(name, Blob::from(text.as_bytes()));
                let mut source = Self::new(language, files, PathBuf::new(), Vec::new());
                source.users_folder = dir.strip_prefix(".").unwrap_or(&dir).to_owned();
                source.guesses.extend(reader.encoding_warning(&dir));
                return Ok(Some(source));
            }
        }
        Ok(None)
    }

    /// Adds the script that starts the build tool, and those that stand in for the compilers. A Makefile may set
    /// `CFLAGS` or ignore it, so only in this way do the problem's flags and libraries reach every project.
    pub(super) fn add_compiler_wrappers(&mut self, flags: &[String], libraries: &[String]) {
        let flags: Vec<String> = flags.iter().map(|flag| shell_word(flag).to_string()).collect();
        // The build may work in any folder, and its home is the project's.
        let from_anywhere =
            |library: &String| if library.starts_with("-l") { library.clone() } else { format!("\"$HOME\"/{library}") };
        let libraries: Vec<String> = libraries.iter().map(from_anywhere).collect();
        let wrapper = include_str!("project/compiler.sh")
            .replace("PANSA_LIBRARIES", &libraries.join(" "))
            .replace("PANSA_FLAGS", &flags.join(" "));
        let named = self.language.assignment_compiler.clone();
        for compiler in COMPILERS.into_iter().chain(named.as_deref()) {
            self.supply(Path::new(".pansa/bin").join(compiler), Blob::from(wrapper.as_bytes()));
        }
        self.supply(PathBuf::from(BUILD_SCRIPT), Blob::from(include_str!("project/build.sh").as_bytes()));
    }
}

/// A copy of `row` that has `tool` build a project. `text` is what its `build_file` holds.
fn project_language(
    row: &Language,
    tool: BuildTool,
    build_file: &Path,
    text: &str,
    rules: &BuildRules,
    problem: &Problem,
) -> Language {
    let mut language = row.clone();
    let build_file = build_file.to_string_lossy().into_owned();
    language.name = format!("{}, {}", row.name, tool.command());
    language.compile = ["sh", BUILD_SCRIPT, tool.command(), &build_file].map(String::from).to_vec();
    language.tools = ["make", tool.command()].map(String::from).to_vec();
    language.tools.extend(rules.compiler.as_deref().or(tool::named_by(&row.compile)).map(str::to_owned));
    if let Some(compiler) = &rules.compiler {
        language.env.insert(if row.id == "c" { "CC" } else { "CXX" }.to_owned(), compiler.clone());
    }
    language.compile_time = Some(COMPILE_TIME);
    language.optional_flags.clear();
    language.large_data_flags.clear();
    language.sanitize.clear();
    language.env.insert("LD_LIBRARY_PATH".to_owned(), "{dir}".to_owned());
    language.project = Some(WantedProgram { named: rules.program.clone(), problem_id: problem.id.clone() });

    let probe = format!("main.{}", row.extensions.first().map_or("", String::as_str));
    match tool {
        BuildTool::Make => {
            // By itself make builds only the first target, which may be another exercise.
            let target = rules.program.as_ref().unwrap_or(&problem.id);
            let is_rule = |line: &str| line.split_once(':').is_some_and(|(name, _)| name.trim_end() == target);
            let mut simplest = "probe".to_owned();
            if text.lines().any(is_rule) {
                language.compile.push(target.clone());
                simplest.clone_from(target);
            }
            let compiler = if row.id == "c" { "$(CC)" } else { "$(CXX)" };
            language.probe_manifest = Some(format!("{simplest}:\n\t{compiler} -o probe {probe}\n"));
        }
        BuildTool::Cmake => {
            language.reads.extend(cmake_modules());
            let enabled = if row.id == "c" { "C" } else { "CXX" };
            language.probe_manifest = Some(format!(
                "cmake_minimum_required(VERSION 3.10)\nproject(probe {enabled})\nadd_executable(probe {probe})\n"
            ));
        }
    }
    language.manifest = Some(build_file);
    language
}

/// The folders such as `/usr/share/cmake-3.25`, without which CMake does not start.
fn cmake_modules() -> Vec<PathBuf> {
    let Some(cmake) = tool::on_path("cmake").and_then(|path| path.canonicalize().ok()) else { return Vec::new() };
    let Some(prefix) = cmake.ancestors().nth(2) else { return Vec::new() };
    let mut folders = Vec::new();
    for entry in fs::read_dir(prefix.join("share")).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(b"cmake") && entry.path().join("Modules").is_dir() {
            folders.push(entry.path().join("Modules"));
            folders.push(entry.path().join("Templates"));
        }
    }
    folders.sort();
    folders
}

/// An IDE writes the version of its own CMake as the oldest that will do. A range asks for the same behaviour, as
/// far as the installed one has it.
fn for_any_cmake(text: &str) -> String {
    let minimum = r"(?i)(cmake_minimum_required\s*\(\s*VERSION\s+)((?:3\.[1-9]\d|[4-9]\.\d+)(?:\.\d+)*)([\s)])";
    let Ok(minimum) = Regex::new(minimum) else { return text.to_owned() };
    minimum.replace(text, "${1}3.10...${2}${3}").into_owned()
}

/// Whether a build on the student's own machine has made this file. Make might take it to be up to date, and pansa
/// would then run something else than the sources say.
fn is_build_output(name: &Path, contents: &Blob) -> bool {
    let start = contents.slice(0, 8).unwrap_or_default();
    load::is_machine_code(&start)
        || name.ends_with("CMakeCache.txt")
        || ["a", "d", "exe", "gch", "o", "obj"].iter().any(|extension| has_extension(name, extension))
}

/// A build that needs what this machine lacks says nothing about the student's work.
pub fn require_installed_tools(failure: &CompileError) -> Result<()> {
    for sign in SIGNS_OF_MISSING_TOOL {
        if let Some(found) = Regex::new(sign).ok().and_then(|sign| sign.captures(&failure.output)) {
            let message = format!("the project's build needs {}, which is not installed", quote(&found[1]));
            return Err(Error::judge(message).output(failure.output.clone()));
        }
    }
    Ok(())
}

/// Copies the wanted program from `work_dir` to `writer`, with any shared libraries that the project has built.
pub fn keep_program(work_dir: &Path, wanted: &WantedProgram, writer: &EntryWriter) -> Result<CompileResult<()>> {
    let mut programs = Vec::new();
    let mut libraries = Vec::new();
    for file in regular_files(work_dir).failed_to("read the build's outputs")? {
        // CMake's own trial programs lie in there.
        if file.name.iter().any(|folder| folder == "CMakeFiles") || !is_executable(&work_dir.join(&file.name)) {
            continue;
        }
        if library_names(&file.name).is_empty() { programs.push(file) } else { libraries.push(file) }
    }
    let names: Vec<String> = programs.iter().map(|file| plain_name(&file.name)).collect();
    let chosen = match wanted.choose(&names)? {
        Ok(index) => programs.swap_remove(index),
        Err(failure) => return Ok(Err(failure)),
    };
    if let Some(failure) = CompileError::of_size(libraries.iter().chain([&chosen])) {
        return Ok(Err(failure));
    }
    let open = |name: &Path| Blob::open(&work_dir.join(name)).failed_to("read the build's outputs");
    for library in &libraries {
        for name in library_names(&library.name) {
            writer.put(Path::new(&name), &open(&library.name)?)?;
        }
    }
    writer.put(Path::new(KEPT_PROGRAM), &open(&chosen.name)?)?;
    Ok(Ok(()))
}

/// The names by which a program may ask for the shared library at `path`. For `libm.so.6.1` they are that,
/// `libm.so.6` and `libm.so`. A file that is no such library has none.
fn library_names(path: &Path) -> Vec<String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let parts: Vec<&str> = name.split('.').collect();
    let Some(ending) = parts.iter().rposition(|part| *part == "so").filter(|&ending| ending > 0) else {
        return Vec::new();
    };
    (ending..parts.len()).take(MAX_LIBRARY_NAMES).map(|last| parts[..=last].join(".")).collect()
}

fn is_executable(path: &Path) -> bool {
    let may_run = fs::metadata(path).is_ok_and(|file| file.permissions().mode() & 0o100 != 0);
    may_run && load::read_header(path).is_ok_and(|header| load::is_native_executable(&header))
}

/// A program's name without its folder, and without an ending that only says that it is a program.
fn plain_name(program: &Path) -> String {
    let has_ending = has_extension(program, "exe") || has_extension(program, "out");
    let name = if has_ending { program.file_stem() } else { program.file_name() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

impl WantedProgram {
    /// The index of the solution among the `names` of the built programs. The outer error leaves it to the teacher.
    fn choose(&self, names: &[String]) -> Result<CompileResult<usize>> {
        if names.is_empty() {
            return Ok(Err(CompileError::without_output("the project's build made no program")));
        }
        let wanted = plain_name(Path::new(self.named.as_ref().unwrap_or(&self.problem_id)));
        let mut candidates: Vec<usize> = (0..names.len()).collect();
        if names.iter().any(|name| name.eq_ignore_ascii_case(&wanted)) {
            candidates.retain(|&index| names[index].eq_ignore_ascii_case(&wanted));
        } else if names.len() > 1 {
            candidates.retain(|&index| !names[index].to_lowercase().contains("test"));
        }
        if let [only] = candidates[..] {
            return Ok(Ok(only));
        }
        let mut listed: Vec<String> = names.iter().take(10).map(quote).collect();
        listed.sort();
        let message = format!("the project builds several programs: {}", listed.join(", "));
        Err(Error::input(message).help("`program` in the spec's [build] table names the one to run"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_several_programs_the_named_one_is_run_and_none_is_guessed() {
        let choose = |named: Option<&str>, built: &str| {
            let wanted = WantedProgram { named: named.map(String::from), problem_id: "sum".into() };
            let names: Vec<String> = built.split(' ').map(|name| plain_name(Path::new(name))).collect();
            wanted.choose(&names).ok().map(|chosen| chosen.unwrap())
        };
        assert_eq!(choose(None, "a.out"), Some(0));
        assert_eq!(choose(None, "max bin/Sum.exe"), Some(1));
        assert_eq!(choose(None, "run_tests lab1"), Some(1));
        assert_eq!(choose(Some("b"), "sum b"), Some(1));
        assert_eq!(choose(None, "a b"), None);
    }

    #[test]
    fn a_shared_library_is_known_by_each_of_its_names() {
        assert_eq!(library_names(Path::new("lib/libu.so.1.2")), ["libu.so", "libu.so.1", "libu.so.1.2"]);
        assert!(library_names(Path::new("a.so/so")).is_empty());
    }

    #[test]
    fn only_a_single_recent_version_becomes_a_range() {
        let rewritten = |version: &str| for_any_cmake(&format!("cmake_minimum_required(VERSION {version})"));
        assert_eq!(rewritten("3.31.6"), "cmake_minimum_required(VERSION 3.10...3.31.6)");
        for version in ["2.8", "3.5 FATAL_ERROR", "3.20...3.28"] {
            assert!(rewritten(version).ends_with(&format!("VERSION {version})")));
        }
    }
}
