//! Plain archives of tests, as olympiads publish them. Files are paired by their names alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use walkdir::WalkDir;

use super::draft::{Case, Draft};
use super::root::{Root, name_of};
use crate::diagnostic::{Error, Result};
use crate::problem::test_order;

const INPUT_WORDS: [&str; 3] = ["in", "input", "inputs"];
const ANSWER_WORDS: [&str; 10] =
    ["out", "output", "outputs", "ans", "answer", "answers", "sol", "ok", "exp", "expected"];
const SAMPLE_WORDS: [&str; 5] = ["sample", "samples", "example", "examples", "dummy"];
const SOURCES: [&str; 8] = ["c", "cc", "cpp", "h", "py", "java", "pas", "dpr"];

#[derive(Default)]
struct Pair {
    inputs: Vec<PathBuf>,
    answers: Vec<PathBuf>,
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty())
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| SOURCES.iter().any(|source| extension.eq_ignore_ascii_case(source)))
}

/// Whether a file is an answer, and its path without the words that say so. The last such word decides.
fn role(relative: &str, letters: &Regex) -> Option<(bool, String)> {
    let path = relative.to_lowercase();
    let path = path.strip_suffix(".txt").unwrap_or(&path);
    let stem = path.strip_suffix(".a").unwrap_or(path);
    let is_role = |word: &str| INPUT_WORDS.contains(&word) || ANSWER_WORDS.contains(&word);
    let is_bare_number = name_of(stem.as_ref()).bytes().all(|byte| byte.is_ascii_digit());
    let is_answer = match words(stem).filter(|word| is_role(word)).last() {
        _ if is_source(path.as_ref()) => return None,
        _ if stem != path => true,
        Some(word) => ANSWER_WORDS.contains(&word),
        None if is_bare_number => false,
        None => return None,
    };
    let rest = letters.replace_all(
        stem,
        |found: &regex_lite::Captures<'_>| if is_role(&found[1]) { String::new() } else { found[0].to_owned() },
    );
    let parts = rest.split('/').map(|part| part.trim_matches(['.', '_', '-', ' '])).filter(|part| !part.is_empty());
    Some((is_answer, Some(parts.collect::<Vec<_>>().join("/")).filter(|name| !name.is_empty()).unwrap_or("1".into())))
}

fn pairs(dir: &Path, files: impl IntoIterator<Item = PathBuf>) -> BTreeMap<String, Pair> {
    let mut pairs = BTreeMap::<String, Pair>::new();
    let Ok(letters) = Regex::new("([a-z]+)[._-]?") else { return pairs };
    for file in files {
        if let Some((is_answer, name)) = role(&file.strip_prefix(dir).unwrap_or(&file).to_string_lossy(), &letters) {
            let pair = pairs.entry(name).or_default();
            if is_answer { &mut pair.answers } else { &mut pair.inputs }.push(file);
        }
    }
    pairs
}

/// Whether some input and its answer lie at most `depth` below `dir`.
pub fn is_numbered(dir: &Path, depth: usize) -> bool {
    let is_shown = |entry: &walkdir::DirEntry| entry.depth() == 0 || !name_of(entry.path()).starts_with('.');
    let files = WalkDir::new(dir).max_depth(depth).into_iter().filter_entry(is_shown).take(100_000).flatten();
    let found = pairs(dir, files.filter(|entry| !entry.file_type().is_dir()).map(walkdir::DirEntry::into_path));
    found.values().any(|pair| !pair.inputs.is_empty() && !pair.answers.is_empty())
}

/// Whether its name says that outputs are not simply to be compared.
pub fn is_judges_program(file: &Path) -> bool {
    let name = name_of(&file.with_extension("")).to_lowercase();
    ["check", "checker", "chk", "interactor", "grader", "manager"].contains(&&*name)
        && (is_source(file) || file.extension().is_none_or(|it| it == "exe"))
}

/// A folder or a word that all tests share is the problem's name, and must not show them to students.
fn name_samples(cases: &mut [Case]) {
    while let Some(top) = cases.first().and_then(|first| first.name.split_once('/')).map(|(top, _)| format!("{top}/"))
        && cases.iter().all(|case| case.name.starts_with(&top))
    {
        cases.iter_mut().for_each(|case| drop(case.name.drain(..top.len())));
    }
    let is_sample = |case: &Case| words(&case.name).any(|word| SAMPLE_WORDS.contains(&word));
    if !cases.iter().all(is_sample) {
        cases
            .iter_mut()
            .filter(|case| is_sample(case) && !case.name.starts_with("sample/"))
            .for_each(|case| case.name.insert_str(0, "sample/"));
    }
}

pub fn read(root: &Root) -> Result<Draft> {
    let (files, mut draft) = (root.files(&root.dir)?, Draft::default());
    if let Some(program) = files.iter().find(|file| is_judges_program(file)) {
        let error =
            Error::input(format!("the tests come with {}, and nothing says how it is to be used", program.display()));
        return Err(error.help("move it away, run `pansa import`, and name it under [check] in the new problem.toml"));
    }

    for (name, Pair { inputs, answers }) in pairs(&root.dir, files) {
        let (input, answer) = match (&inputs[..], &answers[..]) {
            ([input], [answer]) => (input, answer),
            ([first, second, ..], _) | (_, [first, second, ..]) => {
                return Err(Error::input(format!(
                    "{} and {} belong to the same test",
                    first.display(),
                    second.display()
                ))
                .help("remove or rename one"));
            }
            ([lone], []) | ([], [lone])
                if !name_of(lone).contains(|letter: char| letter.is_ascii_digit())
                    && lone.extension().is_none_or(|it| it != "in") =>
            {
                draft.warnings.push(format!("{} has no counterpart, and is no test", lone.display()));
                continue;
            }
            ([input], []) => return Err(Error::input(format!("{} has no answer file", input.display()))),
            (_, answers) => return Err(Error::input(format!("{} has no input file", answers[0].display()))),
        };

        draft.cases.push(Case {
            name,
            input: Some(root.test_file(input)?),
            answer: Some(root.test_file(answer)?),
            ..Case::default()
        });
    }
    name_samples(&mut draft.cases);
    draft.cases.sort_by(|a, b| test_order(&a.name, &b.name));
    Ok(draft)
}

#[cfg(test)]
mod tests {
    #[test]
    fn inputs_and_answers_get_one_name() {
        for (input, answer, name) in [
            ("1.in", "1.out", "1"),
            ("input1.txt", "OUTPUT1.TXT", "1"),
            ("tests/01", "tests/01.a", "tests/01"),
            ("input/7.txt", "output/7.txt", "7"),
            ("input/input_3", "output/output_3", "3"),
            ("main.in.2b", "main.out.2b", "main.2b"),
            ("in/sum-10.in", "out/sum-10.sol", "sum-10"),
        ] {
            let pairs = super::pairs("".as_ref(), [input, answer, "readme.txt", "sol.cpp"].map(Into::into));
            let found: Vec<_> =
                pairs.iter().map(|(name, pair)| (name.as_str(), &pair.inputs[..], &pair.answers[..])).collect();
            assert_eq!(found, [(name, &[input.into()][..], &[answer.into()][..])]);
        }
    }
}
