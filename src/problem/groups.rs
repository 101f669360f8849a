//! Groups of tests, and of other groups, that earn points together.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::de::DeTable;

use super::LimitTable;
use super::cases::Test;
use super::names::Patterns;
use super::recipes::Ranges;
use super::spec::{Globs, Reader};
use crate::diagnostic::Result;
use crate::input::{Description, Narrowing};
use crate::text::Spanned;
use crate::text::{did_you_mean, quote};

const MAX_GROUPS: usize = 1000;
const DEEPEST: usize = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    #[default]
    All,
    Sum,
    Min,
    Max,
    Avg,
    None,
}

/// Which of its members must pass for a group to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Passing {
    #[default]
    All,
    Any,
    Always,
}

/// How a group's verdict and score come from its members'.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct GroupPolicy {
    pub scoring: Scoring,
    pub passing: Passing,
    /// Members after the first that fails do not count.
    pub stops: bool,
    /// Its verdict is the gravest failure rather than the first.
    pub takes_worst: bool,
    pub zero_if_failed: bool,
}

#[derive(Default)]
pub struct Group {
    pub name: String,
    /// Indexes into the problem's tests.
    pub tests: Vec<usize>,
    /// Indexes into the problem's groups.
    pub parts: Vec<usize>,
    pub parent: Option<usize>,
    /// Without them, it is worth what its members are.
    pub points: Option<f64>,
    pub policy: GroupPolicy,
    /// Indexes of every group that must pass first, directly or not.
    pub needs: Vec<usize>,
    pub visible: bool,
    pub limits: Option<LimitTable>,
    pub ranges: Vec<Narrowing>,
    pub patterns: Patterns,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[groups]] table")]
pub struct GroupSpec {
    name: Spanned<String>,
    tests: Option<Globs>,
    #[serde(default)]
    parts: Vec<Spanned<String>>,
    points: Option<Spanned<f64>>,
    #[serde(default)]
    scoring: Scoring,
    #[serde(default)]
    passing: Passing,
    #[serde(default)]
    stop_at_failure: bool,
    #[serde(default)]
    worst_verdict: bool,
    #[serde(default)]
    zero_if_failed: bool,
    #[serde(default)]
    needs: Vec<Spanned<String>>,
    #[serde(default)]
    visible: bool,
    #[serde(default, rename = "limits")]
    #[schemars(with = "super::limits::LimitsSpec")]
    _limits: serde::de::IgnoredAny,
    #[serde(default)]
    ranges: Ranges,
}

impl Reader<'_> {
    pub fn groups(
        &self,
        specs: &[GroupSpec],
        table: &DeTable<'_>,
        tests: &[Test],
        input: Option<&Description>,
    ) -> Result<Vec<Group>> {
        if let Some(extra) = specs.get(MAX_GROUPS) {
            return Err(self.file.error(extra.name.span(), format!("a problem may have {MAX_GROUPS} groups at most")));
        }
        let names: Vec<&str> = specs.iter().map(|spec| spec.name.get_ref().as_str()).collect();
        let index_of = |name: &Spanned<String>| {
            names.iter().position(|known| known == name.get_ref()).ok_or_else(|| {
                let error = self.file.error(name.span(), format!("there is no group {}", quote(name.get_ref())));
                error.help(did_you_mean(name.get_ref(), names.iter().copied()))
            })
        };
        let mut groups = Vec::new();
        for (index, spec) in specs.iter().enumerate() {
            if names[..index].contains(&names[index]) {
                return Err(self.file.error(spec.name.span(), format!("two groups are named {}", quote(names[index]))));
            }
            if spec.parts.is_empty() && spec.tests.as_ref().is_none_or(|tests| tests.get_ref().is_empty()) {
                let span = spec.tests.as_ref().map_or(spec.name.span(), |it| it.span());
                return Err(self.file.error(span, "a group needs at least one test"));
            }
            let points = self.points(spec.points.as_ref())?;
            let patterns = spec.tests.as_ref().map(|globs| self.patterns(globs)).transpose()?.unwrap_or_default();
            let own = table.get("groups").and_then(|all| all.get_ref().as_array()?.get(index)?.get_ref().as_table());
            groups.push(Group {
                name: names[index].to_owned(),
                tests: (0..tests.len()).filter(|&test| patterns.matches(&tests[test].name)).collect(),
                parts: spec.parts.iter().map(index_of).collect::<Result<_>>()?,
                parent: None,
                points,
                policy: GroupPolicy {
                    scoring: spec.scoring,
                    passing: spec.passing,
                    stops: spec.stop_at_failure,
                    takes_worst: spec.worst_verdict,
                    zero_if_failed: spec.zero_if_failed,
                },
                needs: spec.needs.iter().map(index_of).collect::<Result<_>>()?,
                visible: spec.visible,
                limits: own.filter(|own| own.contains_key("limits")).map(|own| self.limits(own, false)).transpose()?,
                ranges: self.narrowings(&spec.ranges, input)?,
                patterns,
            });
        }
        self.link(specs, &mut groups)?;
        Ok(groups)
    }

    /// Gives each group its parent, all that it needs, and what it inherits.
    fn link(&self, specs: &[GroupSpec], groups: &mut [Group]) -> Result<()> {
        for (index, spec) in specs.iter().enumerate() {
            if reachable(groups, index, |group| [&group.needs[..], &group.parts].concat()).contains(&index) {
                let span = spec.needs.iter().chain(&spec.parts).next().unwrap_or(&spec.name).span();
                return Err(self
                    .file
                    .error(span, format!("the group {} ends up needing itself", quote(spec.name.get_ref()))));
            }
            for (part, name) in groups[index].parts.clone().into_iter().zip(&spec.parts) {
                if groups[part].parent.replace(index).is_some() {
                    return Err(self.file.error(name.span(), "a group can be a part of only one other"));
                }
            }
        }
        let needs: Vec<_> =
            (0..groups.len()).map(|index| reachable(groups, index, |group| group.needs.clone())).collect();
        for (index, needs) in needs.into_iter().enumerate() {
            let above: Vec<usize> = std::iter::successors(groups[index].parent, |&it| groups[it].parent).collect();
            if above.len() > DEEPEST {
                return Err(self
                    .file
                    .error(specs[index].name.span(), format!("groups may lie {DEEPEST} deep at most")));
            }
            groups[index].needs = needs;
            groups[index].visible |= above.iter().any(|&it| groups[it].visible);
            groups[index].limits = [index].iter().chain(&above).find_map(|&it| groups[it].limits.clone());
        }
        Ok(())
    }
}

fn reachable(groups: &[Group], from: usize, next: impl Fn(&Group) -> Vec<usize>) -> Vec<usize> {
    let (mut seen, mut left) = (vec![false; groups.len()], next(&groups[from]));
    while let Some(group) = left.pop() {
        if !std::mem::replace(&mut seen[group], true) {
            left.extend(next(&groups[group]));
        }
    }
    (0..groups.len()).filter(|&other| seen[other]).collect()
}
