//! `[check]` in the spec, which says how an output is judged.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::criteria::{Criteria, CriteriaKeys, IgnoreSpec, ModeSpec};
use super::exit_codes::{ExitCodes, ExitSpec};
use super::program_ref::ProgramRef;
use super::reader::{SpecReader, Words};
use super::test::Test;
use super::test_options::TestOptions;
use crate::compare::{CompareRules, WhitespaceMode};
use crate::diagnostic::Result;
use crate::text::{Ending, Spanned};

const MAX_PASSES: u32 = 100;

/// How a problem judges an output: by comparing it with the answer, or by running programs of its own.
#[derive(Default)]
pub struct CheckConfig {
    /// How the output is compared with the answer. If there is a checker, this only finds a difference to show.
    pub rules: CompareRules,
    /// What must not be in any output.
    pub never: Vec<String>,
    pub exit: ExitCodes,
    /// What a student is told after failing a test that has no hint of its own.
    pub hint: Option<String>,
    /// The checker, which is a program that judges the output after the run.
    pub checker: Option<ProgramRef>,
    /// The program that talks with the solution while it runs.
    pub interactor: Option<ProgramRef>,
    pub protocol: Protocol,
    /// The arguments that the checker or interactor gets after those of the protocol.
    pub args: Vec<String>,
    /// How many more times the checker may have the solution run on one test, after the first.
    pub further_passes: u32,
    /// It is `None` unless the spec states it.
    pub score: Option<ScoreUnit>,
}

impl CheckConfig {
    /// The interactor and the checker, as far as the problem has them.
    pub fn programs(&self) -> impl Iterator<Item = &ProgramRef> {
        self.interactor.iter().chain(&self.checker)
    }

    /// What a test with these options is held to.
    pub fn criteria<'a>(&'a self, options: &'a TestOptions) -> Criteria<'a> {
        Criteria {
            rules: options.rules.unwrap_or(self.rules),
            never: options.never.as_ref().unwrap_or(&self.never),
            exit: options.exit.as_ref().unwrap_or(&self.exit),
        }
    }

    /// Whether the checker judges a test with these options. It does unless the test has a `mode` of its own.
    pub fn uses_checker(&self, options: &TestOptions) -> bool {
        self.checker.is_some() && options.rules.is_none()
    }

    /// Whether the checker gets the output and the answer without the whitespace at the ends of their lines.
    pub fn trims_for_checker(&self) -> bool {
        self.rules.mode == WhitespaceMode::Boj
    }

    /// Whether `test` is of the kind that a course has, and not a contest.
    pub fn is_for_assignment(&self, test: &Test) -> bool {
        test.case.is_some() || !self.criteria(&test.options).are_plain()
    }

    /// Whether a test file that lacks a final newline gets one.
    pub(super) fn ending(&self) -> Ending {
        ending_for(self.rules)
    }

    /// Whether a single run turns an input into the output, with no interactor and no further pass.
    pub fn is_single_run(&self) -> bool {
        self.interactor.is_none() && self.further_passes == 0
    }

    /// Whether the reference solution's output can serve as a test's answer.
    pub fn reference_gives_answers(&self) -> bool {
        self.further_passes == 0 && (self.interactor.is_none() || self.checker.is_some())
    }
}

/// Whether a text that lacks a final newline gets one, where it is compared by these rules.
pub fn ending_for(rules: CompareRules) -> Ending {
    if rules.mode == WhitespaceMode::Exact || rules.kattis.is_some() { Ending::Keep } else { Ending::AddNewline }
}

// The convention by which a checker, interactor or validator gets its arguments and gives its result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Testlib,
    Kattis,
    /// The arguments of testlib; any end but exit code 0 rejects.
    Plain,
}

/// What the number means that a testlib checker gives as `points`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ScoreUnit {
    #[default]
    Fraction,
    Percent,
    Points,
}

// The `[check]` table, as it is written.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [check] table")]
pub struct CheckSpec {
    mode: Option<Spanned<ModeSpec>>,
    ignore: Option<Spanned<Vec<IgnoreSpec>>>,
    tolerance: Option<Spanned<f64>>,
    never: Option<Spanned<Vec<Spanned<String>>>>,
    exit: Option<Spanned<ExitSpec>>,
    /// Students see it when they fail a test that has no hint of its own.
    hint: Option<String>,
    program: Option<Spanned<String>>,
    interactor: Option<Spanned<String>>,
    protocol: Option<Spanned<Protocol>>,
    args: Option<Words>,
    passes: Option<Spanned<u32>>,
    score: Option<Spanned<ScoreUnit>>,
}

