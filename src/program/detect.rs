//! Tells the language of a single file, from its `#!` line or its name.

use std::path::Path;

use super::allowed_files::AllowedFiles;
use super::language::{BINARY, Language};
use super::language_table::Languages;
use crate::diagnostic::{Error, Result};

const CHOOSE_HELP: &str = "choose with `--lang`";
const WINDOWS_MAGIC: &[u8] = b"MZ";

/// The language of the file at `path`. A file that fits no row of the table may still be run as a script.
pub fn language_of(path: &Path, contents: &[u8], languages: &Languages, allowed: &AllowedFiles) -> Result<Language> {
    let Some(language) = known_language(path, contents, languages) else {
        return script_language(path, contents, languages, allowed);
    };
    if path.extension().is_some_and(|extension| extension == "C") {
        let error = Error::input(format!("{} may be C or C++: `.C` is used for both", path.display()));
        return Err(error.help(CHOOSE_HELP));
    }
    Ok(language.clone())
}

/// The row that the file's `#!` line means, or else its extension, or else its name as a project's manifest.
fn known_language<'a>(path: &Path, contents: &[u8], languages: &'a Languages) -> Option<&'a Language> {
    if let Some(command) = shebang(contents)
        && let Some(language) = languages.by_interpreter(without_folder(&command[0]))
    {
        return Some(language);
    }
    languages.by_extension(path).or_else(|| languages.by_manifest(path))
}

/// A language made up for this file, which runs it with the interpreter on its `#!` line.
pub fn script_language(
    path: &Path,
    contents: &[u8],
    languages: &Languages,
    allowed: &AllowedFiles,
) -> Result<Language> {
    let Some(mut command) = shebang(contents) else { return Err(unknown_language(path, contents, languages)) };
    // The interpreter becomes readable in the sandbox, so a `#!` line must not be a way to reach any other file.
    // Without its folder, the interpreter is looked for on PATH.
    let is_untrusted = allowed.within.is_some();
    if is_untrusted || Path::new(&command[0]).canonicalize().is_ok_and(|real| !allowed.allows(&real)) {
        command[0] = without_folder(&command[0]).to_owned();
    }
    let binary = languages.get(BINARY)?.clone();
    command.extend_from_slice(&binary.run);
    Ok(Language { name: "script".into(), run: command, ..binary })
}

fn unknown_language(path: &Path, contents: &[u8], languages: &Languages) -> Error {
    if contents.starts_with(WINDOWS_MAGIC) {
        return Error::input(format!("{} is a Windows program", path.display())).help("judge its source instead");
    }
    Error::input(format!("cannot tell the language of {}", path.display()))
        .help(format!("{CHOOSE_HELP} ({}), or begin a script with `#!`", languages.ids().join(", ")))
}

/// The interpreter on a `#!` line, and then its arguments. The list is never empty.
fn shebang(contents: &[u8]) -> Option<Vec<String>> {
    let rest = contents.strip_prefix(b"#!")?;
    // `#![` begins an attribute in Rust.
    if rest.starts_with(b"[") {
        return None;
    }
    let line = rest.split(|&byte| byte == b'\n').next()?;
    let mut words: Vec<String> = String::from_utf8_lossy(line).split_whitespace().map(str::to_owned).collect();
    if words.first()?.ends_with("/env") {
        // The interpreter comes after `env` and its own options and variables.
        let env_args = words[1..].iter().take_while(|word| word.starts_with('-') || word.contains('=')).count();
        words.drain(..=env_args);
    }
    if words.is_empty() { None } else { Some(words) }
}

fn without_folder(interpreter: &str) -> &str {
    interpreter.rsplit_once('/').map_or(interpreter, |(_, name)| name)
}
