//! `[solutions]` in the spec: the problem's own solutions, and the results that each is expected to get.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::de::{DeTable, DeValue};

use super::groups::Group;
use super::patterns::Patterns;
use super::program_ref::ProgramRef;
use super::reader::{Globs, SpecReader, TomlEntry};
use crate::diagnostic::Result;
use crate::text::Spanned;
use crate::verdict::Verdict;

/// A solution that comes with the problem, and the results that `pansa verify` expects of it.
#[derive(Clone)]
pub struct Solution {
    pub program: ProgramRef,
    /// Every one of these must hold.
    pub rules: Vec<Rule>,
}

/// One expectation about a solution's results. An empty list of verdicts asks for nothing.
#[derive(Clone, Default)]
pub struct Rule {
    /// The index of the group that `verdict`, `score` and `partial` are about, if not the whole problem.
    pub group: Option<usize>,
    /// The verdict must be one of these.
    pub verdict: Vec<Verdict>,
    /// The least and the most that the score may be.
    pub score: Option<(f64, f64)>,
    /// The score must be less than the most that can be earned.
    pub partial: bool,
    /// The tests that `every`, `some` and `message` are about. Without it, they are about all tests.
    pub tests: Option<Patterns>,
    /// Every test must get one of these verdicts.
    pub every: Vec<Verdict>,
    /// At least one test must get one of these verdicts.
    pub some: Vec<Verdict>,
    /// On at least one test, what the checker says must contain this text.
    pub message: Option<String>,
}

impl Solution {
    /// A solution that is expected to get AC.
    pub fn accepted(program: ProgramRef) -> Self {
        Self { program, rules: vec![Rule { verdict: vec![Verdict::Ac], ..Rule::default() }] }
    }

    /// Whether it is expected to be right on every input, and not only on some group's.
    pub fn must_be_accepted(&self) -> bool {
        let is_about_everything = |rule: &&Rule| rule.group.is_none() && rule.tests.is_none() && !rule.partial;
        self.rules
            .iter()
            .filter(is_about_everything)
            .any(|rule| rule.verdict == [Verdict::Ac] || rule.every == [Verdict::Ac])
    }

    /// Whether it is expected to fail somewhere, if only in one group. One that may get either AC or TLE is not.
    pub fn must_fail(&self) -> bool {
        let mut lists = self.rules.iter().flat_map(|rule| [&rule.verdict, &rule.some, &rule.every]);
        lists.any(|verdicts| !verdicts.is_empty() && !verdicts.contains(&Verdict::Ac))
    }

    /// The verdicts that best sum up what is expected: the first list in the rules that is not empty.
    pub fn expected(&self) -> &[Verdict] {
        for rule in &self.rules {
            for verdicts in [&rule.verdict, &rule.some, &rule.every] {
                if !verdicts.is_empty() {
                    return verdicts;
                }
            }
        }
        &[]
    }
}

// A `Rule`, as it is written. The solution's `language` may be given in any of its rules.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table of expectations")]
pub struct RuleSpec {
    language: Option<String>,
    group: Option<Spanned<String>>,
    verdict: Option<OneOrList<Verdict>>,
    score: Option<Spanned<OneOrList<f64>>>,
    /// The score must be less than the most that can be earned.
    partial: bool,
    tests: Option<Globs>,
    every: Option<OneOrList<Verdict>>,
    some: Option<OneOrList<Verdict>>,
    message: Option<String>,
}

impl RuleSpec {
    /// The rule that a bare verdict, or a bare list of verdicts, stands for.
    fn of_verdicts(verdicts: Vec<Verdict>) -> Self {
        Self { verdict: Some(OneOrList::List(verdicts)), ..Self::default() }
    }
}

// A list, which may be written without brackets if it has one item.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a verdict such as \"WA\" (for `score`, a number), or a list of them")]
#[schemars(rename = "Several")]
enum OneOrList<T> {
    One(T),
    List(Vec<T>),
}

