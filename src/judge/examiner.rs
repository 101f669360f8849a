//! Takes a solution through one test, in as many passes as the problem has, and decides on it.

use super::checker::{self, Handover, Reply};
use super::trial::{Attempt, Exchange};
use super::{Case, Finding, Judged, Measured, Rulebook, Trial};
use crate::blob::Blob;
use crate::compare::{self, Kind};
use crate::diagnostic::{Context, Error, Result};
use crate::problem::{MAX_TEST_SIZE, Problem, Protocol, Setup, Test};
use crate::program::{Feed, Instance, Workshop};
use crate::text;
use crate::verdict::Verdict;

/// All that a test gives.
#[derive(Clone)]
pub struct Task<'a> {
    pub input: Blob,
    /// Without one, the solution's own output stands for it.
    pub answer: Option<Blob>,
    pub setup: &'a Setup,
    pub files: Vec<(String, Blob)>,
}

impl<'a> Task<'a> {
    pub fn of(test: &'a Test, problem: &Problem) -> Result<Self> {
        let (input, answer) = (test.read_input(problem.check.ending())?, Some(test.read_answer()?));
        Ok(Self { input, answer, setup: &test.setup, files: test.read_files()? })
    }
}

/// One job's use of a [`Rulebook`].
pub struct Examiner<'a> {
    pub rulebook: &'a Rulebook<'a>,
    checker: Option<Instance<'a>>,
    interactor: Option<Instance<'a>>,
}

impl<'a> Examiner<'a> {
    pub fn new(rulebook: &'a Rulebook<'a>, workshop: &'a Workshop) -> Self {
        let start = |program: &'a Option<_>| program.as_ref().map(|program| Instance::new(program, workshop));
        Self { rulebook, checker: start(&rulebook.checker), interactor: start(&rulebook.interactor) }
    }

    /// The case is that of the last pass.
    pub fn judge(&mut self, trial: &mut Trial<'_>, mut task: Task<'_>) -> Result<Judged> {
        let passes = self.rulebook.problem.check.further_passes + 1;
        let (mut notes, mut peak) = (Vec::new(), None);
        for pass in 1..=passes {
            let (mut judged, handover) = self.pass(trial, &task, &notes)?;
            peak = Measured::peak(peak.into_iter().chain([judged.measured]));
            judged.measured = peak.unwrap_or(judged.measured);
            match (handover.input, judged.finding.verdict) {
                (Some(input), Verdict::Ac) => (task.input, notes) = (input, handover.files),
                (Some(_), _) => return Err(Error::judge("the checker rejected the output, and yet wrote nextpass.in")),
                (None, verdict) => {
                    if passes > 1 && verdict.is_failure() {
                        judged.finding.message = format!("pass {pass}: {}", judged.finding.message);
                    }
                    return Ok(judged);
                }
            }
        }
        Err(Error::judge(format!("the checker asks for more passes than the {passes} that the problem allows")))
    }

    /// As [`Self::judge`] without an answer, but spares the checker where a run needs none.
    pub fn produce(&mut self, trial: &mut Trial<'_>, task: Task<'_>) -> Result<Judged> {
        let problem = self.rulebook.problem;
        if !problem.check.is_one_way() {
            return self.judge(trial, task);
        }
        let Attempt { run, measured, failure } = trial.run(&task, &problem.files)?;
        let case = Case {
            input: task.input,
            answer: run.stdout.clone(),
            output: run.stdout,
            stderr: run.stderr,
            ..Case::default()
        };
        Ok(Judged { case, finding: failure.unwrap_or(Finding::new(Verdict::Ac, "")), measured })
    }

    fn pass(&mut self, trial: &mut Trial<'_>, task: &Task<'_>, notes: &[(String, Blob)]) -> Result<(Judged, Handover)> {
        let (problem, answer) = (self.rulebook.problem, task.answer.clone().unwrap_or_default());
        let rules = Some(task.setup.rules.unwrap_or(problem.check.rules)).filter(|_| problem.check.is_one_way());
        let mut case = Case { input: task.input.clone(), answer, rules, ..Case::default() };
        let (attempt, ruling) = match self.interactor.is_some() {
            true => self.converse(trial, task, &mut case, notes)?,
            false => (trial.run(task, &problem.files)?, None),
        };
        let Attempt { run, measured, failure } = attempt;
        (case.output, case.stderr) = (run.stdout, run.stderr);
        if task.answer.is_none() && problem.check.has_answers() {
            case.answer = case.output.clone();
        }
        let _busy = trial.gate.share();
        let (finding, handover) = match (failure, ruling) {
            (Some(failure), _) => (failure, Handover::default()),
            (None, Some(ruling)) if ruling.0.verdict != Verdict::Ac || self.checker.is_none() => ruling,
            (None, ruling) => {
                let (finding, handover) = self.examine_after(&mut case, task.setup, notes)?;
                let credit = finding.credit.or(ruling.and_then(|(first, _)| first.credit));
                (Finding { credit, ..finding }, handover)
            }
        };
        Ok((Judged { case, finding, measured }, handover))
    }

