//! Takes one suspect through the tests and through the search for a witness.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::{CLIMBING_END, Failure, Fate, Hunt, SURVEY_END, lock};
use crate::batch::{SkipPolicy, Submission, TimeLimit};
use crate::diagnostic::{Blame, Result};
use crate::judge::{Climb, Differential, JudgedRun, Judgement, SlowestSearch, TestData, TestRunner, is_shrinkable};
use crate::program::{Program, WarmPurpose};
use crate::verdict::Verdict;
use crate::workflow::harden::candidate::Candidate;
use crate::workflow::harden::rarity::{FailureRecord, MAX_FAILURE_RATE};
use crate::workflow::harden::suspects::{Origin, Suspect};

/// A mutant is stopped after this long, plus this many times what the original takes. Many run for ever.
const MUTANT_GRACE: Duration = Duration::from_millis(60);
const MUTANT_SLOWDOWN: u32 = 6;
/// Shrinking one witness may take this share of the budget.
const SHRINKING_SHARE: f64 = 0.02;
/// Climbing for one program may take this share of the budget, if it has needed this share of the time limit somewhere.
const CLIMBING_SHARE: f64 = 0.1;
const CLIMBING_SHARE_OF_LIMIT: f64 = 0.1;

/// The state of one suspect.
pub struct SuspectSearch<'s> {
    suspect: &'s Suspect<'s>,
    pub fate: Fate,
    pub record: FailureRecord,
    /// It is kept as long as the suspect may have to run again.
    program: Option<Arc<Program>>,
    has_met_slow_tests: bool,
    /// How many of the hunt's inputs it has passed, and how many of its witnesses.
    inputs_passed: usize,
    witnesses_passed: usize,
    /// The input that has taken it longest, and how long.
    slowest: Mutex<Option<(Duration, TestData)>>,
}

impl<'s> SuspectSearch<'s> {
    pub fn new(suspect: &'s Suspect<'s>) -> Self {
        Self {
            suspect,
            fate: Fate::Untried,
            record: FailureRecord::default(),
            program: None,
            has_met_slow_tests: false,
            inputs_passed: 0,
            witnesses_passed: 0,
            slowest: Mutex::default(),
        }
    }

    /// Builds the suspect, and judges it on the quick tests.
    pub fn begin(&mut self, hunt: &Hunt<'_, '_>, runner: &mut TestRunner<'_>) -> Result<()> {
        self.fate = Fate::Undecided;
        if let Origin::Accepted(solution) = self.suspect.origin {
            self.program = Some(Arc::clone(&solution.program));
            self.has_met_slow_tests = true;
            return Ok(());
        }
        let shared = runner.judge.machine.share();
        let built = hunt.context.toolchains.build(&self.suspect.source());
        drop(shared);
        match built {
            Ok(Ok(program)) if lock(&hunt.built).insert(program.digest()?.hex()) || !self.is_mutant() => {
                self.program = Some(program)
            }
            Err(error) if error.blame == Blame::Judge => return Err(error),
            // Bad input here is a language of the pool that is not installed.
            _ => self.fate = Fate::Unusable,
        }
        self.meet_tests(hunt, &hunt.tests[..hunt.quick_tests])
    }

    pub fn meet_slow_tests(&mut self, hunt: &Hunt<'_, '_>) -> Result<()> {
        if std::mem::replace(&mut self.has_met_slow_tests, true) {
            return Ok(());
        }
        self.meet_tests(hunt, &hunt.tests[hunt.quick_tests..])
    }

    fn meet_tests(&mut self, hunt: &Hunt<'_, '_>, tests: &[usize]) -> Result<()> {
        if tests.is_empty() || !matches!(self.fate, Fate::Undecided) {
            return Ok(());
        }
        let time_limit = match self.suspect.origin {
            Origin::Mutant(original, _) => {
                let slowest = tests.iter().map(|&test| original.times[test]).max().unwrap_or_default();
                TimeLimit::AtMost(MUTANT_GRACE + slowest * MUTANT_SLOWDOWN)
            }
            _ => TimeLimit::Stated,
        };
        let submission = Submission {
            label: &self.suspect.name,
            source: &self.suspect.source(),
            tests,
            skip_policy: SkipPolicy::AfterFirstFailure,
            time_limit,
            expectations: None,
            saved_outputs: None,
        };
        let report = hunt.batch.judge(&submission, 1, &|_| ())?.unless_bad_input()?.report;
        if report.verdict == Verdict::Je {
            return Err(crate::diagnostic::Error::judge(format!("in judging {}, {}", self.title(), report.reason())));
        }
        if report.verdict.is_failure() {
            self.fate = Fate::Rejected;
            self.program = None;
        }
        Ok(())
    }

