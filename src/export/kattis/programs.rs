//! The package's validators. Each of the problem's own programs gets a `build` script, and a `run` script that
//! translates between its protocol and Kattis's.

use std::collections::BTreeSet;
use std::path::Path;

use super::data::DataPlan;
use super::plain_name;
use crate::diagnostic::{Error, Result};
use crate::export::{ExportedPackage, PackageFile};
use crate::input::python_validator;
use crate::problem::{Problem, ProgramRef, Protocol};
use crate::program::{Source, Toolchains};
use crate::text::shell_word;

const SCRIPT_START: &str = "#!/bin/sh\nhere=$(dirname \"$0\")\n";

pub fn add_input_validators(
    package: &mut ExportedPackage,
    problem: &Problem,
    toolchains: &Toolchains,
    plan: &DataPlan,
) -> Result<()> {
    let files_before = package.files.len();
    if let Some(whole) = &problem.input {
        let mut narrowed = Vec::new();
        for group in &plan.groups {
            if let Some(index) = group.ranges_of {
                narrowed.push((group.folder.clone(), whole.narrowed(&problem.groups[index].narrowings)?));
            }
        }
        package.add_script("input_validators/description.py", &python_validator(whole, &narrowed));
    }
    for (index, validator) in problem.validators.iter().enumerate() {
        let name = &validator.program.name;
        let args: BTreeSet<&[String]> = problem
            .tests
            .iter()
            .map(|test| test.options.validator_args.get(name).map_or(&[][..], Vec::as_slice))
            .collect();
        let [args] = Vec::from_iter(args)[..] else {
            package
                .losses
                .push(format!("the validator {name} is left out, since its arguments differ from test to test"));
            continue;
        };
        let folder = format!("input_validators/{}-{}", index + 1, plain_name(name).replace('.', "-"));
        let command = add_program(package, &folder, &validator.program, toolchains)?;
        let accepting = if validator.protocol == Protocol::Kattis { 42 } else { 0 };
        let run = format!("{SCRIPT_START}{command}{}\n[ $? = {accepting} ] && exit 42\nexit 43\n", words(args));
        package.add_script(format!("{folder}/run"), &run);
    }
    if package.files.len() == files_before {
        package
            .losses
            .push("nothing checks the inputs, and problemtools demands that; describe them with `input`".into());
    }
    Ok(())
}

pub fn add_output_validator(package: &mut ExportedPackage, problem: &Problem, toolchains: &Toolchains) -> Result<()> {
    let check = &problem.check;
    let Some(program) = check.programs().next() else { return Ok(()) };
    let is_interactor = check.interactor.is_some();
    let folder = if is_interactor { "output_validators/interactor" } else { "output_validators/checker" };
    let command = add_program(package, folder, program, toolchains)?;
    let args = words(&check.args);

    let mut run = SCRIPT_START.to_owned();
    if check.protocol == Protocol::Kattis {
        run += &format!("exec {command} \"$1\" \"$2\" \"$3\"{args}\n");
    } else {
        run += "output=$(mktemp)\ntrap 'rm -f \"$output\"' EXIT\n";
        if !is_interactor {
            run += "cat >\"$output\"\n";
        }
        run += &format!("{command} \"$1\" \"$output\" \"$2\"{args} 2>\"$3/judgemessage.txt\"\n");
        let rejecting = if check.protocol == Protocol::Plain { "*" } else { "1 | 2 | 4 | 8" };
        run += &format!("case $? in\n    0) exit 42 ;;\n    {rejecting}) exit 43 ;;\nesac\nexit 1\n");
    }
    package.add_script(format!("{folder}/run"), &run);
    if check.protocol == Protocol::Testlib && mentions_quitp(&toolchains.jury_program_source(program)?) {
        let name = &program.name;
        package.losses.push(format!("{name} has `quitp`, and a score that it gives is a judge error in the package"));
    }
    if check.trims_for_checker() {
        package.losses.push("the checker now gets outputs with the spaces at the ends of their lines".into());
    }
    Ok(())
}

/// Whether a program names testlib's function for giving a score, outside testlib itself.
fn mentions_quitp(source: &Source) -> bool {
    let mut own_files = source.files.keys().filter(|file| !file.ends_with("testlib.h"));
    own_files.any(|file| source.text(file).contains("quitp"))
}

/// Each of `args` after a space, as a shell needs it.
fn words(args: &[String]) -> String {
    args.iter().map(|arg| format!(" {}", shell_word(arg))).collect()
}

/// Adds a program's files and its `build` script. Returns the command that runs it.
fn add_program(
    package: &mut ExportedPackage,
    folder: &str,
    program: &ProgramRef,
    toolchains: &Toolchains,
) -> Result<String> {
    let source = toolchains.jury_program_source(program)?;
    let has_own_scripts = ["build", "run"].iter().any(|script| source.files.contains_key(Path::new(script)));
    let (build, run) = match commands(&source) {
        _ if has_own_scripts => own_scripts(&source),
        Some(commands) => commands,
        None => {
            let message =
                format!("pansa cannot write a build script for {}, which is in {}", program.name, source.language.name);
            return Err(Error::input(message).help("make it a folder with `build` and `run` scripts"));
        }
    };
    for (file, contents) in &source.files {
        let name = file.to_string_lossy();
        package.files.push(match &*name {
            "build" | "run" => (format!("{folder}/own-{name}"), PackageFile::Script(contents.clone())),
            _ => (format!("{folder}/{name}"), PackageFile::Plain(contents.clone())),
        });
    }
    package.add_script(format!("{folder}/build"), &format!("{SCRIPT_START}cd \"$here\" || exit 1\n{build}\n"));
    Ok(run)
}

/// A program's own `build` may write a `run`, which must not take the place of the one that translates.
fn own_scripts(source: &Source) -> (String, String) {
    let mut build = String::from("set -e\n");
    if source.files.contains_key(Path::new("build")) {
        build += "mv run translating-run\n./own-build\nif [ -e run ]; then mv run own-run; fi\nmv translating-run run";
    }
    (build, "\"$here/own-run\"".into())
}

/// The commands that build and run `source` on an ordinary judge's machine.
fn commands(source: &Source) -> Option<(String, String)> {
    let word = |path: &Path| shell_word(&path.to_string_lossy());
    let main = word(&source.main);
    let units = source.units.iter().map(|unit| word(unit)).collect::<Vec<String>>().join(" ");
    let standard = source.language.compile.iter().rfind(|flag| flag.starts_with("-std=")).map_or("", String::as_str);
    let compiled = |build: String| Some((build, "\"$here/program\"".to_owned()));
    let interpreted = |interpreter: &str| Some((String::new(), format!("{interpreter} \"$here\"/{main}")));
    match source.language.id.as_str() {
        "c" => compiled(format!("gcc -O2 {standard} -o program {units} -lm")),
        "cpp" => compiled(format!("g++ -O2 {standard} -I. -o program {units}")),
        "rust" => compiled(format!("rustc -O --edition=2021 --crate-name=program -o program {main}")),
        "go" => compiled(format!("go build -o program {units}")),
        "java" => Some((
            format!("javac -encoding UTF-8 -d . {units}"),
            format!("java -Xss64m -cp \"$here\" {}", shell_word(&source.class)),
        )),
        "python" | "pypy" => interpreted("python3 -B"),
        "javascript" => interpreted("node"),
        "ruby" => interpreted("ruby"),
        _ => None,
    }
}
