//! Names a new test, and puts it into every group that its input fits.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use toml::de::DeTable;

use super::add::{self, TestName};
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::judge::{Judge, MachineLock, TestData, TestRunner, Validity};
use crate::problem::{Group, Problem, ProblemOrigin, Test};
use crate::program::Toolchains;
use crate::store::write_atomically;
use crate::text::{SavedText, quote, read_limited};
use crate::units::MIB;

/// Where the usual name of a new test would put it into a group that it does not fit, it gets one of these folders.
const OTHER_FOLDERS: [&str; 2] = ["", "extra/"];

/// A test that is ready to be written.
pub struct PlacedTest {
    pub test: Test,
    pub input: Blob,
    pub answer: Blob,
    /// The indexes of the groups that it is to be in.
    pub groups: Vec<usize>,
}

/// Writes one test like `WORD-01`, unless some test has its input already. Returns the input's file.
pub fn save(
    toolchains: &Toolchains,
    problem: &Problem,
    word: &str,
    data: &TestData,
    warnings: &mut Vec<String>,
) -> Result<PathBuf> {
    let machine = MachineLock::new(1);
    let judge = Judge::new(problem, toolchains, &machine);
    let placed = [place(&mut judge.runner(), word, data, &[])?];
    if let Some(existing) = add::file_with_input(problem, &placed[0].test, &data.input)? {
        return Ok(existing);
    }
    write(problem, &placed)?;
    warnings.extend(self::warnings(problem, &placed));
    Ok(placed[0].test.input.clone())
}

/// Gives an input and its answer the first free name like `WORD-01`. `earlier` are not written yet, but have their names.
pub fn place(runner: &mut TestRunner<'_>, word: &str, data: &TestData, earlier: &[PlacedTest]) -> Result<PlacedTest> {
    let problem = runner.judge.problem;
    let taken: Vec<&str> = earlier.iter().map(|placed| placed.test.name.as_str()).collect();
    let mut groups = Vec::new();
    let mut refusing = Vec::new();
    for (index, group) in problem.groups.iter().enumerate() {
        if !fits_narrowings(problem, group, &data.input)? {
            refusing.push(group);
        } else if takes_new_tests(problem, group, data) && passes_validators_of(runner, group, data)? {
            groups.push(index);
        }
    }

    let usual = add::new_test(problem, TestName::Numbered(word), &taken)?;
    let others = OTHER_FOLDERS.map(|folder| add::numbered_test(problem, &format!("{folder}{word}"), &taken));
    let is_safe =
        |test: &Test| test.options == usual.options && !refusing.iter().any(|group| group.patterns.matches(&test.name));
    let Some(test) = std::iter::once(usual.clone()).chain(others).find(is_safe) else {
        let group = refusing.iter().find(|group| group.patterns.matches(&usual.name)).map(|group| group.name.as_str());
        let message = format!("a new test would be in the group {}, which it does not fit", quote(group.unwrap_or("")));
        return Err(Error::input(message).help("make that group's `tests` match fewer names"));
    };
    groups.extend(groups_matching(problem, &test));
    groups.sort_unstable();
    groups.dedup();
    Ok(PlacedTest { test, input: data.input.clone(), answer: data.answer.clone().unwrap_or_default(), groups })
}

/// The indexes of the groups that `test` is in by its name alone.
pub fn groups_matching(problem: &Problem, test: &Test) -> impl Iterator<Item = usize> {
    (0..problem.groups.len()).filter(|&index| problem.groups[index].patterns.matches(&test.name))
}