    /// Tries the witnesses that are new to it, and then the hunt's inputs up to the index `reach`.
    pub fn advance(&mut self, hunt: &Hunt<'_, '_>, runner: &mut TestRunner<'_>, reach: usize) -> Result<()> {
        while matches!(self.fate, Fate::Undecided) && hunt.clock.is_before(hunt.search_end) {
            let known = lock(&hunt.witnesses).get(self.witnesses_passed).cloned();
            let is_known = known.is_some();
            let Some(candidate) =
                known.or_else(|| hunt.inputs[..reach.min(hunt.inputs.len())].get(self.inputs_passed).cloned())
            else {
                break;
            };
            *if is_known { &mut self.witnesses_passed } else { &mut self.inputs_passed } += 1;
            let Some(judgement) = self.likely_failure_on(hunt, runner, &candidate)? else { continue };

            self.meet_slow_tests(hunt)?;
            if matches!(self.fate, Fate::Rejected) {
                break;
            }
            let shrunk = if is_known { None } else { self.shrink(hunt, runner, &candidate, judgement.verdict)? };
            for witness in shrunk.iter().chain([&candidate]) {
                if self.settle_on(hunt, runner, witness)? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// If it is a real program that has passed everything, but not by far, looks for an input on which it is too slow.
    pub fn climb(&mut self, hunt: &Hunt<'_, '_>, runner: &mut TestRunner<'_>) -> Result<()> {
        let (Origin::Real(_), Fate::Undecided, Some(program)) = (&self.suspect.origin, &self.fate, &self.program)
        else {
            return Ok(());
        };
        let limit = hunt.factory.problem.widest_limits(program.language.family()).time;
        let Some((_, start)) =
            lock(&self.slowest).take().filter(|(time, _)| *time >= limit.mul_f64(CLIMBING_SHARE_OF_LIMIT))
        else {
            return Ok(());
        };
        let deadline = hunt.clock.at(CLIMBING_END).min(Instant::now() + hunt.clock.budget.mul_f64(CLIMBING_SHARE));
        let search = SlowestSearch {
            inputs: hunt.sources.main()?,
            template: hunt.factory.template,
            solution: program,
            seed: hunt.seed,
            deadline,
        };
        let mut climb = Climb::default();
        search.try_input(runner, &mut climb, hunt.factory.template.with_input(start.input), String::new())?;
        let climb = search.go_on(runner, climb, &|_| ())?;
        if climb.has_failed()
            && let Some(found) = climb.slowest
            && let Ok(witness) = hunt.factory.answer(runner, found.data)?
        {
            self.settle_on(hunt, runner, &Arc::new(witness))?;
        }
        Ok(())
    }

    /// If it is proved wrong and fails seldom, runs it on the hunt's inputs up to the index `reach`.
    pub fn survey(&mut self, hunt: &Hunt<'_, '_>, runner: &mut TestRunner<'_>, reach: usize) -> Result<()> {
        if !matches!(self.fate, Fate::Fails(_)) || self.record.rate() > MAX_FAILURE_RATE {
            return Ok(());
        }
        // It has passed these already.
        self.record.tried = self.record.tried.max(self.inputs_passed.saturating_sub(1));
        for index in (self.record.tried..reach.min(hunt.inputs.len())).take_while(|_| hunt.clock.is_before(SURVEY_END))
        {
            let failure = self.likely_failure_on(hunt, runner, &hunt.inputs[index])?;
            self.record.tried += 1;
            self.record.failed.extend(failure.map(|_| index));
        }
        Ok(())
    }

    /// Makes `witness` the proof against this suspect, if the accepted solutions agree on it and it fails there again.
    fn settle_on(
        &mut self,
        hunt: &Hunt<'_, '_>,
        runner: &mut TestRunner<'_>,
        witness: &Arc<Candidate>,
    ) -> Result<bool> {
        let is_agreed = hunt.agreement.holds_on(runner, witness)?;
        if let Origin::Accepted(_) = self.suspect.origin {
            // The agreement has taken note of it, and one input is enough to report.
            self.fate = if is_agreed { Fate::Undecided } else { Fate::Rejected };
            return Ok(!is_agreed);
        }
        let fate = if is_agreed { self.fate_on(hunt, runner, witness)? } else { None };
        let Some(fate) = fate else { return Ok(false) };
        self.fate = fate;
        let mut witnesses = lock(&hunt.witnesses);
        if witnesses.iter().all(|known| known.id != witness.id) {
            witnesses.push(Arc::clone(witness));
        }
        Ok(true)
    }

    /// The fate that the first of `witnesses` gives it on which it fails. It stops at the share `end` of the budget.
    pub fn fate_on_any(
        &self,
        hunt: &Hunt<'_, '_>,
        runner: &mut TestRunner<'_>,
        witnesses: &[Arc<Candidate>],
        end: f64,
    ) -> Result<Option<Fate>> {
        for witness in witnesses.iter().rev().take_while(|_| hunt.clock.is_before(end)) {
            match self.fate_on(hunt, runner, witness)? {
                // A proof is not given up for a mere suspicion.
                Some(Fate::Stalls(_)) if matches!(self.fate, Fate::Fails(_)) => {}
                Some(fate) => return Ok(Some(fate)),
                None => {}
            }
        }
        Ok(None)
    }

    fn fate_on(
        &self,
        hunt: &Hunt<'_, '_>,
        runner: &mut TestRunner<'_>,
        witness: &Arc<Candidate>,
    ) -> Result<Option<Fate>> {
        let is_stall = |judgement: &Judgement| judgement.verdict == Verdict::Tle && self.is_mutant();
        let mut failure = self.likely_failure_on(hunt, runner, witness)?;
        // A failure must come back in a cold run to count. A program that reads beyond an array may fail only now and then.
        if failure.as_ref().is_some_and(|judgement| !is_stall(judgement)) {
            failure = self.failure_on(hunt, runner, witness)?;
        }
        let witness = Arc::clone(witness);
        Ok(failure.map(|judgement| {
            if is_stall(&judgement) { Fate::Stalls(witness) } else { Fate::Fails(Failure { witness, judgement }) }
        }))
    }

    /// Gives a mutant that has stalled the whole time limit, which alone can prove that it is too slow.
    pub fn confirm_stall(&mut self, hunt: &Hunt<'_, '_>, runner: &mut TestRunner<'_>) -> Result<()> {
        let (Fate::Stalls(witness), Some(program)) = (self.fate.clone(), &self.program) else { return Ok(()) };
        let limits = hunt.factory.problem.widest_limits(program.language.family());
        if Instant::now() + 2 * limits.time > hunt.clock.at(0.97) {
            return Ok(());
        }
        let judgement = runner.evaluate(program, &witness.data, limits)?.judgement;
        self.fate =
            if judgement.verdict.is_failure() { Fate::Fails(Failure { witness, judgement }) } else { Fate::Undecided };
        Ok(())
    }

    /// As [`Self::failure_on`], but the run may be warm, and so proves nothing.
    fn likely_failure_on(
        &self,
        hunt: &Hunt<'_, '_>,
        runner: &mut TestRunner<'_>,
        candidate: &Candidate,
    ) -> Result<Option<Judgement>> {
        runner.unconfirmed(WarmPurpose::Searching, |runner| self.failure_on(hunt, runner, candidate))
    }

    fn failure_on(
        &self,
        hunt: &Hunt<'_, '_>,
        runner: &mut TestRunner<'_>,
        candidate: &Candidate,
    ) -> Result<Option<Judgement>> {
        let Some(program) = &self.program else { return Ok(None) };
        let stated = hunt.factory.problem.widest_limits(program.language.family());
        let limits = TimeLimit::AtMost(self.patience(hunt, candidate)).applied_to(stated);
        let JudgedRun { judgement, measured, .. } = runner.evaluate(program, &candidate.data, limits)?;
        let mut slowest = lock(&self.slowest);
        if slowest.as_ref().is_none_or(|(time, _)| *time < measured.cpu) {
            *slowest = Some((measured.cpu, candidate.data.clone()));
        }
        Ok(judgement.verdict.is_failure().then_some(judgement))
    }

    /// How long it may take on `candidate`, if the time limit allows as much.
    fn patience(&self, hunt: &Hunt<'_, '_>, candidate: &Candidate) -> Duration {
        let Origin::Mutant(original, _) = self.suspect.origin else { return Duration::MAX };
        if std::ptr::eq(original, hunt.factory.reference) {
            return MUTANT_GRACE + candidate.cost * MUTANT_SLOWDOWN;
        }
        // Another solution may be in a language that starts and runs far slower than the reference's.
        let start = original.times.iter().min().copied().unwrap_or(MUTANT_GRACE);
        MUTANT_GRACE + (start + candidate.cost * MUTANT_SLOWDOWN) * MUTANT_SLOWDOWN
    }

    fn shrink(
        &self,
        hunt: &Hunt<'_, '_>,
        runner: &mut TestRunner<'_>,
        failing: &Candidate,
        verdict: Verdict,
    ) -> Result<Option<Arc<Candidate>>> {
        let Some(program) = self.program.as_ref().filter(|_| is_shrinkable(verdict)) else { return Ok(None) };
        let factory = hunt.factory;
        let differential = Differential::new(factory.problem, program, &factory.reference.program);
        let differential = differential.with_solution_time(self.patience(hunt, failing));
        let deadline = Instant::now() + hunt.clock.budget.mul_f64(SHRINKING_SHARE);
        let unanswered = factory.template.with_input(failing.data.input.clone());
        let Some(run) = differential.shrink(runner, hunt.sources.main()?, &unanswered, verdict, hunt.seed, deadline)
        else {
            return Ok(None);
        };
        Ok(factory.answer(runner, factory.template.with_input(run.data.input))?.ok().map(Arc::new))
    }

    fn is_mutant(&self) -> bool {
        matches!(self.suspect.origin, Origin::Mutant(..))
    }

    fn title(&self) -> String {
        match self.suspect.change() {
            Some((line, change)) => format!("{}:{line} with {change}", self.suspect.name),
            None => self.suspect.name.clone(),
        }
    }
}
