//! A problem's way of judging, built and ready.

use super::{Evidence, JudgedRun, Preview, RunData, TestResult};
use std::sync::Arc;

use crate::diagnostic::{IoResultExt, Result};
use crate::problem::{Problem, ProgramRef};
use crate::program::{Program, Toolchains};

use crate::verdict::Verdict;

pub struct Rulebook<'a> {
    pub problem: &'a Problem,
    pub(super) checker: Option<Arc<Program>>,
    pub(super) interactor: Option<Arc<Program>>,
}

impl<'a> Rulebook<'a> {
    pub fn of(problem: &'a Problem, toolchains: &Toolchains) -> Result<Self> {
        let build =
            |program: &Option<ProgramRef>, role| program.as_ref().map(|it| toolchains.build_tool(it, role)).transpose();
        Ok(Self {
            problem,
            checker: build(&problem.check.program, "checker")?,
            interactor: build(&problem.check.interactor, "interactor")?,
        })
    }

    /// With enough of its input to copy.
    pub fn in_full(&self, name: &str, judged: &JudgedRun) -> Result<TestResult> {
        let JudgedRun { case, judgement, measured } = judged;
        let input = Some(Preview::in_full(&case.input).failed_to("show the input")?);
        let evidence = Some(Box::new(Evidence { input, ..self.evidence(case, judgement.verdict)? }));
        Ok(TestResult {
            measured: Some(*measured),
            evidence,
            ..TestResult::not_run(name, judgement.verdict, judgement.message.clone())
        })
    }

    /// For a case that has been examined.
    pub fn evidence(&self, case: &RunData, verdict: Verdict) -> Result<Evidence> {
        let rules = case.rules.filter(|_| matches!(verdict, Verdict::Wa | Verdict::Pe));
        Evidence::gather(case, rules, self.checker.is_some()).failed_to("show the difference")
    }
}
