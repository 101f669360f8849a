//! How an output is judged: `[check]` in the spec.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ProgramRef;
use super::spec::{Reader, Words};
use crate::compare::{CompareRules, Mode};
use crate::diagnostic::Result;
use crate::text::Ending;
use crate::text::Spanned;

const MOST_PASSES: u32 = 100;

#[derive(Default)]
pub struct CheckConfig {
    /// With a checker, these only find what to show.
    pub rules: CompareRules,
    pub program: Option<ProgramRef>,
    pub interactor: Option<ProgramRef>,
    pub protocol: Protocol,
    /// After the protocol's own arguments.
    pub args: Vec<String>,
    /// How many more times the checker may have the solution run.
    pub further_passes: u32,
    pub score: ScoreUnit,
}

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

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ModeSpec {
    Lines,
    Tokens,
    Exact,
    Kattis,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [check] table")]
pub struct CheckSpec {
    mode: Option<Spanned<ModeSpec>>,
    tolerance: Option<Spanned<f64>>,
    program: Option<Spanned<String>>,
    interactor: Option<Spanned<String>>,
    protocol: Option<Spanned<Protocol>>,
    args: Option<Words>,
    passes: Option<Spanned<u32>>,
    score: Option<Spanned<ScoreUnit>>,
}

impl CheckConfig {
    pub fn programs(&self) -> impl Iterator<Item = &ProgramRef> {
        self.interactor.iter().chain(&self.program)
    }

    /// Whether a test file without a final newline gets one.
    pub fn ending(&self) -> Ending {
        if self.rules.mode == Mode::Exact || self.rules.kattis.is_some() { Ending::Keep } else { Ending::AddNewline }
    }

    /// Whether one run turns an input into the output.
    pub fn is_one_way(&self) -> bool {
        self.interactor.is_none() && self.further_passes == 0
    }

    /// Whether the reference's output is what a checker expects as the answer.
    pub fn has_answers(&self) -> bool {
        self.further_passes == 0 && (self.interactor.is_none() || self.program.is_some())
    }
}

impl Reader<'_> {
    pub fn check(&self, spec: &CheckSpec) -> Result<CheckConfig> {
        let protocol = spec.protocol.as_ref().map(|it| *it.get_ref()).unwrap_or_default();
        self.refuse_conflicts(spec, protocol)?;
        let mode = spec.mode.as_ref().map_or(ModeSpec::Lines, |mode| *mode.get_ref());
        let tolerance = spec.tolerance.as_ref().map(|it| *it.get_ref());
        let rules = match (mode, &spec.args) {
            _ if spec.program.is_some() || spec.interactor.is_some() => CompareRules::TOKENS,
            (ModeSpec::Kattis, Some(args)) => self.kattis_rules(args)?,
            (ModeSpec::Kattis, None) => CompareRules::kattis(&[]).unwrap_or_default(),
            (_, Some(args)) => {
                return Err(self.file.error(args.span(), "`args` need a `program`, or the mode `kattis`"));
            }
            (ModeSpec::Lines, None) => CompareRules { tolerance, ..CompareRules::default() },
            (ModeSpec::Tokens, None) => CompareRules { tolerance, ..CompareRules::TOKENS },
            (ModeSpec::Exact, None) => CompareRules { mode: Mode::Exact, ..CompareRules::default() },
        };
        Ok(CheckConfig {
            rules,
            program: spec.program.as_ref().map(|program| self.named(program)),
            interactor: spec.interactor.as_ref().map(|program| self.named(program)),
            protocol,
            args: spec.args.as_ref().map(|args| self.words(args)).transpose()?.unwrap_or_default(),
            further_passes: spec.passes.as_ref().map_or(0, |passes| passes.get_ref() - 1),
            score: spec.score.as_ref().map(|it| *it.get_ref()).unwrap_or_default(),
        })
    }

    pub fn kattis_rules(&self, args: &Words) -> Result<CompareRules> {
        CompareRules::kattis(&self.words(args)?).map_err(|why| self.file.error(args.span(), why))
    }

    fn refuse_conflicts(&self, spec: &CheckSpec, protocol: Protocol) -> Result<()> {
        let judge = spec.program.as_ref().or(spec.interactor.as_ref());
        let mode = spec.mode.as_ref().map(|mode| *mode.get_ref());
        let at = |span, message: &str| Err(self.file.error(span, message));
        if let Some(judge) = judge.filter(|_| mode.is_some() || spec.tolerance.is_some()) {
            let error =
                self.file.error(judge.span(), "a checker `program` or an `interactor` replaces `mode` and `tolerance`");
            return Err(error.help("keep one or the other"));
        }
        match spec {
            CheckSpec { protocol: Some(it), .. } if judge.is_none() => {
                at(it.span(), "`protocol` needs a checker `program`")
            }
            CheckSpec { program: Some(it), interactor: Some(_), .. } if protocol == Protocol::Kattis => {
                at(it.span(), "a Kattis interactor gives the verdict itself, and no checker follows it")
            }
            CheckSpec { passes: Some(it), .. } if !(1..=MOST_PASSES).contains(it.get_ref()) => {
                at(it.span(), &format!("`passes` must be between 1 and {MOST_PASSES}"))
            }
            CheckSpec { passes: Some(it), .. } if protocol != Protocol::Kattis => {
                at(it.span(), "`passes` needs a program with `protocol = \"kattis\"`")
            }
            CheckSpec { score: Some(it), .. } if judge.is_none() || protocol != Protocol::Testlib => {
                at(it.span(), "`score` is for a testlib checker or interactor")
            }
            CheckSpec { tolerance: Some(it), .. } if mode == Some(ModeSpec::Exact) => {
                Err(self.file.error(it.span(), "the mode `exact` allows no tolerance").help("use `lines` or `tokens`"))
            }
            CheckSpec { tolerance: Some(it), .. } if mode == Some(ModeSpec::Kattis) => {
                at(it.span(), "the mode `kattis` takes its tolerance as `args = [\"float_tolerance\", \"1e-6\"]`")
            }
            CheckSpec { tolerance: Some(it), .. } if !(0.0..=1.0).contains(it.get_ref()) => {
                Err(self.file.error(it.span(), "a tolerance must be between 0 and 1").help("write it like 1e-6"))
            }
            _ => Ok(()),
        }
    }
}
