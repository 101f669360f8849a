//! Has the references answer each input, and drops every input whose answer cannot be trusted.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use super::coverage::{Coverage, DropReason, TestOrigin};
use super::inputs::TestInput;
use crate::batch::{Event, try_in_order};
use crate::blob::{Blob, BlobFile};
use crate::diagnostic::{Blame, IoResultExt, Result};
use crate::judge::{Judge, TestData, TestRunner};
use crate::problem::{LimitOverrides, LimitTable, Limits, Problem, ProgramRef};
use crate::program::{Program, Source, Toolchains};
use crate::sync::lock;
use crate::units::MIB;
use crate::verdict::Verdict;
use crate::workflow::Context;

/// Once the answers to the largest inputs take this much room, no more are kept.
const BYTES_FOR_LARGEST: u64 = 32 * MIB;

/// Once the reference has spent this long on the small inputs of one origin, the others are left out. Some references
/// need a second for any input, and every later check would wait for a hundred of those.
const TIME_FOR_SMALL_INPUTS: Duration = Duration::from_secs(8);

/// These make a C or C++ program crash where it would go on after an overflow, or after an index out of bounds.
const STRICT_FLAGS: [&str; 4] = [
    "-O1",
    "-fsanitize=signed-integer-overflow,integer-divide-by-zero,bounds",
    "-fsanitize-undefined-trap-on-error",
    "-D_GLIBCXX_ASSERTIONS",
];

/// A reference, built so that it cannot silently give a wrong answer to an input that is larger than its author has tried.
pub fn strict_source(toolchains: &Toolchains, reference: &ProgramRef, problem: &Problem) -> Option<Source> {
    let mut source = toolchains.solution_source(reference, problem).ok()?;
    if !matches!(source.language.id.as_str(), "c" | "cpp") || problem.validators.is_empty() {
        return None;
    }
    source.language.compile.extend(STRICT_FLAGS.map(String::from));
    Some(source)
}

/// The programs that may doubt the reference's answer to a new input: the other references, and the strict build.
/// Only a problem whose tests pansa has made has any. One that fails the first test would doubt everything.
pub fn witnesses(judge: &Judge<'_>) -> Vec<Arc<Program>> {
    let Judge { problem, toolchains, .. } = *judge;
    let (Some(_), Some(reference), Some(first_test)) = (&problem.coverage, &problem.reference, problem.tests.first())
    else {
        return Vec::new();
    };
    let Ok(data) = TestData::read(first_test, problem) else { return Vec::new() };
    let mut sources = Vec::from_iter(strict_source(toolchains, reference, problem));
    for solution in &problem.solutions {
        if solution.must_be_accepted() && solution.program.name != reference.name {
            sources.extend(toolchains.solution_source(&solution.program, problem));
        }
    }
    let mut runner = judge.runner();
    let mut programs: Vec<_> = sources.iter().filter_map(|source| toolchains.build(source).ok()?.ok()).collect();
    programs.retain(|program| {
        let run = runner.evaluate(program, &data, stated_limits(problem, program));
        run.is_ok_and(|run| run.judgement.verdict == Verdict::Ac)
    });
    programs
}

/// The built references of a problem.
pub struct References {
    /// Its outputs become the answers.
    first: Arc<Program>,
    pub first_name: String,
    others: Vec<Arc<Program>>,
    /// The first one again, from [`strict_source`].
    strict: Option<Arc<Program>>,
    /// The CPU time that the first one has used so far.
    time_spent: Mutex<BTreeMap<TestOrigin, Duration>>,
}