impl CheckSpec {
    fn criteria_keys(&self) -> CriteriaKeys<'_> {
        CriteriaKeys {
            mode: self.mode.as_ref(),
            ignore: self.ignore.as_ref(),
            tolerance: self.tolerance.as_ref(),
            never: self.never.as_ref(),
            exit: self.exit.as_ref(),
        }
    }

    fn mode(&self) -> ModeSpec {
        self.mode.as_ref().map_or(ModeSpec::Lines, |mode| *mode.get_ref())
    }

    fn protocol(&self) -> Protocol {
        self.protocol.as_ref().map(|protocol| *protocol.get_ref()).unwrap_or_default()
    }

    /// `boj` is the one mode that can go with a checker.
    fn trims_for_checker(&self) -> bool {
        self.program.is_some() && self.mode() == ModeSpec::Boj
    }

    /// The program that gives the verdict: the checker, or else the interactor.
    fn judging_program(&self) -> Option<&Spanned<String>> {
        self.program.as_ref().or(self.interactor.as_ref())
    }
}

/// Checks the `[check]` table.
pub fn read(reader: &SpecReader<'_>, spec: &CheckSpec) -> Result<CheckConfig> {
    validate_programs(reader, spec)?;
    validate_passes(reader, spec)?;
    validate_score_unit(reader, spec)?;
    let keys = spec.criteria_keys();
    let check = CheckConfig {
        rules: read_compare_rules(reader, spec)?,
        never: keys.never(reader)?.unwrap_or_default(),
        exit: keys.exit(reader)?.unwrap_or_default(),
        hint: spec.hint.clone(),
        checker: spec.program.as_ref().map(|name| reader.program(name)),
        interactor: spec.interactor.as_ref().map(|name| reader.program(name)),
        protocol: spec.protocol(),
        args: reader.optional_words(spec.args.as_ref())?.unwrap_or_default(),
        further_passes: spec.passes.as_ref().map_or(0, |passes| passes.get_ref() - 1),
        score: spec.score.as_ref().map(|unit| *unit.get_ref()),
    };
    if !check.is_single_run() {
        keys.reject_keys_about_output(reader)?;
    }
    Ok(check)
}

fn read_compare_rules(reader: &SpecReader<'_>, spec: &CheckSpec) -> Result<CompareRules> {
    if spec.trims_for_checker() {
        return Ok(CompareRules { mode: WhitespaceMode::Boj, ..CompareRules::TOKENS });
    }
    if spec.judging_program().is_some() {
        return Ok(CompareRules::TOKENS);
    }
    let mut rules = CompareRules::default();
    if let Some(args) = &spec.args {
        if spec.mode() != ModeSpec::Kattis {
            return Err(reader.error(args.span(), "`args` need a `program`, or the mode `kattis`"));
        }
        rules = read_kattis_rules(reader, args)?;
    }
    Ok(spec.criteria_keys().rules_change(reader, rules)?.applied_to(rules))
}

/// Reads `args` as the flags of Kattis's default output validator.
pub fn read_kattis_rules(reader: &SpecReader<'_>, args: &Words) -> Result<CompareRules> {
    let flags = reader.words(args.get_ref())?;
    CompareRules::kattis(&flags).map_err(|why| reader.error(args.span(), why))
}

/// Fails if `program`, `interactor` and `protocol` do not go with each other, or with `mode` and `tolerance`.
fn validate_programs(reader: &SpecReader<'_>, spec: &CheckSpec) -> Result<()> {
    if let Some(program) = spec.judging_program()
        && ((spec.mode.is_some() && !spec.trims_for_checker()) || spec.tolerance.is_some())
    {
        let message = "a checker `program` or an `interactor` replaces `mode` and `tolerance`";
        return Err(reader.error(program.span(), message).help("keep one or the other"));
    }
    if let Some(ignore) = &spec.ignore
        && spec.judging_program().is_some()
    {
        return Err(reader.error(ignore.span(), "`ignore` is for pansa's own modes, and not for a checker"));
    }
    if let Some(protocol) = &spec.protocol
        && spec.judging_program().is_none()
    {
        return Err(reader.error(protocol.span(), "`protocol` needs a checker `program`"));
    }
    if let Some(checker) = &spec.program
        && spec.interactor.is_some()
        && spec.protocol() == Protocol::Kattis
    {
        let message = "a Kattis interactor gives the verdict itself, and no checker follows it";
        return Err(reader.error(checker.span(), message));
    }
    Ok(())
}

fn validate_passes(reader: &SpecReader<'_>, spec: &CheckSpec) -> Result<()> {
    let Some(passes) = &spec.passes else { return Ok(()) };
    if !(1..=MAX_PASSES).contains(passes.get_ref()) {
        return Err(reader.error(passes.span(), format!("`passes` must be between 1 and {MAX_PASSES}")));
    }
    if spec.protocol() != Protocol::Kattis {
        return Err(reader.error(passes.span(), "`passes` needs a program with `protocol = \"kattis\"`"));
    }
    Ok(())
}

fn validate_score_unit(reader: &SpecReader<'_>, spec: &CheckSpec) -> Result<()> {
    let Some(unit) = &spec.score else { return Ok(()) };
    if spec.judging_program().is_none() || spec.protocol() != Protocol::Testlib {
        return Err(reader.error(unit.span(), "`score` is for a testlib checker or interactor"));
    }
    Ok(())
}
