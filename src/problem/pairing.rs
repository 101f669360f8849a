//! Pairs inputs with answers by their names alone, in the many ways in which judges and tools name them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::naming::{
    ANSWER_WORDS, INPUT_WORDS, RARER_ANSWER_WORDS, RARER_INPUT_WORDS, has_digit, is_compiled_program, is_never_test,
    is_packed, lowercase_name, words,
};
use super::paths::has_any_extension;

const SEPARATORS: [char; 3] = ['.', '_', '-'];

/// What a file is to its test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestFileRole {
    Input,
    Answer,
}

/// One way of reading files' names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NamingScheme {
    /// `1.in` and `1.out`, `input1.txt` and `output1.txt`, `01` and `01.a`, `input/1.txt` and `output/1.txt`.
    Usual,
    /// The names differ only in the words for their roles, which may be rarer ones: `001.dat` and `001.ans`. This
    /// also tells `1.in` and `1.out` from an `in1.txt` and `out1.txt` beside them.
    SameShape,
    /// `input1.txt` and `ans1.txt`, beside an `output1.txt` that a run of the solution has left.
    ExpectedOverOutput,
    /// The rarer words, wherever they stand: `1.txt` and `1.res`.
    RarerWords,
    /// The role is part of a longer word: `testInput1.txt` and `testOutput1.txt`.
    JoinedWords,
    /// `in/01.in` and `out/01.in`.
    ByFolder,
    /// `I.1` and `O.1`, or `sum.i1` and `sum.o1`.
    Initials,
    /// Only the answer's name tells its role: `test1.txt` and `test1_out.txt`.
    UnmarkedInput,
}

/// The schemes, in the order in which they get to pair the files that are left.
const SCHEMES: [NamingScheme; 8] = [
    NamingScheme::Usual,
    NamingScheme::SameShape,
    NamingScheme::ExpectedOverOutput,
    NamingScheme::RarerWords,
    NamingScheme::JoinedWords,
    NamingScheme::ByFolder,
    NamingScheme::Initials,
    NamingScheme::UnmarkedInput,
];

/// An input and its answer.
pub struct TestPair {
    /// Their path in lower case, without the words for their roles. It is empty for `input.txt` and `output.txt`, and
    /// two pairs may have the same.
    pub name: String,
    pub input: PathBuf,
    pub answer: PathBuf,
    pub scheme: NamingScheme,
}

/// The pairs among some files, and the files that are in none.
pub struct Pairing {
    pub pairs: Vec<TestPair>,
    pub unpaired: Vec<PathBuf>,
}

/// The files whose names lead to one test. A proper test has one input and one answer.
#[derive(Default)]
pub struct FilesOfTest {
    pub inputs: Vec<PathBuf>,
    pub answers: Vec<PathBuf>,
}

/// Pairs `files`, which lie below `dir`. Two files are a pair only if no third one competes for a place in it.
pub fn pair_files(dir: &Path, files: Vec<PathBuf>) -> Pairing {
    let mut pairs = Vec::new();
    let mut unpaired = files;
    for scheme in SCHEMES {
        let GroupedFiles { tests, others } = scheme.group(dir, unpaired);
        unpaired = others;
        for FilesOfTest { inputs, answers } in tests.into_values() {
            match (&inputs[..], &answers[..]) {
                ([input], [answer]) if scheme == NamingScheme::Usual || !is_compiled_program(answer) => {
                    let name = scheme.test_name(&scheme.plain_path(dir, input));
                    pairs.push(TestPair { name, input: input.clone(), answer: answer.clone(), scheme });
                }
                _ => unpaired.extend(inputs.into_iter().chain(answers)),
            }
        }
    }
    unpaired.sort();
    Pairing { pairs, unpaired }
}

