//! Builds a solution and runs it once, without judging its output.

use super::Site;
use crate::batch::Event;
use crate::diagnostic::Result;
use crate::explain::{self, Suspect};
use crate::hint::Hint;
use crate::judge::{Case, Finding, Gate, Judged, Measured, Task, Trial};
use crate::problem::{Limits, Problem};
use crate::program::{CompileError, Instance, Program, Source};

pub struct Outcome {
    pub limits: Limits,
    /// Why it did not end well, if it did not.
    pub failure: Option<Finding>,
    pub case: Case,
    pub measured: Option<Measured>,
    pub compiler_output: String,
    pub hints: Vec<Hint>,
}

pub struct Request<'a> {
    pub problem: &'a Problem,
    pub source: &'a Source,
    pub limits: Limits,
    pub explains: bool,
}

/// `task` is asked for only once the solution has compiled, so that nobody types an input in vain.
pub fn run<'a>(site: Site<'_>, request: &Request<'_>, task: impl FnOnce() -> Result<Task<'a>>) -> Result<Outcome> {
    let (workshop, &Request { source, limits, explains, .. }) = (site.workshop, request);
    (site.listener)(Event::Working("building"));
    match workshop.build(source)? {
        Ok(program) => run_built(site, request, &program, task()?),
        Err(failure) => {
            let hints = explains
                .then(|| explain::pasted_characters(workshop, source, &failure))
                .flatten()
                .into_iter()
                .collect();
            let CompileError { message, output: compiler_output } = failure;
            let failure = Some(Finding::new(crate::verdict::Verdict::Ce, message));
            Ok(Outcome { limits, failure, case: Case::default(), measured: None, compiler_output, hints })
        }
    }
}

fn run_built(site: Site<'_>, request: &Request<'_>, program: &Program, task: Task<'_>) -> Result<Outcome> {
    let (workshop, &Request { problem, source, limits, explains }) = (site.workshop, request);
    let attempt =
        Trial { instance: Instance::new(program, workshop), limits, gate: &Gate::new(1) }.run(&task, &problem.files)?;
    let can_rerun = problem.files == Default::default() && task.setup.args.is_empty() && task.files.is_empty();
    let case = Case { input: task.input, output: attempt.run.stdout, stderr: attempt.run.stderr, ..Case::default() };
    let explain = |finding: &Finding| {
        let judged = Judged { case: case.clone(), finding: finding.clone(), measured: attempt.measured };
        explain::explain(Suspect { workshop, source, program, limits, can_rerun }, &judged)
    };
    let hints = attempt.failure.iter().filter(|_| explains).flat_map(explain).collect();
    Ok(Outcome {
        limits,
        failure: attempt.failure,
        case,
        measured: Some(attempt.measured),
        compiler_output: String::new(),
        hints,
    })
}