impl<T> OneOrList<T> {
    fn into_vec(self) -> Vec<T> {
        match self {
            Self::One(item) => vec![item],
            Self::List(items) => items,
        }
    }
}

// The forms that a value in `[solutions]` may take. `read_rule_specs` must accept the same ones.
/// For the schema. The reader tells these apart itself, to name the place of a fault.
#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code)]
pub enum Expectations {
    Verdict(Verdict),
    Verdicts(Vec<Verdict>),
    Rule(Box<RuleSpec>),
    Rules(Vec<RuleSpec>),
}

/// Reads `[solutions]` from `spec_table`, which is the whole parsed spec.
pub fn read(reader: &SpecReader<'_>, spec_table: &DeTable<'_>, groups: &[Group]) -> Result<Vec<Solution>> {
    let group_names: Vec<&str> = groups.iter().map(|group| group.name.as_str()).collect();
    let mut solutions = Vec::new();
    for entry in reader.entries(spec_table, "solutions")? {
        let mut program = reader.program(entry.key);
        let specs = read_rule_specs(reader, &entry, &program)?;
        if let Some(language) = specs.iter().find_map(|spec| spec.language.clone()) {
            program.language = Some(language);
        }
        let mut rules = Vec::new();
        for spec in specs {
            rules.push(read_rule(reader, spec, &group_names)?);
        }
        solutions.push(Solution { program, rules });
    }
    Ok(solutions)
}

/// Turns each of the forms in [`Expectations`] into a list of rules.
fn read_rule_specs(reader: &SpecReader<'_>, entry: &TomlEntry<'_, '_>, program: &ProgramRef) -> Result<Vec<RuleSpec>> {
    let file = reader.file;
    let value = entry.value;
    match value.get_ref() {
        DeValue::String(_) => Ok(vec![RuleSpec::of_verdicts(vec![file.value(value)?])]),
        DeValue::Array(items) if items.first().is_some_and(|first| first.get_ref().is_table()) => file.value(value),
        DeValue::Array(items) if !items.is_empty() => Ok(vec![RuleSpec::of_verdicts(file.value(value)?)]),
        DeValue::Table(_) => match file.value(value) {
            Ok(spec) => Ok(vec![spec]),
            // TOML reads the unquoted `a.py = "WA"` as a table `a` with a key `py`.
            Err(_) if program.path.is_err() && file.text[entry.key.span().end..].starts_with('.') => {
                Err(file.error(entry.key.span(), "a path with a dot needs quotes").help("write `\"a.py\" = \"WA\"`"))
            }
            Err(error) => Err(error),
        },
        _ => Err(file.error(value.span(), "expected a verdict such as \"WA\", or a list of them")),
    }
}

fn read_rule(reader: &SpecReader<'_>, spec: RuleSpec, group_names: &[&str]) -> Result<Rule> {
    let group = spec.group.map(|name| reader.group_index(&name, group_names)).transpose()?;
    let score = spec.score.map(|score| read_score_range(reader, score)).transpose()?;
    let tests = spec.tests.map(|globs| reader.patterns(&globs)).transpose()?;
    let verdicts = |written: Option<OneOrList<Verdict>>| written.map(OneOrList::into_vec).unwrap_or_default();
    Ok(Rule {
        group,
        verdict: verdicts(spec.verdict),
        score,
        partial: spec.partial,
        tests,
        every: verdicts(spec.every),
        some: verdicts(spec.some),
        message: spec.message,
    })
}

/// The least and the most that `score` allows.
fn read_score_range(reader: &SpecReader<'_>, score: Spanned<OneOrList<f64>>) -> Result<(f64, f64)> {
    let span = score.span();
    let numbers = score.0.into_inner().into_vec();
    match numbers[..] {
        [exactly] => Ok((exactly, exactly)),
        [least, most] if least <= most => Ok((least, most)),
        _ => Err(reader.error(span, "a score is a number, or the least and the most in a list")),
    }
}