impl References {
    /// Builds those of `programs` that compile here. It is an error if none does, and `None` if there are no programs.
    pub fn build<'p>(
        judge: &Judge<'_>,
        programs: impl Iterator<Item = &'p ProgramRef>,
        coverage: &mut Coverage,
    ) -> Result<Option<Self>> {
        let Judge { problem, toolchains, .. } = *judge;
        let mut built = Vec::new();
        let mut first_error = None;
        for reference in programs {
            match toolchains.build_oracle(reference, problem, "reference") {
                Ok(program) => built.push((reference, program)),
                Err(error) => {
                    coverage.warnings.push(format!("{}, so it is not used", error.message));
                    first_error.get_or_insert(error);
                }
            }
        }
        if built.is_empty() {
            return first_error.map_or(Ok(None), Err);
        }
        let (reference, first) = built.remove(0);
        let strict =
            strict_source(toolchains, reference, problem).and_then(|source| toolchains.build(&source).ok()?.ok());
        let others = built.into_iter().map(|(_, program)| program).collect();
        Ok(Some(Self { first, first_name: reference.name.clone(), others, strict, time_spent: Mutex::default() }))
    }

    /// The inputs that can be answered, each with its answer.
    pub fn answer_all(
        &self,
        context: Context<'_>,
        judge: &Judge<'_>,
        inputs: Vec<TestInput>,
        coverage: &mut Coverage,
    ) -> Result<Vec<TestInput>> {
        let start_job = || {
            let mut runner = judge.runner();
            let inputs = &inputs;
            move |index: usize| self.answer(&mut runner, &inputs[index])
        };
        let mut waiting = BlobFile::new().failed_to("make a temporary file")?;
        let mut bytes_of_largest = 0;
        let mut answered = Vec::new();
        (context.listener)(Event::Started("making answers", inputs.len()));
        try_in_order(inputs.len(), context.jobs, start_job, |index, answer| {
            (context.listener)(Event::Advanced);
            let test = &inputs[index];
            let is_largest = test.origin == TestOrigin::Largest;
            match answer {
                Ok(_) if is_largest && bytes_of_largest >= BYTES_FOR_LARGEST => {}
                Ok(answer) => {
                    if is_largest {
                        bytes_of_largest += answer.len();
                    }
                    let answer = Some(waiting.put(&answer).failed_to("keep an answer")?);
                    let kept = TestInput { name: test.name.clone(), input: test.input.clone(), answer, ..*test };
                    coverage.note_kept(&kept);
                    answered.push(kept);
                }
                Err(reason) => coverage.note_unanswered(test, reason),
            }
            Ok(())
        })?;
        Ok(answered)
    }

    fn answer(&self, runner: &mut TestRunner<'_>, test: &TestInput) -> Result<Result<Blob, DropReason>> {
        let is_plentiful = matches!(test.origin, TestOrigin::Generated | TestOrigin::Drawn);
        if is_plentiful && self.time_spent().get(&test.origin) > Some(&TIME_FOR_SMALL_INPUTS) {
            return Ok(Err(DropReason::NoTimeLeft));
        }
        match self.try_to_answer(runner, test) {
            // A checker may give up on an input that is valid and yet has no right answer.
            Err(error) if error.blame == Blame::Judge && runner.judge.problem.check.checker.is_some() => {
                Ok(Err(DropReason::CheckerFailed))
            }
            other => other,
        }
    }

    fn time_spent(&self) -> MutexGuard<'_, BTreeMap<TestOrigin, Duration>> {
        lock(&self.time_spent)
    }

    fn try_to_answer(&self, runner: &mut TestRunner<'_>, test: &TestInput) -> Result<Result<Blob, DropReason>> {
        let problem = runner.judge.problem;
        let is_drawn = test.origin.is_drawn();
        let mut data = TestData { input: test.input.clone(), answer: test.answer.clone(), ..TestData::default() };
        let limits = stated_limits(problem, &self.first);
        let run = runner.evaluate(&self.first, &data, limits)?;
        *self.time_spent().entry(test.origin).or_default() += run.measured.cpu;
        match run.judgement.verdict {
            // No right solution should be failed by an input that is harder than any real test may have been.
            Verdict::Ac if is_drawn && run.measured.cpu > limits.time / 2 => return Ok(Err(DropReason::ReferenceSlow)),
            Verdict::Ac => {}
            Verdict::Tle => return Ok(Err(DropReason::ReferenceSlow)),
            _ => return Ok(Err(DropReason::ReferenceFailed)),
        }
        let answer = data.answer.get_or_insert(run.data.output).clone();

        for other in &self.others {
            match runner.evaluate(other, &data, stated_limits(problem, other))?.judgement.verdict {
                Verdict::Ac => {}
                Verdict::Wa | Verdict::Pe => return Ok(Err(DropReason::ReferencesDiffer)),
                Verdict::Tle => return Ok(Err(DropReason::ReferenceSlow)),
                _ => return Ok(Err(DropReason::ReferenceFailed)),
            }
        }
        if is_drawn && let Some(strict) = &self.strict {
            let roomy = Limits { time: 2 * limits.time, memory: 2 * limits.memory, ..limits };
            // The checks may make it too slow, which says nothing against the answer.
            if matches!(runner.evaluate(strict, &data, roomy)?.judgement.verdict, Verdict::Re | Verdict::Wa) {
                return Ok(Err(DropReason::ReferenceOverflowed));
            }
        }
        Ok(Ok(answer))
    }
}

/// The problem's own limits for a reference. The tests are kept for later commands, so no flag may change them.
fn stated_limits(problem: &Problem, reference: &Program) -> Limits {
    let table =
        LimitTable { flags: LimitOverrides::default(), allowance: Default::default(), ..problem.limits.clone() };
    table.of(reference.language.family())
}
