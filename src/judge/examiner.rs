//! Takes a solution through one test, in as many passes as the problem has, and decides on it.

use super::checker::{self, Handover, Reply};
use super::trial::{Attempt, Exchange};
use super::{JudgedRun, Judgement, Measurements, Rulebook, RunData, Trial};
use crate::blob::Blob;
use crate::compare::{self, MismatchKind};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::problem::{MAX_TEST_SIZE, Problem, Protocol, Test, TestOptions};
use crate::program::{RunInput, SandboxedProgram, Toolchains};
use crate::text;
use crate::verdict::Verdict;

/// All that a test gives.
#[derive(Clone)]
pub struct TestData<'a> {
    pub input: Blob,
    /// Without one, the solution's own output stands for it.
    pub answer: Option<Blob>,
    pub options: &'a TestOptions,
    pub files: Vec<(String, Blob)>,
}

impl<'a> TestData<'a> {
    pub fn of(test: &'a Test, problem: &Problem) -> Result<Self> {
        let (input, answer) = (test.read_input(problem.check.ending())?, Some(test.read_answer()?));
        Ok(Self { input, answer, options: &test.options, files: test.read_files()? })
    }
}

/// One job's use of a [`Rulebook`].
pub struct Examiner<'a> {
    pub rulebook: &'a Rulebook<'a>,
    checker: Option<SandboxedProgram<'a>>,
    interactor: Option<SandboxedProgram<'a>>,
}

impl<'a> Examiner<'a> {
    pub fn new(rulebook: &'a Rulebook<'a>, toolchains: &'a Toolchains) -> Self {
        let start = |program: &'a Option<_>| program.as_ref().map(|program| SandboxedProgram::new(program, toolchains));
        Self { rulebook, checker: start(&rulebook.checker), interactor: start(&rulebook.interactor) }
    }

    /// The case is that of the last pass.
    pub fn judge(&mut self, trial: &mut Trial<'_>, mut task: TestData<'_>) -> Result<JudgedRun> {
        let passes = self.rulebook.problem.check.further_passes + 1;
        let (mut notes, mut peak) = (Vec::new(), None);
        for pass in 1..=passes {
            let (mut judged, handover) = self.pass(trial, &task, &notes)?;
            peak = Measurements::peak(peak.into_iter().chain([judged.measured]));
            judged.measured = peak.unwrap_or(judged.measured);
            match (handover.input, judged.judgement.verdict) {
                (Some(input), Verdict::Ac) => (task.input, notes) = (input, handover.files),
                (Some(_), _) => return Err(Error::judge("the checker rejected the output, and yet wrote nextpass.in")),
                (None, verdict) => {
                    if passes > 1 && verdict.is_failure() {
                        judged.judgement.message = format!("pass {pass}: {}", judged.judgement.message);
                    }
                    return Ok(judged);
                }
            }
        }
        Err(Error::judge(format!("the checker asks for more passes than the {passes} that the problem allows")))
    }

    /// As [`Self::judge`] without an answer, but spares the checker where a run needs none.
    pub fn produce(&mut self, trial: &mut Trial<'_>, task: TestData<'_>) -> Result<JudgedRun> {
        let problem = self.rulebook.problem;
        if !problem.check.is_one_way() {
            return self.judge(trial, task);
        }
        let Attempt { run, measured, failure } = trial.run(&task, &problem.files)?;
        let case = RunData {
            input: task.input,
            answer: run.stdout.clone(),
            output: run.stdout,
            stderr: run.stderr,
            ..RunData::default()
        };
        Ok(JudgedRun { case, judgement: failure.unwrap_or(Judgement::new(Verdict::Ac, "")), measured })
    }

    fn pass(
        &mut self,
        trial: &mut Trial<'_>,
        task: &TestData<'_>,
        notes: &[(String, Blob)],
    ) -> Result<(JudgedRun, Handover)> {
        let (problem, answer) = (self.rulebook.problem, task.answer.clone().unwrap_or_default());
        let rules = Some(task.options.rules.unwrap_or(problem.check.rules)).filter(|_| problem.check.is_one_way());
        let mut case = RunData { input: task.input.clone(), answer, rules, ..RunData::default() };
        let (attempt, ruling) = match self.interactor.is_some() {
            true => self.converse(trial, task, &mut case, notes)?,
            false => (trial.run(task, &problem.files)?, None),
        };
        let Attempt { run, measured, failure } = attempt;
        (case.output, case.stderr) = (run.stdout, run.stderr);
        if task.answer.is_none() && problem.check.has_answers() {
            case.answer = case.output.clone();
        }
        let _busy = trial.machine.share();
        let (judgement, handover) = match (failure, ruling) {
            (Some(failure), _) => (failure, Handover::default()),
            (None, Some(ruling)) if ruling.0.verdict != Verdict::Ac || self.checker.is_none() => ruling,
            (None, ruling) => {
                let (judgement, handover) = self.examine_after(&mut case, task.options, notes)?;
                let credit = judgement.credit.or(ruling.and_then(|(first, _)| first.credit));
                (Judgement { credit, ..judgement }, handover)
            }
        };
        Ok((JudgedRun { case, judgement, measured }, handover))
    }