/// Whether `input` keeps to the ranges and the shape of `group`, and of the groups that it is a part of.
fn fits_narrowings(problem: &Problem, group: &Group, input: &Blob) -> Result<bool> {
    let Some(description) = &problem.input else { return Ok(true) };
    let with_ancestors = std::iter::successors(Some(group), |group| Some(&problem.groups[group.parent?]));
    for group in with_ancestors.filter(|group| !group.narrowings.is_empty()) {
        if description.narrowed(&group.narrowings)?.validation_error(input).failed_to("read an input")?.is_some() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether `group` is one for tests like `data`, as far as its own tests show.
fn takes_new_tests(problem: &Problem, group: &Group, data: &TestData) -> bool {
    let own_tests = || group.tests.iter().map(|&index| &problem.tests[index]);
    let has_only_public_tests = own_tests().all(|test| test.visible) && problem.tests.iter().any(|test| !test.visible);
    let is_run_alike = own_tests().any(|test| test.options.args == data.options.args && !test.is_sample());
    if problem.origin != ProblemOrigin::Folder || has_only_public_tests || !is_run_alike {
        return false;
    }
    // A group like `small` may keep its promise without stating it, and then only the size of its tests tells.
    let size_of = |test: &Test| test.read_raw_input().map_or(0, |input| input.len());
    let largest = own_tests().map(size_of).max();
    states_its_limits(problem, group)
        || largest == problem.tests.iter().map(size_of).max()
        || Some(data.input.len()) <= largest
}

fn states_its_limits(problem: &Problem, group: &Group) -> bool {
    !group.narrowings.is_empty()
        || group.tests.iter().any(|&test| !problem.tests[test].options.validator_args.is_empty())
}

/// Whether the validators accept `data` with the arguments that they get on the group's tests, such as `--group 2`.
fn passes_validators_of(runner: &mut TestRunner<'_>, group: &Group, data: &TestData) -> Result<bool> {
    let problem = runner.judge.problem;
    let Some(model) = group.tests.last().map(|&index| &problem.tests[index]) else { return Ok(false) };
    if model.options.validator_args.is_empty() {
        return Ok(true);
    }
    let as_model = TestData::without_contents(model)?.with_input(data.input.clone());
    Ok(matches!(runner.validate(&as_model)?, Validity::Valid))
}

/// What the user should know about the groups of these tests.
pub fn warnings(problem: &Problem, tests: &[PlacedTest]) -> Vec<String> {
    let mut warnings = Vec::new();
    let has_several_groups = problem.groups.iter().filter(|group| !group.tests.is_empty()).count() > 1;
    let mut unstated = Vec::new();
    for (index, group) in problem.groups.iter().enumerate() {
        let joins = |placed: &PlacedTest| placed.groups.contains(&index) && !group.patterns.matches(&placed.test.name);
        if !states_its_limits(problem, group) && tests.iter().any(joins) {
            unstated.push(quote(&group.name));
        }
    }
    // One group without ranges is the usual last one, which allows every input.
    if has_several_groups && unstated.len() > 1 {
        warnings.push(format!(
            "the groups {} have no `ranges`, so pansa went by the size of their tests; see that the new tests belong there",
            unstated.join(", ")
        ));
    }
    // A sample is not expected to earn points.
    let is_left_out = |placed: &&PlacedTest| placed.groups.is_empty() && !placed.test.is_sample();
    for placed in tests.iter().filter(is_left_out).filter(|_| !problem.groups.is_empty()) {
        warnings.push(format!("{} fits no group, so it earns no points", placed.test.name));
    }
    warnings
}

/// Writes the tests, and lists each in those of its groups whose patterns miss it. Returns the inputs' files.
pub fn write(problem: &Problem, tests: &[PlacedTest]) -> Result<Vec<PathBuf>> {
    let mut names_by_group: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    for placed in tests {
        for &group in placed.groups.iter().filter(|&&group| !problem.groups[group].patterns.matches(&placed.test.name))
        {
            names_by_group.entry(group).or_default().push(&placed.test.name);
        }
    }
    let new_spec = match &problem.spec_path {
        Some(path) if !names_by_group.is_empty() => Some((path, spec_with_names(problem, path, &names_by_group)?)),
        _ => None,
    };
    let write_test = |placed: &PlacedTest| add::write(problem, &placed.test, &placed.input, &placed.answer);
    let written = tests.iter().map(write_test).collect::<Result<Vec<PathBuf>>>()?;
    // The spec comes last, since a name in it that no test has is an error.
    if let Some((path, contents)) = new_spec {
        write_atomically(&path.canonicalize().cannot("write", path)?, &contents)?;
    }
    Ok(written)
}

/// The spec with further names at the end of some groups' `tests`. Every other byte stays as it is.
fn spec_with_names(problem: &Problem, path: &Path, names_by_group: &BTreeMap<usize, Vec<&str>>) -> Result<Blob> {
    let saved = SavedText::new(&read_limited(path, MIB)?, problem.encodings.sources).cannot("read", path)?;
    let refusal = || {
        let error = Error::input(format!("cannot add the new tests to their groups in {}", path.display()));
        error.help("save it as UTF-8, with LF or CRLF at the ends of lines")
    };
    let table = DeTable::parse(&saved.text).ok().filter(|_| saved.is_exact).ok_or_else(refusal)?;
    let last_pattern_of = |group: usize| {
        let entry = table.get_ref().get("groups")?.get_ref().as_array()?.get(group)?;
        Some(entry.get_ref().as_table()?.get("tests")?.get_ref().as_array()?.last()?.span())
    };
    let line_end = if saved.text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut text = saved.text.clone();
    for (&group, names) in names_by_group.iter().rev() {
        let last = last_pattern_of(group).ok_or_else(refusal)?;
        let addition: String = names.iter().map(|name| format!(",{line_end}    \"{name}\"")).collect();
        text.insert_str(last.end, &addition);
    }
    Ok(Blob::Memory(saved.form.encode(&text)))
}
