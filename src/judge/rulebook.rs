//! A problem's way of judging, built and ready.

use super::{Case, Evidence, Judged, Preview, TestResult};

use crate::diagnostic::{Context, Result};
use crate::problem::{Named, Problem};
use crate::program::{Program, Workshop};

use crate::verdict::Verdict;

pub struct Rulebook<'a> {
    pub problem: &'a Problem,
    pub(super) checker: Option<Program>,
    pub(super) interactor: Option<Program>,
}

impl<'a> Rulebook<'a> {
    pub fn of(problem: &'a Problem, workshop: &Workshop) -> Result<Self> {
        let build =
            |program: &Option<Named>, role| program.as_ref().map(|it| workshop.build_tool(it, role)).transpose();
        Ok(Self {
            problem,
            checker: build(&problem.check.program, "checker")?,
            interactor: build(&problem.check.interactor, "interactor")?,
        })
    }

    /// With enough of its input to copy.
    pub fn in_full(&self, name: &str, judged: &Judged) -> Result<TestResult> {
        let Judged { case, finding, measured } = judged;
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
        let rules = case.rules.filter(|_| matches!(verdict, Verdict::Wa | Verdict::Pe));
        Evidence::gather(case, rules, self.checker.is_some()).failed_to("show the difference")
    }
}
