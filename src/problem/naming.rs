//! What the name of a file or a folder says about its contents.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::paths::{has_any_extension, has_extension};

/// The usual words for an input and for an answer. Tests' names depend on these lists, so they must not change.
pub const INPUT_WORDS: &[&str] = &["in", "input", "inputs"];
pub const ANSWER_WORDS: &[&str] =
    &["out", "output", "outputs", "ans", "answer", "answers", "sol", "ok", "exp", "expected"];

/// The words of particular judges and countries.
pub const RARER_INPUT_WORDS: &[&str] = &["inp", "dat", "stdin", "entrada", "entradas", "ulaz", "vstup", "be"];
pub const RARER_ANSWER_WORDS: &[&str] = &[
    "res", "result", "cor", "correct", "expect", "stdout", "ou", "oup", "saida", "saidas", "salida", "izlaz", "vystup",
    "ki",
];

pub const SAMPLE_WORDS: &[&str] = &["sample", "samples", "example", "examples", "dummy"];

/// Further words of which the names of tests' folders are made.
const TEST_WORDS: &[&str] = &[
    "test",
    "tests",
    "testcase",
    "testcases",
    "testdata",
    "testset",
    "case",
    "cases",
    "data",
    "tc",
    "io",
    "secret",
    "public",
    "private",
    "hidden",
    "pretest",
    "pretests",
    "extra",
    "more",
    "additional",
    "subtask",
    "subtasks",
    "group",
];

const SOURCE_EXTENSIONS: &[&str] = &[
    "c", "cc", "cpp", "cxx", "c++", "py", "java", "pas", "dpr", "rs", "go", "js", "mjs", "cjs", "ts", "kt", "cs", "rb",
    "hs", "sh", "php", "pl", "ml", "scala", "swift", "lua",
];

/// Headers, documents, pictures, the products of a build, and backups.
const OTHER_EXTENSIONS: &[&str] = &[
    "h",
    "hpp",
    "md",
    "pdf",
    "tex",
    "html",
    "doc",
    "docx",
    "ipynb",
    "png",
    "jpg",
    "jpeg",
    "svg",
    "exe",
    "class",
    "jar",
    "o",
    "obj",
    "pyc",
    "log",
    "bak",
    "orig",
    "tmp",
    "identifier",
];

/// The words in the names of programs that make or run tests.
const TOOL_WORDS: &[&str] = &["gen", "generator", "generate", "maker", "make", "run", "runner", "validator", "checker"];

const PACKED_EXTENSIONS: &[&str] = &["zip", "gz", "tgz", "xz", "bz2", "zst", "tar", "7z", "rar"];

/// The last part of `path`, in lower case.
pub fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The last part of `path` without its extension, in lower case.
pub fn lowercase_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The runs of ASCII letters in `name`.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty())
}

pub fn has_digit(name: &str) -> bool {
    name.contains(|letter: char| letter.is_ascii_digit())
}

/// Whether a word in lower case speaks of tests in general, and not of a particular problem.
pub fn is_test_word(word: &str) -> bool {
    let lists = [INPUT_WORDS, ANSWER_WORDS, RARER_INPUT_WORDS, RARER_ANSWER_WORDS, SAMPLE_WORDS, TEST_WORDS];
    lists.iter().any(|list| list.contains(&word))
}

/// Whether a name in lower case is one for a folder of tests, like `data`, `public_tests` or `test01`.
pub fn is_test_folder_name(name: &str) -> bool {
    // In olympiads' packages, `sol` holds the solutions.
    name != "sol" && words(name).next().is_some() && words(name).all(is_test_word)
}

/// Whether `path` is named like a program's source, in a language that pansa may or may not run.
pub fn is_source_name(path: &Path) -> bool {
    has_any_extension(path, SOURCE_EXTENSIONS)
}

/// Whether `path` is named like a source, and not like a script or a generator that may lie among tests.
pub fn is_solution_name(path: &Path) -> bool {
    let is_tool = words(&lowercase_stem(path)).any(|word| TOOL_WORDS.contains(&word));
    is_source_name(path) && !is_tool && !has_extension(path, "sh")
}

/// Whether `path` is named like an archive or a compressed file.
pub fn is_packed(path: &Path) -> bool {
    has_any_extension(path, PACKED_EXTENSIONS)
}

/// Whether the name of a file shows that it is no input or answer, whatever words are in it.
pub fn is_never_test(path: &Path) -> bool {
    // Build tools call their templates `Makefile.in` and `config.h.in`.
    let is_template = has_extension(path, "in")
        && (matches!(&*lowercase_stem(path), "makefile" | "manifest" | "requirements" | "configure" | "doxyfile")
            || has_any_extension(&path.with_extension(""), &["h", "hpp", "pc", "cmake", "py", "sh"]));
    is_template
        || is_source_name(path)
        || has_any_extension(path, OTHER_EXTENSIONS)
        || lowercase_name(path).ends_with('~')
}

/// Whether `path` is a compiled program of Linux or macOS, such as `a.out`.
pub fn is_compiled_program(path: &Path) -> bool {
    let mut start = [0; 4];
    // Opening a named pipe would block.
    let was_read = path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    was_read && matches!(&start, b"\x7fELF" | b"\xcf\xfa\xed\xfe")
}
