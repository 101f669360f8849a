//! Decides whether an output is right, by comparison or through the problem's checker.

use super::{Case, Evidence, Failure, Finding, Preview, TestResult, checker};
use crate::compare::{self, Kind, Mode, Rules};
use crate::diagnostic::{Context, Result};
use crate::problem::{Check, MAX_TEST_SIZE, Problem, Protocol};
use crate::program::{Instance, Program, Workshop};
use crate::text::{self, Ending};
use crate::verdict::Verdict;

/// A problem's way of checking, built and ready.
pub struct Rulebook {
    /// With a checker, these only find what to show.
    pub rules: Rules,
    checker: Option<(Program, Protocol)>,
}

impl Rulebook {
    pub fn of(problem: &Problem, workshop: &Workshop) -> Result<Self> {
        Ok(match &problem.check {
            Check::Compare(rules) => Self { rules: *rules, checker: None },
            Check::Program(program, protocol) => Self {
                rules: Rules { mode: Mode::Tokens, tolerance: None },
                checker: Some((workshop.build_own(program, "checker")?, *protocol)),
            },
        })
    }

    pub fn has_checker(&self) -> bool {
        self.checker.is_some()
    }

    /// Whether a test file without a final newline gets one.
    pub fn ending(&self) -> Ending {
        if self.rules.mode == Mode::Exact { Ending::Keep } else { Ending::AddNewline }
    }

    /// With enough of its input to copy.
    pub fn in_full(&self, name: &str, failure: &Failure) -> Result<TestResult> {
        let Failure { case, finding, measured } = failure;
        let input = Some(Preview::in_full(&case.input).failed_to("show the input")?);
        let evidence = Some(Box::new(Evidence { input, ..self.evidence(case, finding.verdict)? }));
        Ok(TestResult {
            measured: Some(*measured),
            evidence,
            ..TestResult::not_run(name, finding.verdict, finding.message.clone())
        })
    }

    /// For a case that has been examined.
    pub fn evidence(&self, case: &Case, verdict: Verdict) -> Result<Evidence> {
        let rules = matches!(verdict, Verdict::Wa | Verdict::Pe).then_some(self.rules);
        Evidence::gather(case, rules, self.has_checker()).failed_to("show the difference")
    }
}

/// One job's use of a [`Rulebook`].
pub struct Examiner<'a> {
    pub rulebook: &'a Rulebook,
    checker: Option<(Instance<'a>, Protocol)>,
}

impl<'a> Examiner<'a> {
    pub fn new(rulebook: &'a Rulebook, workshop: &'a Workshop, output_limit: u64) -> Self {
        let start = |(program, protocol): &'a (Program, Protocol)| {
            (Instance::new(program, workshop).with_room(2 * MAX_TEST_SIZE + output_limit), *protocol)
        };
        Self { rulebook, checker: rulebook.checker.as_ref().map(start) }
    }

    /// Leaves the case's answer clean, unless the output matched it as it was saved.
    pub fn examine(&mut self, case: &mut Case) -> Result<Finding> {
        let rulebook = self.rulebook;
        let clean_answer = |case: &mut Case| -> Result<bool> {
            let cleaned = text::clean(&case.answer, rulebook.ending()).failed_to("read the answer")?;
            Ok(cleaned.map(|answer| case.answer = answer).is_some())
        };
        if let Some((checker, protocol)) = &mut self.checker {
            clean_answer(case)?;
            return checker::ask(checker, *protocol, case);
        }
        let compare =
            |case: &Case| compare::compare(&case.output, &case.answer, rulebook.rules).failed_to("compare the output");
        let mut mismatch = compare(case)?;
        if mismatch.is_some() && clean_answer(case)? {
            mismatch = compare(case)?;
        }
        let Some(mismatch) = mismatch else { return Ok(Finding::new(Verdict::Ac, "")) };
        let message = compare::describe(&case.output, &case.answer, &mismatch).failed_to("compare the output")?;
        Ok(Finding::new(if mismatch.kind == Kind::Whitespace { Verdict::Pe } else { Verdict::Wa }, message))
    }
}
