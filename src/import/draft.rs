//! A package as a native problem: a spec, its programs' files, and tests that stay where they are.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::{Table, Value};

use super::root::Root;
use crate::diagnostic::{Error, Result};
use crate::problem::{MAX_TESTS, Patterns, SPEC_FILE, Test, test_order};
use crate::text::{clean_source, quote, read_limited};
use crate::units::{MIB, Size};
use crate::verdict::Verdict;

const MOST_PROGRAM_BYTES: u64 = 256 * MIB;

/// A table of the spec. A key whose value is `None` is left out.
macro_rules! table {
    ($($key:literal: $value:expr),* $(,)?) => {{
        let mut table = toml::Table::new();
        $(table.extend(toml::Value::try_from($value).ok().map(|value| ($key.to_owned(), value)));)*
        table
    }};
}
pub(super) use table;

#[derive(Default)]
pub struct Draft {
    /// All of the spec but what the other fields give.
    pub(super) spec: Table,
    /// By relative path.
    files: BTreeMap<String, Vec<u8>>,
    bytes: u64,
    /// In the order of judging.
    pub(super) cases: Vec<Case>,
    pub(super) validators: Vec<(String, &'static str)>,
    pub(super) solutions: Vec<(String, Vec<Table>)>,
    pub(super) groups: Vec<Table>,
    pub warnings: Vec<String>,
    pub skipped: Vec<String>,
    /// Where the package stores no time limit.
    pub timing: Option<Timing>,
    /// The SHA-256 that each generated file must have, by its path below the tests' folder.
    pub hashes: BTreeMap<String, String>,
}

#[derive(Default)]
pub(super) struct Case {
    pub name: String,
    /// Each is missing while it has yet to be generated.
    pub input: Option<PathBuf>,
    pub answer: Option<PathBuf>,
    pub files: Option<PathBuf>,
    /// Each becomes a `[[tests]]` entry, shared with the other cases that have the same.
    pub settings: Vec<Table>,
}

#[derive(Clone, Debug)]
pub struct Timing {
    pub multiplier: f64,
    /// The limit is a multiple of this many seconds.
    pub resolution: f64,
    /// The solutions that must pass in time, each with the tests that count, if not all.
    pub solutions: Vec<(String, Option<HashSet<String>>)>,
}

/// Extensions that mean something else, or nothing, outside a package.
fn native_name(name: &str) -> String {
    match name.rsplit_once('.') {
        Some((_, "C")) => format!("{name}.cpp"),
        Some((_, "py3")) => format!("{name}.py"),
        _ => name.to_owned(),
    }
}

impl Draft {
    pub(super) fn set(&mut self, entries: Table) {
        self.spec.extend(entries);
    }

    pub(super) fn put(&mut self, name: &str, contents: Vec<u8>) -> Result<()> {
        if name.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err(Error::input(format!("the package names {}, which is no file inside it", quote(name))));
        }
        self.bytes += contents.len() as u64;
        if self.bytes > MOST_PROGRAM_BYTES {
            return Err(Error::input(format!(
                "with {name}, the package's programs are over the limit of {}",
                Size(MOST_PROGRAM_BYTES)
            )));
        }
        self.files.insert(name.to_owned(), contents);
        Ok(())
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    /// Copies a file or a folder to `name`, and returns what it is called there.
    pub(super) fn copy(
        &mut self,
        root: &Root,
        path: &Path,
        name: &str,
        edit: impl Fn(Vec<u8>) -> Vec<u8>,
    ) -> Result<String> {
        for file in root.files(path)? {
            let below = file.strip_prefix(path).unwrap_or(&file).to_string_lossy();
            let target = if below.is_empty() { name.to_owned() } else { format!("{name}/{below}") };
            self.put(&native_name(&target), edit(read_limited(&file, MOST_PROGRAM_BYTES)?))?;
        }
        Ok(if path.is_dir() { name.to_owned() } else { native_name(name) })
    }

    /// Copies a file or a folder to the same path.
    pub(super) fn take(&mut self, root: &Root, path: &Path) -> Result<String> {
        self.copy(root, path, &root.relative(path), |bytes| bytes)
    }

    /// All that was copied to `name`, as text.
    pub(super) fn text(&self, name: &str) -> String {
        let files = self.files.range(name.to_owned()..).take_while(|(file, _)| file.starts_with(name));
        let own = files.filter(|(file, _)| Path::new(file).starts_with(name));
        own.map(|(_, bytes)| String::from_utf8_lossy(&clean_source(bytes.clone()).unwrap_or_default()).into_owned())
            .collect()
    }

    /// Short patterns that match just these tests.
    pub(super) fn patterns(&self, names: &[&str]) -> Vec<String> {
        let shared = |folder: &&Path| names.iter().all(|name| Path::new(name).starts_with(folder));
        let folder =
            names.first().and_then(|first| Path::new(first).ancestors().skip(1).find(shared)).and_then(Path::to_str);
        let glob = folder.filter(|folder| !folder.is_empty()).unwrap_or("*");
        let is_exact = |patterns: Patterns| {
            names.iter().all(|name| patterns.matches(name))
                && self.cases.iter().filter(|case| patterns.matches(&case.name)).count() == names.len()
        };
        if names.len() > 1 && Patterns::of(glob).is_ok_and(is_exact) {
            vec![glob.to_owned()]
        } else {
            names.iter().map(|name| format!("={name}")).collect()
        }
    }

