//! The problem's own solutions, and how each must fare: `[solutions]` in the spec.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::de::{DeString, DeTable, DeValue};

use super::names::Patterns;
use super::spec::{Globs, Reader};
use super::{Group, ProgramRef};
use crate::diagnostic::Result;
use crate::text::Spanned;
use crate::text::{did_you_mean, quote};
use crate::verdict::Verdict;

#[derive(Clone)]
pub struct Solution {
    pub program: ProgramRef,
    /// All must hold.
    pub rules: Vec<Rule>,
}

/// An empty list of verdicts asks for nothing.
#[derive(Clone, Default)]
pub struct Rule {
    /// Whose `verdict` and `score` are meant, if not the whole problem's.
    pub group: Option<usize>,
    pub verdict: Vec<Verdict>,
    pub score: Option<(f64, f64)>,
    /// Those that the rest is about, if not all.
    pub tests: Option<Patterns>,
    pub every: Vec<Verdict>,
    pub some: Vec<Verdict>,
    /// Part of what the checker says on some test.
    pub message: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table of expectations")]
pub struct RuleSpec {
    language: Option<String>,
    group: Option<Spanned<String>>,
    verdict: Option<Several<Verdict>>,
    score: Option<Spanned<Several<f64>>>,
    tests: Option<Globs>,
    every: Option<Several<Verdict>>,
    some: Option<Several<Verdict>>,
    message: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a verdict such as \"WA\" (for `score`, a number), or a list of them")]
enum Several<T> {
    One(T),
    List(Vec<T>),
}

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

impl<T> Several<T> {
    fn list(self) -> Vec<T> {
        match self {
            Self::One(one) => vec![one],
            Self::List(list) => list,
        }
    }
}

impl Solution {
    pub fn accepted(program: ProgramRef) -> Self {
        Self { program, rules: vec![Rule { verdict: vec![Verdict::Ac], ..Rule::default() }] }
    }

    /// The verdicts that its rules are chiefly about.
    pub fn expected(&self) -> &[Verdict] {
        let lists = self.rules.iter().flat_map(|rule| [&rule.verdict, &rule.some, &rule.every]);
        lists.map(Vec::as_slice).find(|list| !list.is_empty()).unwrap_or_default()
    }
}

impl Reader<'_> {
    pub fn solutions(&self, table: &DeTable<'_>, groups: &[Group]) -> Result<Vec<Solution>> {
        self.section(table, "solutions")?.into_iter().map(|(name, value)| self.solution(name, value, groups)).collect()
    }

    fn solution(
        &self,
        name: &toml::Spanned<DeString<'_>>,
        value: &toml::Spanned<DeValue<'_>>,
        groups: &[Group],
    ) -> Result<Solution> {
        let mut program = self.named(name);
        let overall = |verdicts| vec![RuleSpec { verdict: Some(Several::List(verdicts)), ..RuleSpec::default() }];
        let specs: Vec<RuleSpec> = match value.get_ref() {
            DeValue::String(_) => overall(vec![self.file.value(value)?]),
            DeValue::Array(list) if list.first().is_some_and(|first| first.get_ref().is_table()) => {
                self.file.value(value)?
            }
            DeValue::Array(list) if !list.is_empty() => overall(self.file.value(value)?),
            DeValue::Table(_) => vec![self.file.value(value).map_err(|error| match program.path {
                Err(_) if self.file.text[name.span().end..].starts_with('.') => {
                    self.file.error(name.span(), "a path with a dot needs quotes").help("write `\"a.py\" = \"WA\"`")
                }
                _ => error,
            })?],
            _ => return Err(self.file.error(value.span(), "expected a verdict such as \"WA\", or a list of them")),
        };
        program.language = specs.iter().find_map(|spec| spec.language.clone());
        Ok(Solution { program, rules: specs.into_iter().map(|spec| self.rule(spec, groups)).collect::<Result<_>>()? })
    }

    fn rule(&self, spec: RuleSpec, groups: &[Group]) -> Result<Rule> {
        let group = |name: Spanned<String>| {
            groups.iter().position(|group| group.name == *name.get_ref()).ok_or_else(|| {
                let error = self.file.error(name.span(), format!("there is no group {}", quote(name.get_ref())));
                error.help(did_you_mean(name.get_ref(), groups.iter().map(|group| group.name.as_str())))
            })
        };
        let score = |score: Spanned<Several<f64>>| match (score.span(), &score.0.into_inner().list()[..]) {
            (_, &[exactly]) => Ok((exactly, exactly)),
            (_, &[least, most]) if least <= most => Ok((least, most)),
            (span, _) => Err(self.file.error(span, "a score is a number, or the least and the most in a list")),
        };
        let list = |verdicts: Option<Several<Verdict>>| verdicts.map(Several::list).unwrap_or_default();
        Ok(Rule {
            group: spec.group.map(group).transpose()?,
            verdict: list(spec.verdict),
            score: spec.score.map(score).transpose()?,
            tests: spec.tests.map(|tests| self.patterns(&tests)).transpose()?,
            every: list(spec.every),
            some: list(spec.some),
            message: spec.message,
        })
    }
}