    /// The attempt has no failure if the interactor's ruling comes first.
    fn converse(
        &mut self,
        trial: &mut Trial<'_>,
        task: &TestData<'_>,
        case: &mut RunData,
        notes: &[(String, Blob)],
    ) -> Result<(Attempt, Option<(Judgement, Handover)>)> {
        self.clean_answer(case)?;
        let (rulebook, nothing) = (self.rulebook, Blob::default());
        let (check, limits) = (&rulebook.problem.check, rulebook.problem.limits.of_tools());
        // Where a checker follows, the problem's arguments are for that.
        let args = self.arguments(task.options, self.checker.is_none());
        let interactor = self.interactor.as_mut().ok_or_else(|| Error::judge("there is no interactor"))?;
        let files = given(check.protocol, case, &nothing, notes);
        let feed = RunInput { args: &args, files: &files, ..RunInput::default() };
        let Exchange { mut attempt, reply, interactor_ended_first, transcript } =
            trial.converse(task, (interactor, feed, limits), check.protocol)?;
        case.transcript = Some(transcript);
        let reply = Reply { role: "interactor", instance: interactor, run: &reply, check, limits: &limits };
        let judgement = reply.judgement(task.options.is_worthless())?;
        attempt.failure.take_if(|_| interactor_ended_first && judgement.verdict.is_failure());
        attempt.run.stdout = interactor.written(checker::OUTPUT, MAX_TEST_SIZE)?.unwrap_or_default();
        Ok((attempt, Some((judgement, reply.handover()?))))
    }

    /// Of an output alone. Leaves the case's answer clean, unless the output matched it as it was saved.
    pub fn examine(&mut self, case: &mut RunData, options: &TestOptions) -> Result<Judgement> {
        Ok(self.examine_after(case, options, &[])?.0)
    }

    fn examine_after(
        &mut self,
        case: &mut RunData,
        options: &TestOptions,
        notes: &[(String, Blob)],
    ) -> Result<(Judgement, Handover)> {
        let (problem, args) = (self.rulebook.problem, self.arguments(options, true));
        if self.checker.is_some() {
            self.clean_answer(case)?;
        }
        let Some(checker) = &mut self.checker else { return Ok((self.compare(case, options)?, Handover::default())) };
        let (check, limits, nothing) = (&problem.check, problem.limits.of_tools(), Blob::default());
        let (stdin, file) =
            if check.protocol == Protocol::Kattis { (&case.output, &nothing) } else { (&nothing, &case.output) };
        let files = given(check.protocol, case, file, notes);
        let run =
            checker.run(RunInput { args: &args, files: &files, stdin: Some(stdin), ..RunInput::default() }, &limits)?;
        let reply = Reply { role: "checker", instance: checker, run: &run, check, limits: &limits };
        Ok((reply.judgement(options.is_worthless())?, reply.handover()?))
    }

    fn arguments(&self, options: &TestOptions, with_own: bool) -> Vec<String> {
        let check = &self.rulebook.problem.check;
        if check.programs().next().is_none() {
            return Vec::new();
        }
        let own = options.checker_args.as_ref().unwrap_or(&check.args).iter().filter(|_| with_own).cloned();
        checker::arguments(check.protocol).map(String::from).into_iter().chain(own).collect()
    }

    /// Whether that changed it.
    fn clean_answer(&self, case: &mut RunData) -> Result<bool> {
        let cleaned = text::clean(&case.answer, self.rulebook.problem.check.ending()).failed_to("read the answer")?;
        Ok(cleaned.map(|answer| case.answer = answer).is_some())
    }

    fn compare(&self, case: &mut RunData, options: &TestOptions) -> Result<Judgement> {
        let rules = options.rules.unwrap_or(self.rulebook.problem.check.rules);
        let compare =
            |case: &RunData| compare::compare(&case.output, &case.answer, rules).failed_to("compare the output");
        let mut mismatch = compare(case)?;
        if mismatch.is_some() && self.clean_answer(case)? {
            mismatch = compare(case)?;
        }
        let Some(mismatch) = mismatch else { return Ok(Judgement::new(Verdict::Ac, "")) };
        let message = compare::describe(&case.output, &case.answer, &mismatch).failed_to("compare the output")?;
        // Kattis knows no PE.
        let is_layout = mismatch.kind == MismatchKind::Whitespace && rules.kattis.is_none();
        Ok(Judgement::new(if is_layout { Verdict::Pe } else { Verdict::Wa }, message))
    }
}

/// What a checker or an interactor finds in its working folder. `third` is the output, or an empty folder.
fn given<'a>(
    protocol: Protocol,
    case: &'a RunData,
    third: &'a Blob,
    notes: &'a [(String, Blob)],
) -> Vec<(&'a str, &'a Blob)> {
    let contents = |name| match name {
        "input" => (name, &case.input),
        "answer" => (name, &case.answer),
        _ => (name, third),
    };
    checker::arguments(protocol)
        .map(contents)
        .into_iter()
        .chain(notes.iter().map(|(name, blob)| (name.as_str(), blob)))
        .collect()
}