    /// The attempt has no failure if the interactor's ruling comes first.
    fn converse(
        &mut self,
        trial: &mut Trial<'_>,
        task: &Task<'_>,
        case: &mut Case,
        notes: &[(String, Blob)],
    ) -> Result<(Attempt, Option<(Finding, Handover)>)> {
        self.clean_answer(case)?;
        let (rulebook, nothing) = (self.rulebook, Blob::default());
        let (check, limits) = (&rulebook.problem.check, rulebook.problem.limits.of_tools());
        // Where a checker follows, the problem's arguments are for that.
        let args = self.arguments(task.setup, self.checker.is_none());
        let interactor = self.interactor.as_mut().ok_or_else(|| Error::judge("there is no interactor"))?;
        let files = given(check.protocol, case, &nothing, notes);
        let feed = Feed { args: &args, files: &files, ..Feed::default() };
        let Exchange { mut attempt, reply, interactor_ended_first, transcript } =
            trial.converse(task, (interactor, feed, limits), check.protocol)?;
        case.transcript = Some(transcript);
        let reply = Reply { role: "interactor", instance: interactor, run: &reply, check, limits: &limits };
        let finding = reply.finding(task.setup.is_worthless())?;
        attempt.failure.take_if(|_| interactor_ended_first && finding.verdict.is_failure());
        attempt.run.stdout = interactor.written(checker::OUTPUT, MAX_TEST_SIZE)?.unwrap_or_default();
        Ok((attempt, Some((finding, reply.handover()?))))
    }

    /// Of an output alone. Leaves the case's answer clean, unless the output matched it as it was saved.
    pub fn examine(&mut self, case: &mut Case, setup: &Setup) -> Result<Finding> {
        Ok(self.examine_after(case, setup, &[])?.0)
    }

    fn examine_after(
        &mut self,
        case: &mut Case,
        setup: &Setup,
        notes: &[(String, Blob)],
    ) -> Result<(Finding, Handover)> {
        let (problem, args) = (self.rulebook.problem, self.arguments(setup, true));
        if self.checker.is_some() {
            self.clean_answer(case)?;
        }
        let Some(checker) = &mut self.checker else { return Ok((self.compare(case, setup)?, Handover::default())) };
        let (check, limits, nothing) = (&problem.check, problem.limits.of_tools(), Blob::default());
        let (stdin, file) =
            if check.protocol == Protocol::Kattis { (&case.output, &nothing) } else { (&nothing, &case.output) };
        let files = given(check.protocol, case, file, notes);
        let run = checker.run(Feed { args: &args, files: &files, stdin: Some(stdin), ..Feed::default() }, &limits)?;
        let reply = Reply { role: "checker", instance: checker, run: &run, check, limits: &limits };
        Ok((reply.finding(setup.is_worthless())?, reply.handover()?))
    }

    fn arguments(&self, setup: &Setup, with_own: bool) -> Vec<String> {
        let check = &self.rulebook.problem.check;
        if check.programs().next().is_none() {
            return Vec::new();
        }
        let own = setup.checker_args.as_ref().unwrap_or(&check.args).iter().filter(|_| with_own).cloned();
        checker::arguments(check.protocol).map(String::from).into_iter().chain(own).collect()
    }

    /// Whether that changed it.
    fn clean_answer(&self, case: &mut Case) -> Result<bool> {
        let cleaned = text::clean(&case.answer, self.rulebook.problem.check.ending()).failed_to("read the answer")?;
        Ok(cleaned.map(|answer| case.answer = answer).is_some())
    }

    fn compare(&self, case: &mut Case, setup: &Setup) -> Result<Finding> {
        let rules = setup.rules.unwrap_or(self.rulebook.problem.check.rules);
        let compare = |case: &Case| compare::compare(&case.output, &case.answer, rules).failed_to("compare the output");
        let mut mismatch = compare(case)?;
        if mismatch.is_some() && self.clean_answer(case)? {
            mismatch = compare(case)?;
        }
        let Some(mismatch) = mismatch else { return Ok(Finding::new(Verdict::Ac, "")) };
        let message = compare::describe(&case.output, &case.answer, &mismatch).failed_to("compare the output")?;
        // Kattis knows no PE.
        let is_layout = mismatch.kind == Kind::Whitespace && rules.kattis.is_none();
        Ok(Finding::new(if is_layout { Verdict::Pe } else { Verdict::Wa }, message))
    }
}

/// What a checker or an interactor finds in its working folder. `third` is the output, or an empty folder.
fn given<'a>(
    protocol: Protocol,
    case: &'a Case,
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
