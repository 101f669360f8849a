//! Builds a solution and runs it once, without judging its output.

use super::Context;
use crate::batch::Event;
use crate::diagnostic::Result;
use crate::explain::{self, FailedProgram};
use crate::hint::Hint;
use crate::judge::{JudgedRun, Judgement, MachineLock, Measurements, RunData, TestData, Trial};
use crate::problem::{Limits, Problem};
use crate::program::{CompileError, Program, SandboxedProgram, Source};
use std::sync::Arc;

pub struct RunOutcome {
    pub limits: Limits,
    /// Why it did not end well, if it did not.
    pub failure: Option<Judgement>,
    pub case: RunData,
    pub measured: Option<Measurements>,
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
pub fn run<'a>(
    context: Context<'_>,
    request: &Request<'_>,
    task: impl FnOnce() -> Result<TestData<'a>>,
) -> Result<RunOutcome> {
    let (toolchains, &Request { source, limits, explains, .. }) = (context.toolchains, request);
    (context.listener)(Event::Working("building"));
    match toolchains.build(source)? {
        Ok(program) => run_built(context, request, &program, task()?),
        Err(failure) => {
            let hints = explains
                .then(|| explain::pasted_characters(toolchains, source, &failure))
                .flatten()
                .into_iter()
                .collect();
            let CompileError { message, output: compiler_output } = failure;
            let failure = Some(Judgement::new(crate::verdict::Verdict::Ce, message));
            Ok(RunOutcome { limits, failure, case: RunData::default(), measured: None, compiler_output, hints })
        }
    }
}

fn run_built(
    context: Context<'_>,
    request: &Request<'_>,
    program: &Arc<Program>,
    task: TestData<'_>,
) -> Result<RunOutcome> {
    let (toolchains, &Request { problem, source, limits, explains }) = (context.toolchains, request);
    let attempt = Trial { instance: SandboxedProgram::new(program, toolchains), limits, machine: &MachineLock::new(1) }
        .run(&task, &problem.files)?;
    let can_rerun = problem.files == Default::default() && task.options.args.is_empty() && task.files.is_empty();
    let case =
        RunData { input: task.input, output: attempt.run.stdout, stderr: attempt.run.stderr, ..RunData::default() };
    let explain = |judgement: &Judgement| {
        let judged = JudgedRun { case: case.clone(), judgement: judgement.clone(), measured: attempt.measured };
        explain::explain(FailedProgram { toolchains, source, program, limits, can_rerun }, &judged)
    };
    let hints = attempt.failure.iter().filter(|_| explains).flat_map(explain).collect();
    Ok(RunOutcome {
        limits,
        failure: attempt.failure,
        case,
        measured: Some(attempt.measured),
        compiler_output: String::new(),
        hints,
    })
}