    /// A problem without scores gives all of its points or none.
    pub(super) fn pass_or_fail(&mut self, worst_verdict: bool) {
        self.groups =
            vec![table! {"name": WHOLE, "tests": ["*"], "points": 100, "worst_verdict": worst_verdict.then_some(true)}];
    }

    /// Leaves out a solution or a validator.
    pub fn forget(&mut self, program: &str) {
        self.solutions.retain(|(name, _)| name != program);
        self.validators.retain(|(name, _)| name != program);
        let names_it = |setting: &Table| setting.get("validator").and_then(Value::as_str) == Some(program);
        self.cases.iter_mut().for_each(|case| case.settings.retain(|setting| !names_it(setting)));
        self.spec.retain(|key, value| key != "reference" || value.as_str() != Some(program));
    }

    pub fn set_limit(&mut self, key: &str, value: f64) {
        if let Some(limits) = self.spec.entry("limits").or_insert(Table::new().into()).as_table_mut() {
            limits.insert(key.into(), value.into());
        }
    }

    /// In the order of a native problem. One that has yet to be generated has an empty path.
    pub fn tests(&self) -> Result<Vec<Test>> {
        let mut tests: Vec<Test> = Vec::new();
        for case in &self.cases {
            let mut test = Test::new(case.name.clone(), case.input.clone().unwrap_or_default(), case.answer.clone());
            Arc::make_mut(&mut test.options).files.clone_from(&case.files);
            tests.push(test);
        }
        tests.sort_by(|a, b| test_order(&a.name, &b.name));
        match tests.windows(2).find(|pair| pair[0].name == pair[1].name) {
            Some(pair) => Err(Error::input(format!("the package has two tests named {}", quote(&pair[0].name)))),
            None if tests.len() > MAX_TESTS => {
                Err(Error::input(format!("the package has more than {MAX_TESTS} tests, which is the limit")))
            }
            None => Ok(tests),
        }
    }

    /// The programs and the spec.
    pub fn files(&self) -> Result<Vec<(&str, Vec<u8>)>> {
        let spec = toml::to_string_pretty(&self.whole_spec())
            .map_err(|error| Error::judge(format!("could not write the spec: {error}")))?;
        Ok(self
            .files
            .iter()
            .map(|(name, bytes)| (name.as_str(), bytes.clone()))
            .chain([(SPEC_FILE, spec.into_bytes())])
            .collect())
    }

    fn whole_spec(&self) -> Table {
        let mut spec = table! {"format": 1};
        spec.extend(self.spec.clone());
        let is_in_order = self.cases.is_sorted_by(|a, b| test_order(&a.name, &b.name).is_le());
        let order = self.cases.iter().map(|case| format!("={}", case.name));
        let validators = self.validators.iter().map(|(name, protocol)| table! {"program": name, "protocol": protocol});
        let solution = |(name, rules): &(String, Vec<Table>)| {
            let value = match &rules[..] {
                [] => Table::new().into(),
                [only] => only.get("verdict").filter(|_| only.len() == 1).cloned().unwrap_or(only.clone().into()),
                several => several.to_vec().into(),
            };
            (name.clone(), value)
        };
        spec.extend(table! {
            "order": (!is_in_order).then(|| Vec::from_iter(order)),
            "validators": Vec::from_iter(validators),
            "solutions": Table::from_iter(self.solutions.iter().map(solution)),
            "tests": self.settings(),
            "groups": &self.groups,
        });
        spec.retain(|_, value| {
            !value.as_array().is_some_and(Vec::is_empty) && !value.as_table().is_some_and(Table::is_empty)
        });
        spec
    }

    fn settings(&self) -> Vec<Table> {
        let mut shared: BTreeMap<String, (&Table, BTreeSet<&str>)> = BTreeMap::new();
        for case in &self.cases {
            for setting in &case.settings {
                shared.entry(setting.to_string()).or_insert((setting, BTreeSet::new())).1.insert(&case.name);
            }
        }
        let entry = |(setting, names): (&Table, BTreeSet<&str>)| {
            table! {"names": self.patterns(&Vec::from_iter(names))}.into_iter().chain(setting.clone()).collect()
        };
        shared.into_values().map(entry).collect()
    }
}

/// The name of the outermost group.
pub(super) const WHOLE: &str = "total";

/// A rule for a solution whose every test has one of `allowed` or is accepted, and some test one of `required`.
pub(super) fn outcomes(allowed: &[Verdict], required: &[Verdict]) -> Table {
    let mut every = vec![Verdict::Ac];
    allowed.iter().chain(required).for_each(|verdict| every.extend((!every.contains(verdict)).then_some(*verdict)));
    match every.len() {
        1 => table! {"verdict": Verdict::Ac},
        _ => table! {"every": every, "some": (!required.is_empty()).then_some(required)},
    }
}
