//! Compares the names of students, problems and files, whatever their case and punctuation.

use std::path::Path;

use crate::problem::{Problem, has_any_extension};

/// What people put between the parts of a name, as in `hw1-mpark` or `20231234_kim`.
pub const SEPARATORS: [char; 3] = ['_', '-', ' '];
/// A name is cut at no more places than this, so that a long one cannot make the matching slow.
pub const MAX_CUTS: usize = 20;

/// The extensions that an editor, a browser or an archiver adds to a whole name, and those that it adds them to.
const WRAPPING_EXTENSIONS: [&str; 12] =
    ["txt", "rtf", "pdf", "docx", "html", "zip", "gz", "bz2", "xz", "zst", "7z", "rar"];
const WRAPPED_EXTENSIONS: [&str; 16] =
    ["tar", "zip", "c", "cc", "cpp", "cxx", "cs", "go", "ipynb", "java", "js", "kt", "py", "rb", "rs", "sh"];

/// The letters and digits of `text` in lower case, which is what stays of a name from one system to the next.
pub fn normalized(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// An id as a spreadsheet leaves it, which drops the leading zeros of a number.
pub fn without_leading_zeros(id: &str) -> &str {
    if id.bytes().all(|byte| byte.is_ascii_digit()) { id.trim_start_matches('0') } else { id }
}

/// The runs of letters and digits in `text`, in lower case.
pub fn words(text: &str) -> Vec<String> {
    text.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// The [`normalized`] names of a problem: its id, and the number of a bundled one such as `boj-2342`.
pub fn problem_names(problem: &Problem) -> Vec<String> {
    let mut names = vec![normalized(&problem.id)];
    if let Some((_, number)) = problem.id.rsplit_once('-')
        && number.len() >= 3
        && number.parse::<u64>().is_ok()
    {
        names.push(normalized(number));
    }
    names
}

/// Whether all of `name`, and not just a part of it, is a name of `problem`.
pub fn is_name_of(problem: &Problem, name: &str) -> bool {
    problem_names(problem).contains(&normalized(name))
}

/// The last part of `path`, without its extension.
pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// `name` without its extension, or without both in `s01.tar.gz` and `s01.py.txt`. Any other dot may be a
/// part of somebody's name, so `mina.park.py` gives `mina.park`.
pub fn without_extensions(name: &str) -> &str {
    let Some((stem, outer)) = name.rsplit_once('.') else { return name };
    if stem.is_empty() {
        return name;
    }
    let Some((inner_stem, inner)) = stem.rsplit_once('.') else { return stem };
    let is_wrapped = has_any_extension(Path::new(name), &WRAPPING_EXTENSIONS)
        && has_any_extension(Path::new(stem), &WRAPPED_EXTENSIONS);
    let is_double = is_wrapped || inner.eq_ignore_ascii_case(outer);
    if is_double && !inner_stem.is_empty() { inner_stem } else { stem }
}
