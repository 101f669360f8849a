//! Groups of tests that earn points together.

use serde::Deserialize;
use toml::Spanned;

use super::cases::Test;
use super::names::{Matcher, matcher};
use super::recipes::Ranges;
use super::spec::Reader;
use crate::diagnostic::Result;
use crate::input::{Description, Narrowing};
use crate::text::{TomlFile, did_you_mean, nearest, quote};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    #[default]
    All,
    Sum,
    Min,
}

#[derive(Default)]
pub struct Group {
    pub name: String,
    /// Indexes into the problem's tests.
    pub tests: Vec<usize>,
    pub points: f64,
    pub scoring: Scoring,
    /// Indexes of every group that must pass first, directly or not.
    pub needs: Vec<usize>,
    pub visible: bool,
    pub ranges: Vec<Narrowing>,
    pub patterns: Vec<Matcher>,
}

impl Group {
    pub fn includes(&self, test: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.matches(test))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[groups]] table")]
pub struct GroupSpec {
    name: Spanned<String>,
    tests: Spanned<Vec<Spanned<String>>>,
    points: Option<Spanned<f64>>,
    #[serde(default)]
    scoring: Scoring,
    #[serde(default)]
    needs: Vec<Spanned<String>>,
    #[serde(default)]
    visible: bool,
    #[serde(default)]
    ranges: Ranges,
}

const MAX_GROUPS: usize = 1000;

/// `planned` names the tests that generators will write, which a pattern may match as well.
pub fn resolve(
    reader: &Reader<'_>,
    specs: &[GroupSpec],
    tests: &[Test],
    planned: &[&str],
    input: Option<&Description>,
) -> Result<Vec<Group>> {
    let file = reader.file;
    if let Some(extra) = specs.get(MAX_GROUPS) {
        return Err(file.error(extra.name.span(), format!("a problem may have {MAX_GROUPS} groups at most")));
    }
    let names: Vec<&str> = specs.iter().map(|spec| spec.name.get_ref().as_str()).collect();
    let mut groups = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        if names[..index].contains(&names[index]) {
            return Err(file.error(spec.name.span(), format!("two groups are named {}", quote(names[index]))));
        }
        if let Some(points) = spec.points.as_ref().filter(|points| !(0.0..=1e9).contains(points.get_ref())) {
            return Err(file.error(points.span(), "points must be between 0 and 1e9"));
        }
        let need = |name: &Spanned<String>| {
            names.iter().position(|known| known == name.get_ref()).ok_or_else(|| {
                let error = file.error(name.span(), format!("there is no group {}", quote(name.get_ref())));
                error.help(did_you_mean(name.get_ref(), names.iter().copied()))
            })
        };
        let matchers = matchers(file, spec, tests, planned)?;
        groups.push(Group {
            name: names[index].to_owned(),
            tests: (0..tests.len()).filter(|&test| matchers.iter().any(|it| it.matches(&tests[test].name))).collect(),
            points: spec.points.as_ref().map_or(0.0, |points| *points.get_ref()),
            scoring: spec.scoring,
            needs: spec.needs.iter().map(need).collect::<Result<_>>()?,
            ranges: reader.narrowings(&spec.ranges, input)?,
            patterns: matchers,
            visible: spec.visible,
        });
    }
    let closures: Vec<Vec<usize>> = (0..groups.len()).map(|group| all_needs(&groups, group)).collect();
    for (index, (group, needs)) in groups.iter_mut().zip(closures).enumerate() {
        if needs.contains(&index) {
            return Err(file.error(
                specs[index].needs[0].span(),
                format!("the group {} ends up needing itself", quote(&group.name)),
            ));
        }
        group.needs = needs;
    }
    Ok(groups)
}

fn matchers(file: &TomlFile, spec: &GroupSpec, tests: &[Test], planned: &[&str]) -> Result<Vec<Matcher>> {
    if spec.tests.get_ref().is_empty() {
        return Err(file.error(spec.tests.span(), "a group needs at least one test"));
    }
    let names = || tests.iter().map(|test| test.name.as_str()).chain(planned.iter().copied());
    let compile = |pattern: &Spanned<String>| {
        let matcher = matcher(pattern.get_ref()).map_err(|why| file.error(pattern.span(), why))?;
        if names().any(|name| matcher.matches(name)) {
            return Ok(matcher);
        }
        let example = nearest(pattern.get_ref(), names().take(1000)).or(names().next()).unwrap_or("secret/1");
        let error = file.error(pattern.span(), format!("{} matches no test", quote(pattern.get_ref())));
        Err(error.help(format!("a test's name has no extension, like `{example}`")))
    };
    spec.tests.get_ref().iter().map(compile).collect()
}

fn all_needs(groups: &[Group], group: usize) -> Vec<usize> {
    let (mut needed, mut left) = (vec![false; groups.len()], groups[group].needs.clone());
    while let Some(next) = left.pop() {
        if !std::mem::replace(&mut needed[next], true) {
            left.extend(&groups[next].needs);
        }
    }
    (0..groups.len()).filter(|&other| needed[other]).collect()
}
