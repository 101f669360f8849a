//! `[[tests]]` in the spec, whose entries give options to some of the tests.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::check_config::{CheckConfig, read_kattis_rules};
use super::patterns::Patterns;
use super::reader::{Globs, SpecReader, Words};
use super::test::Test;
use crate::compare::CompareRules;
use crate::diagnostic::Result;
use crate::text::{Spanned, did_you_mean, quote};

/// One `[[tests]]` entry: the tests that it is for, and the options that it sets. `None` leaves an option alone.
pub struct TestSetting {
    patterns: Patterns,
    visible: Option<bool>,
    args: Option<Vec<String>>,
    checker_args: Option<Vec<String>>,
    rules: Option<CompareRules>,
    validator_args: BTreeMap<String, Vec<String>>,
    points: Option<f64>,
}

impl TestSetting {
    /// Sets this entry's options on `test`, if the entry is for that test.
    pub fn apply(&self, test: &mut Test) {
        if !self.patterns.matches(&test.name) {
            return;
        }
        if let Some(visible) = self.visible {
            test.visible = visible;
        }
        let options = Arc::make_mut(&mut test.options);
        if let Some(args) = &self.args {
            options.args.clone_from(args);
        }
        if let Some(args) = &self.checker_args {
            options.checker_args = Some(args.clone());
        }
        if let Some(rules) = self.rules {
            options.rules = Some(rules);
        }
        if let Some(points) = self.points {
            options.points = Some(points);
        }
        options.validator_args.extend(self.validator_args.clone());
    }
}

// One `[[tests]]` entry, as it is written.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[tests]] table")]
#[schemars(rename = "SetupSpec")]
pub struct TestSettingSpec {
    names: Globs,
    args: Option<Words>,
    checker_args: Option<Words>,
    validator_args: Option<Words>,
    /// The one that `validator_args` are for, if not all.
    validator: Option<Spanned<String>>,
    points: Option<Spanned<f64>>,
    visible: Option<bool>,
}

/// Checks the `[[tests]]` entries. `validators` are the names of the problem's validators.
pub fn read(
    reader: &SpecReader<'_>,
    specs: &[TestSettingSpec],
    check: &CheckConfig,
    validators: &[&str],
) -> Result<Vec<TestSetting>> {
    specs.iter().map(|spec| read_setting(reader, spec, check, validators)).collect()
}

fn read_setting(
    reader: &SpecReader<'_>,
    spec: &TestSettingSpec,
    check: &CheckConfig,
    validators: &[&str],
) -> Result<TestSetting> {
    let args = reader.optional_words(spec.args.as_ref())?;
    let checker_args = reader.optional_words(spec.checker_args.as_ref())?;
    let validator_words = reader.optional_words(spec.validator_args.as_ref())?;
    let rules = read_compare_rules(reader, spec, check)?;
    let chosen_validators = choose_validators(reader, spec, validators)?;
    let points = reader.points(spec.points.as_ref())?;
    let patterns = reader.patterns(&spec.names)?;

    let mut validator_args = BTreeMap::new();
    if let Some(words) = validator_words {
        for name in chosen_validators {
            validator_args.insert(name.to_owned(), words.clone());
        }
    }
    Ok(TestSetting { patterns, visible: spec.visible, args, checker_args, rules, validator_args, points })
}

/// In the mode `kattis` there is no checker program, and `checker_args` are rules for pansa's own comparison.
fn read_compare_rules(
    reader: &SpecReader<'_>,
    spec: &TestSettingSpec,
    check: &CheckConfig,
) -> Result<Option<CompareRules>> {
    let Some(args) = &spec.checker_args else { return Ok(None) };
    if check.rules.kattis.is_some() {
        return Ok(Some(read_kattis_rules(reader, args)?));
    }
    if check.programs().next().is_none() {
        return Err(reader.error(args.span(), "`checker_args` need a checker, or the mode `kattis`"));
    }
    Ok(None)
}

/// The validators that the entry's `validator_args` are for: the one that it names, or else all of them.
fn choose_validators<'a>(
    reader: &SpecReader<'_>,
    spec: &'a TestSettingSpec,
    validators: &[&'a str],
) -> Result<Vec<&'a str>> {
    let Some(written) = &spec.validator else { return Ok(validators.to_vec()) };
    let name = written.get_ref().as_str();
    if !validators.contains(&name) {
        let error = reader.error(written.span(), format!("there is no validator {}", quote(name)));
        return Err(error.help(did_you_mean(name, validators.iter().copied())));
    }
    Ok(vec![name])
}
