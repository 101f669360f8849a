//! `[[groups]]` in the spec: sets of tests, and of other groups, that earn points together.

use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use toml::de::DeTable;

use super::limit_table::{self, LimitTable, LimitsOwner, LimitsSpec};
use super::patterns::Patterns;
use super::reader::{Globs, SpecReader};
use super::recipes::{RangesSpec, read_ranges};
use super::test::Test;
use crate::diagnostic::Result;
use crate::input::{Description, Narrowing, NarrowingKind, Shape};
use crate::text::{Spanned, quote};

const MAX_GROUPS: usize = 1000;
/// How many groups may lie above a group.
const MAX_DEPTH: usize = 20;

// How a group's score comes from the scores of its members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    // The group earns all of its points or none.
    #[default]
    All,
    // The members share the group's points.
    Sum,
    // With these three, each test is worth all of the points, and the group earns the least, the greatest or
    // the mean of its members' scores.
    Min,
    Max,
    Avg,
    // The group earns nothing.
    None,
}

/// Which of its members must pass for a group to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Passing {
    #[default]
    All,
    Any,
    // The group passes even if no member does.
    Always,
}

/// How a group's verdict and score come from those of its members.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct GroupPolicy {
    pub scoring: Scoring,
    pub passing: Passing,
    /// Whether the group stops at the first member that fails, so that the later ones do not count.
    pub stop_at_failure: bool,
    /// Whether the group's verdict is its most serious failure, rather than its first.
    pub worst_verdict: bool,
    /// Whether the group earns nothing unless it passes.
    pub zero_if_failed: bool,
}

/// Tests and smaller groups that are scored together, such as a subtask. Both are called its members.
#[derive(Default)]
pub struct Group {
    pub name: String,
    /// The tests that are members, as indexes into the problem's tests.
    pub tests: Vec<usize>,
    /// The groups that are members, as indexes into the problem's groups.
    pub parts: Vec<usize>,
    /// The index of the group that has this one among its `parts`.
    pub parent: Option<usize>,
    /// What the group is worth. Without this, it is worth what its members are.
    pub points: Option<f64>,
    pub policy: GroupPolicy,
    /// The indexes of all groups that must pass first, including those that they need in turn.
    pub needs: Vec<usize>,
    /// Whether students may see the group's tests. The parts of a visible group are visible too.
    pub visible: bool,
    /// The group's own limits, or else those of the nearest group above it that has any.
    pub limits: Option<LimitTable>,
    /// The narrower ranges and the shape that the inputs of the group's tests must keep to.
    pub narrowings: Vec<Narrowing>,
    /// Matches the names of the group's tests, including those that are yet to be written.
    pub patterns: Patterns,
}

// One `[[groups]]` entry, as it is written.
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
    // `read_own_limits` reads this key from the parsed table.
    #[serde(default, rename = "limits")]
    #[schemars(with = "LimitsSpec")]
    _limits: IgnoredAny,
    #[serde(default)]
    ranges: RangesSpec,
    shape: Option<Spanned<Shape>>,
}

impl GroupSpec {
    fn policy(&self) -> GroupPolicy {
        GroupPolicy {
            scoring: self.scoring,
            passing: self.passing,
            stop_at_failure: self.stop_at_failure,
            worst_verdict: self.worst_verdict,
            zero_if_failed: self.zero_if_failed,
        }
    }
}

/// Checks the `[[groups]]` entries, and links the groups to each other. `spec_table` is the whole parsed spec.
pub fn read(
    reader: &SpecReader<'_>,
    specs: &[GroupSpec],
    spec_table: &DeTable<'_>,
    tests: &[Test],
    input: Option<&Description>,
) -> Result<Vec<Group>> {
    if let Some(extra) = specs.get(MAX_GROUPS) {
        return Err(reader.error(extra.name.span(), format!("a problem may have {MAX_GROUPS} groups at most")));
    }
    let names: Vec<&str> = specs.iter().map(|spec| spec.name.get_ref().as_str()).collect();
    let mut groups = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        let name = names[index];
        if names[..index].contains(&name) {
            return Err(reader.error(spec.name.span(), format!("two groups are named {}", quote(name))));
        }
        require_members(reader, spec)?;
        let points = reader.points(spec.points.as_ref())?;
        let patterns = match &spec.tests {
            Some(globs) => reader.patterns(globs)?,
            None => Patterns::default(),
        };
        groups.push(Group {
            name: name.to_owned(),
            tests: (0..tests.len()).filter(|&test| patterns.matches(&tests[test].name)).collect(),
            parts: group_indexes(reader, &spec.parts, &names)?,
            parent: None,
            points,
            policy: spec.policy(),
            needs: group_indexes(reader, &spec.needs, &names)?,
            visible: spec.visible,
            limits: read_own_limits(reader, spec_table, index)?,
            narrowings: read_narrowings(reader, spec, input)?,
            patterns,
        });
    }
    for (index, spec) in specs.iter().enumerate() {
        reject_cycle(reader, spec, &groups, index)?;
        set_parent_of_parts(reader, spec, &mut groups, index)?;
    }
    add_indirect_needs(&mut groups);
    for (index, spec) in specs.iter().enumerate() {
        inherit_from_ancestors(reader, spec, &mut groups, index)?;
    }
    Ok(groups)
}

