//! What sets some tests apart from the others: `[[tests]]` and `order` in the spec.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::spec::{Globs, Reader, Words};
use super::{CheckConfig, Patterns, ProgramRef, Test};
use crate::compare::CompareRules;
use crate::diagnostic::Result;
use crate::text::Spanned;
use crate::text::{did_you_mean, quote};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestOptions {
    /// The solution's arguments.
    pub args: Vec<String>,
    /// A folder whose contents the solution finds in its own.
    pub files: Option<PathBuf>,
    /// Each instead of the problem's.
    pub checker_args: Option<Vec<String>>,
    pub rules: Option<CompareRules>,
    /// By the validator's name.
    pub validator_args: BTreeMap<String, Vec<String>>,
    /// Instead of a share of its group's.
    pub points: Option<f64>,
}

impl TestOptions {
    pub fn is_worthless(&self) -> bool {
        self.points == Some(0.0)
    }

    /// All of it that can change a test's result, but its files.
    pub fn terms(&self) -> String {
        format!("{:?}", (&self.args, &self.checker_args, self.is_worthless()))
    }
}

/// One `[[tests]]` entry.
pub struct Setting {
    patterns: Patterns,
    args: Option<Vec<String>>,
    visible: Option<bool>,
    rest: TestOptions,
}

impl Setting {
    pub fn apply(&self, test: &mut Test) {
        if self.patterns.matches(&test.name) {
            test.visible = self.visible.unwrap_or(test.visible);
            let (options, rest) = (Arc::make_mut(&mut test.options), self.rest.clone());
            self.args.iter().for_each(|args| options.args.clone_from(args));
            options.checker_args = rest.checker_args.or(options.checker_args.take());
            (options.rules, options.points) = (rest.rules.or(options.rules), rest.points.or(options.points));
            options.validator_args.extend(rest.validator_args);
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[tests]] table")]
pub struct SetupSpec {
    names: Globs,
    args: Option<Words>,
    checker_args: Option<Words>,
    validator_args: Option<Words>,
    /// The one that `validator_args` are for, if not all.
    validator: Option<Spanned<String>>,
    points: Option<Spanned<f64>>,
    visible: Option<bool>,
}

impl Reader<'_> {
    pub fn settings(
        &self,
        specs: &[SetupSpec],
        check: &CheckConfig,
        validators: &[&ProgramRef],
    ) -> Result<Vec<Setting>> {
        let mut settings = Vec::new();
        for spec in specs {
            let words = |words: &Option<Words>| words.as_ref().map(|words| self.words(words)).transpose();
            let (args, checker_args, validator_args) =
                (words(&spec.args)?, words(&spec.checker_args)?, words(&spec.validator_args)?);
            let rules = match &spec.checker_args {
                Some(args) if check.rules.kattis.is_some() => Some(self.kattis_rules(args)?),
                Some(args) if check.programs().next().is_none() => {
                    return Err(self.file.error(args.span(), "`checker_args` need a checker, or the mode `kattis`"));
                }
                _ => None,
            };
            let mut meant: Vec<&str> = validators.iter().map(|it| it.name.as_str()).collect();
            if let Some(name) = &spec.validator {
                if !meant.contains(&name.get_ref().as_str()) {
                    let error =
                        self.file.error(name.span(), format!("there is no validator {}", quote(name.get_ref())));
                    return Err(error.help(did_you_mean(name.get_ref(), meant)));
                }
                meant = vec![name.get_ref()];
            }
            let (points, patterns) = (self.points(spec.points.as_ref())?, self.patterns(&spec.names)?);
            let validator_args =
                meant.iter().filter_map(|name| Some((name.to_string(), validator_args.clone()?))).collect();
            let rest = TestOptions { checker_args, rules, validator_args, points, ..TestOptions::default() };
            settings.push(Setting { patterns, args, visible: spec.visible, rest });
        }
        Ok(settings)
    }

    pub fn points(&self, points: Option<&Spanned<f64>>) -> Result<Option<f64>> {
        match points {
            Some(it) if !(0.0..=1e9).contains(it.get_ref()) && *it.get_ref() != f64::INFINITY => {
                Err(self.file.error(it.span(), "points must be between 0 and 1e9, or `inf`"))
            }
            _ => Ok(points.map(|points| *points.get_ref())),
        }
    }

    /// By the first pattern that matches each, and otherwise as they were.
    pub fn order(&self, order: &Globs, tests: &mut [Test]) -> Result<()> {
        let patterns = self.patterns(order)?;
        tests.sort_by_cached_key(|test| patterns.position(&test.name).unwrap_or(usize::MAX));
        Ok(())
    }
}