/// Whether any scheme gives a role to `file`, which lies below `dir`, by a word in its path.
pub fn has_role_word(dir: &Path, file: &Path) -> bool {
    let path = NamingScheme::JoinedWords.plain_path(dir, file);
    let name = lowercase_name(path.as_ref());
    let has_word = words(&path).any(|word| NamingScheme::RarerWords.role_named_by(word).is_some());
    let is_initial = words(&name).last().is_some_and(|word| NamingScheme::Initials.role_named_by(word).is_some());
    has_word || (is_initial && has_digit(&name)) || name.strip_suffix(".a").is_some_and(is_number)
}

/// Whether `file` is named by a number alone, like `01` or `1.txt`.
pub fn is_bare_number(file: &Path) -> bool {
    let name = lowercase_name(file);
    is_number(name.strip_suffix(".txt").unwrap_or(&name))
}

/// Whether a path in lower case calls its file an output, without calling it the expected one.
fn is_plain_output(path: &str) -> bool {
    let has_any = |wanted: &[&str]| words(path).any(|word| wanted.contains(&word));
    has_any(&["out", "output", "outputs"]) && !has_any(&["ans", "answer", "answers", "exp", "expected", "correct"])
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Files, sorted by the test that each belongs to.
pub struct GroupedFiles {
    pub tests: BTreeMap<String, FilesOfTest>,
    /// The files that are neither inputs nor answers.
    pub others: Vec<PathBuf>,
}

impl NamingScheme {
    /// Sorts `files`, which lie below `dir`, by their tests.
    pub fn group(self, dir: &Path, files: Vec<PathBuf>) -> GroupedFiles {
        let mut grouped = GroupedFiles { tests: BTreeMap::new(), others: Vec::new() };
        for file in files {
            let path = self.plain_path(dir, &file);
            let Some(role) = self.role_of(&path) else {
                grouped.others.push(file);
                continue;
            };
            let key = if self == Self::SameShape { self.replace_roles(&path, "*") } else { self.test_name(&path) };
            let test = grouped.tests.entry(key).or_default();
            match role {
                TestFileRole::Input => test.inputs.push(file),
                TestFileRole::Answer => test.answers.push(file),
            }
        }
        grouped
    }

    /// The path of `file` from `dir`, in lower case and without `.txt`.
    fn plain_path(self, dir: &Path, file: &Path) -> String {
        let relative = file.strip_prefix(dir).unwrap_or(file).to_string_lossy().to_lowercase();
        let mut path = relative.strip_suffix(".txt").unwrap_or(&relative).to_owned();
        if self == Self::JoinedWords {
            for word in ["input", "output"] {
                path = path.replace(&format!("{word}s"), word).replace(word, &format!("_{word}_"));
            }
        }
        path
    }

    /// Tells from a [`Self::plain_path`] whether its file is an input, an answer or neither.
    fn role_of(self, path: &str) -> Option<TestFileRole> {
        if self.passes_over(path.as_ref()) {
            return None;
        }
        // The answer to `01` is `01.a`.
        if path.ends_with(".a") {
            return Some(TestFileRole::Answer);
        }
        let mut roles = words(path).filter_map(|word| self.role_named_by(word));
        let named_role = if self == Self::ByFolder { roles.next() } else { roles.last() };
        if named_role.is_some() {
            return named_role;
        }
        let name = lowercase_name(path.as_ref());
        let is_input = match self {
            Self::UnmarkedInput => has_digit(&name),
            _ => is_number(&name),
        };
        is_input.then_some(TestFileRole::Input)
    }

    fn passes_over(self, file: &Path) -> bool {
        if is_packed(file) {
            return true;
        }
        match self {
            // An archive's tests may be pictures or programs, if they are named in the usual way.
            Self::Usual => has_any_extension(file, &["c", "cc", "cpp", "h", "py", "java", "pas", "dpr"]),
            Self::ExpectedOverOutput => is_never_test(file) || is_plain_output(&file.to_string_lossy()),
            _ => is_never_test(file),
        }
    }

    fn role_named_by(self, word: &str) -> Option<TestFileRole> {
        let is_among = |usual: &[&str], rarer: &[&str], initial: &str| match self {
            Self::Usual => usual.contains(&word),
            Self::Initials => word == initial,
            _ => usual.contains(&word) || rarer.contains(&word),
        };
        if is_among(INPUT_WORDS, RARER_INPUT_WORDS, "i") {
            Some(TestFileRole::Input)
        } else if is_among(ANSWER_WORDS, RARER_ANSWER_WORDS, "o") {
            Some(TestFileRole::Answer)
        } else {
            None
        }
    }

    /// A [`Self::plain_path`] without the parts that tell its role, so that an input and its answer get the same name.
    fn test_name(self, path: &str) -> String {
        let without_roles = self.replace_roles(path.strip_suffix(".a").unwrap_or(path), "");
        let trimmed = without_roles.split('/').map(|part| part.trim_matches(['.', '_', '-', ' ']));
        let parts: Vec<&str> = trimmed.filter(|part| !part.is_empty()).collect();
        parts.join("/")
    }

    /// Replaces each word that names a role, together with the separator after it.
    fn replace_roles(self, path: &str, replacement: &str) -> String {
        let is_no_letter = |letter: char| !letter.is_ascii_alphabetic();
        let mut replaced = String::new();
        // Each piece is a word, which may be empty, and the one character after it.
        for piece in path.split_inclusive(is_no_letter) {
            let word = piece.trim_end_matches(is_no_letter);
            if self.role_named_by(word).is_some() {
                replaced.push_str(replacement);
                replaced.push_str(piece[word.len()..].trim_start_matches(SEPARATORS));
            } else {
                replaced.push_str(piece);
            }
        }
        replaced
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs_among(files: &[&str]) -> Vec<[String; 3]> {
        let pairs = pair_files(Path::new(""), files.iter().map(PathBuf::from).collect()).pairs;
        pairs.into_iter().map(|it| [it.input.display().to_string(), it.answer.display().to_string(), it.name]).collect()
    }

    #[test]
    fn inputs_and_answers_get_one_name() {
        for [input, answer, name] in [
            ["1.in", "1.out", "1"],
            ["input1.txt", "OUTPUT1.TXT", "1"],
            ["tests/01", "tests/01.a", "tests/01"],
            ["input/7.txt", "output/7.txt", "7"],
            ["input/input_3", "output/output_3", "3"],
            ["main.in.2b", "main.out.2b", "main.2b"],
            ["in/sum-10.in", "out/sum-10.sol", "sum-10"],
            ["dat/res-i1.in", "dat/res-i1.out", "dat/res-i1"],
            ["A.in1", "A.ans1", "a.1"],
            ["Test01/SUM.INP", "Test01/SUM.OUT", "test01/sum"],
            ["001.dat", "001.ans", "001"],
            ["1.txt", "1.res", "1"],
            ["testInput1.txt", "testOutput1.txt", "test_1"],
            ["inputs/inputA", "outputs/expectedOutputA", "a"],
            ["in/01.in", "out/01.in", "01"],
            ["I.1", "O.1", "1"],
            ["sum.i2", "sum.o2", "sum.2"],
            ["test1.txt", "test1_out.txt", "test1"],
        ] {
            assert_eq!(pairs_among(&[input, answer, "readme.txt", "sol.cpp", "sol1.pdf"]), [[input, answer, name]]);
        }
    }

    #[test]
    fn two_schemes_keep_apart_and_a_doubtful_file_is_not_paired() {
        assert_eq!(
            pairs_among(&["1.in", "in1.txt", "out1.txt", "1.out"]),
            [["in1.txt", "out1.txt", "1"], ["1.in", "1.out", "1"]]
        );
        assert_eq!(pairs_among(&["in1.txt", "out1.txt", "ans1.txt"]), [["in1.txt", "ans1.txt", "1"]]);
        assert!(pairs_among(&["in1.txt", "out1.txt", "output1.txt"]).is_empty());
        assert!(pairs_among(&["1.in.gz", "1.out.gz", "main1.rs", "main1.out"]).is_empty());
    }
}