fn read_narrowings(reader: &SpecReader<'_>, spec: &GroupSpec, input: Option<&Description>) -> Result<Vec<Narrowing>> {
    let mut narrowings = read_ranges(reader, &spec.ranges, input)?;
    let Some(written) = &spec.shape else { return Ok(narrowings) };
    let Some(input) = input else {
        return Err(reader.error(written.span(), "a `shape` narrows the `input` description, and there is none"));
    };
    let shape = *written.get_ref();
    let written = reader.script(shape.name().to_owned(), written.span());
    narrowings.push(Narrowing { kind: NarrowingKind::Shape(shape), written });
    input.narrowed(&narrowings)?;
    Ok(narrowings)
}

fn require_members(reader: &SpecReader<'_>, spec: &GroupSpec) -> Result<()> {
    let has_tests = spec.tests.as_ref().is_some_and(|globs| !globs.get_ref().is_empty());
    if has_tests || !spec.parts.is_empty() {
        return Ok(());
    }
    let span = spec.tests.as_ref().map_or(spec.name.span(), |globs| globs.span());
    Err(reader.error(span, "a group needs at least one test"))
}

fn group_indexes(reader: &SpecReader<'_>, written: &[Spanned<String>], group_names: &[&str]) -> Result<Vec<usize>> {
    written.iter().map(|name| reader.group_index(name, group_names)).collect()
}

/// The `limits` table of the group at `index`, if it has one.
fn read_own_limits(reader: &SpecReader<'_>, spec_table: &DeTable<'_>, index: usize) -> Result<Option<LimitTable>> {
    match group_table(spec_table, index) {
        Some(table) if table.contains_key("limits") => Ok(Some(limit_table::read(reader, table, LimitsOwner::Group)?)),
        _ => Ok(None),
    }
}

fn group_table<'table, 'text>(spec_table: &'table DeTable<'text>, index: usize) -> Option<&'table DeTable<'text>> {
    let entries = spec_table.get("groups")?.get_ref().as_array()?;
    entries.get(index)?.get_ref().as_table()
}

/// Fails if the group at `index` depends on itself, through any chain of `needs` and `parts`.
fn reject_cycle(reader: &SpecReader<'_>, spec: &GroupSpec, groups: &[Group], index: usize) -> Result<()> {
    let dependencies = reachable(groups, index, |group| [group.needs.as_slice(), group.parts.as_slice()].concat());
    if !dependencies.contains(&index) {
        return Ok(());
    }
    let first_link = spec.needs.first().or(spec.parts.first()).unwrap_or(&spec.name);
    Err(reader.error(first_link.span(), format!("the group {} ends up needing itself", quote(spec.name.get_ref()))))
}

/// Makes the group at `index` the parent of each of its parts.
fn set_parent_of_parts(reader: &SpecReader<'_>, spec: &GroupSpec, groups: &mut [Group], index: usize) -> Result<()> {
    let parts = groups[index].parts.clone();
    for (part, name) in parts.into_iter().zip(&spec.parts) {
        if groups[part].parent.is_some() {
            return Err(reader.error(name.span(), "a group can be a part of only one other"));
        }
        groups[part].parent = Some(index);
    }
    Ok(())
}

/// Extends each group's `needs` by all that those groups need in turn.
fn add_indirect_needs(groups: &mut [Group]) {
    let all_needs: Vec<Vec<usize>> =
        (0..groups.len()).map(|index| reachable(groups, index, |group| group.needs.clone())).collect();
    for (group, needs) in groups.iter_mut().zip(all_needs) {
        group.needs = needs;
    }
}

/// Gives the group at `index` the visibility and the limits of the groups above it.
fn inherit_from_ancestors(reader: &SpecReader<'_>, spec: &GroupSpec, groups: &mut [Group], index: usize) -> Result<()> {
    let nearest_first: Vec<usize> =
        std::iter::successors(groups[index].parent, |&ancestor| groups[ancestor].parent).collect();
    if nearest_first.len() > MAX_DEPTH {
        return Err(reader.error(spec.name.span(), format!("groups may lie {MAX_DEPTH} deep at most")));
    }
    for ancestor in nearest_first {
        if groups[ancestor].visible {
            groups[index].visible = true;
        }
        if groups[index].limits.is_none() {
            groups[index].limits = groups[ancestor].limits.clone();
        }
    }
    Ok(())
}

/// The sorted indexes of the groups that one or more steps along `links` lead to from the group at `start`.
fn reachable(groups: &[Group], start: usize, links: impl Fn(&Group) -> Vec<usize>) -> Vec<usize> {
    let mut is_reached = vec![false; groups.len()];
    let mut pending = links(&groups[start]);
    while let Some(index) = pending.pop() {
        if !is_reached[index] {
            is_reached[index] = true;
            pending.extend(links(&groups[index]));
        }
    }
    (0..groups.len()).filter(|&index| is_reached[index]).collect()
}
