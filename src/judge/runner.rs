//! Takes a program through one test and decides the verdict.

use std::sync::Arc;

use super::Judge;
use super::checker::{self, CheckerRun, NextPass, Role, Ruling};
use super::near_miss;
use super::output::{clean_answer, judge_output, unless_forbidden};
use super::result::{JudgedRun, Judgement, Measurements, RunData};
use super::solution::{Interactor, LimitedSolution, UncheckedRun};
use super::test_data::TestData;
use super::validator::{self, Validity};
use crate::blob::Blob;
use crate::compare::Prompts;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::problem::{Limits, MAX_TEST_SIZE, Problem, Protocol, TestOptions};
use crate::program::{Program, ProgramRun, RunInput, SandboxedProgram, Toolchains, WarmPermit, WarmPurpose};
use crate::text::trim_line_ends;
use crate::verdict::Verdict;

/// A search uses a solution, its build with sanitizers, an oracle and generators in turn, and each should keep its sandbox.
const MOST_PROGRAM_SANDBOXES: usize = 6;

/// One job's means of running tests. Starting a sandbox takes longer than a small test, so a runner
/// keeps the sandboxes of the programs that it has run.
pub struct TestRunner<'a> {
    pub judge: &'a Judge<'a>,
    /// The sandboxes of solutions and generators.
    programs: SandboxSet<'a>,
    /// The sandboxes of the checker, the interactor and the validators.
    jury_programs: SandboxSet<'a>,
    /// The trusted program whose output was last made into an answer, and its prompts.
    pub(super) oracle_prompts: Option<(Arc<Program>, Prompts)>,
}

struct InteractorRuling {
    ruling: Ruling,
    /// The interactor rejected the solution while that was still running.
    rejected_first: bool,
}

/// One sandbox for each of some programs. The one that was used longest ago comes first.
struct SandboxSet<'a> {
    toolchains: &'a Toolchains,
    capacity: usize,
    warm_permit: Option<Arc<WarmPermit>>,
    sandboxes: Vec<SandboxedProgram<'a>>,
}

impl<'a> SandboxSet<'a> {
    fn get(&mut self, program: &Arc<Program>) -> &mut SandboxedProgram<'a> {
        let known = self.sandboxes.iter().position(|sandbox| Arc::ptr_eq(&sandbox.program, program));
        let mut sandbox = match known {
            Some(index) => self.sandboxes.remove(index),
            None => SandboxedProgram::new(program, self.toolchains),
        };
        sandbox.warm_permit.clone_from(&self.warm_permit);
        if self.sandboxes.len() == self.capacity {
            self.sandboxes.remove(0);
        }
        let last = self.sandboxes.len();
        self.sandboxes.push(sandbox);
        &mut self.sandboxes[last]
    }
}

impl<'a> TestRunner<'a> {
    pub(super) fn new(judge: &'a Judge<'a>) -> Self {
        let sandboxes =
            |capacity| SandboxSet { toolchains: judge.toolchains, capacity, warm_permit: None, sandboxes: Vec::new() };
        Self {
            judge,
            programs: sandboxes(MOST_PROGRAM_SANDBOXES),
            jury_programs: sandboxes(usize::MAX),
            oracle_prompts: None,
        }
    }

    /// Ends the sandboxes of the solutions that it has run. The checker's stays, for the next solution.
    pub fn release_programs(&mut self) {
        self.programs.sandboxes.clear();
    }

    /// Gives `permit` to the runs from now on, and returns the one that they had.
    pub(super) fn replace_warm_permit(&mut self, permit: Option<Arc<WarmPermit>>) -> Option<Arc<WarmPermit>> {
        self.jury_programs.warm_permit.clone_from(&permit);
        std::mem::replace(&mut self.programs.warm_permit, permit)
    }

    pub(super) fn sandbox_of(&mut self, program: &Arc<Program>) -> &mut SandboxedProgram<'a> {
        self.programs.get(program)
    }

    pub(super) fn sandbox_of_jury_program(&mut self, program: &Arc<Program>) -> &mut SandboxedProgram<'a> {
        self.jury_programs.get(program)
    }

    /// Holds an input to the problem's description, to the ranges of its groups, and to the validators.
    pub fn validate(&mut self, data: &TestData) -> Result<Validity> {
        if data.options.skips_validation {
            return Ok(Validity::Valid);
        }
        match validator::check_description(self.judge.problem, data)? {
            Validity::Valid => self.run_validators(data),
            invalid => Ok(invalid),
        }
    }

    /// Asks only the validator programs. That is enough for an input that was made from the description.
    pub fn run_validators(&mut self, data: &TestData) -> Result<Validity> {
        let problem = self.judge.problem;
        for (program, listed) in self.judge.validators()?.iter().zip(&problem.validators) {
            let _shared = self.judge.machine.share();
            let ask = |runner: &mut Self| validator::run(runner.jury_programs.get(program), listed, data, problem);
            let validity =
                self.confirmed(WarmPurpose::Judging, ask, |validity| matches!(validity, Validity::Invalid(_)))?;
            if let Validity::Invalid(_) = validity {
                return Ok(validity);
            }
        }
        Ok(Validity::Valid)
    }

    /// Runs a program once under `limits`, without looking at its output.
    pub fn run_unchecked(&mut self, program: &Arc<Program>, data: &TestData, limits: Limits) -> Result<UncheckedRun> {
        let exit = self.judge.problem.check.criteria(&data.options).exit;
        let mut solution =
            LimitedSolution { sandbox: self.programs.get(program), limits, exit, machine: self.judge.machine };
        solution.run(data, &self.judge.problem.io_files)
    }

    /// Runs a trusted program to get the answer to an input, which the result then holds.
    /// The checker is asked only if the program cannot run without it.
    pub fn run_oracle(&mut self, program: &Arc<Program>, data: &TestData, limits: Limits) -> Result<JudgedRun> {
        if !self.judge.problem.check.is_single_run() {
            return self.evaluate(program, data, limits);
        }
        let UncheckedRun { run, measured, failure } = self.run_unchecked(program, data, limits)?;
        let answer = if failure.is_none() { self.answer_from(program, data, &run.stdout)? } else { run.stdout.clone() };
        let run_data = RunData {
            args: data.options.args.clone(),
            input: data.input.clone(),
            answer,
            output: run.stdout,
            stderr: run.stderr,
            ..RunData::default()
        };
        Ok(JudgedRun { data: run_data, judgement: failure.unwrap_or_else(Judgement::accepted), measured })
    }

    /// Judges a program on one test. An `Err` means that the checker or the sandbox failed, never the program.
    ///
    /// In a multi-pass problem, the checker may ask for further runs with new inputs. The result then
    /// holds the data of the last pass, and the greatest measurements of any.
    pub fn evaluate(&mut self, program: &Arc<Program>, data: &TestData, limits: Limits) -> Result<JudgedRun> {
        let passes = self.judge.problem.check.further_passes + 1;
        let mut later_data: Option<TestData> = None;
        let mut checker_files = Vec::new();
        let mut peak: Option<Measurements> = None;
        for pass in 1..=passes {
            let pass_data = later_data.as_ref().unwrap_or(data);
            let (mut judged, next_pass) = self.evaluate_pass(program, pass_data, limits, &checker_files)?;
            if let Some(earlier) = peak {
                judged.measured = judged.measured.max(earlier);
            }
            peak = Some(judged.measured);

            let Some(next_pass) = next_pass else {
                if passes > 1 && judged.judgement.verdict.is_failure() {
                    judged.judgement.message = format!("pass {pass}: {}", judged.judgement.message);
                }
                return Ok(judged);
            };
            if judged.judgement.verdict != Verdict::Ac {
                return Err(Error::judge("the checker rejected the output, and yet wrote nextpass.in"));
            }
            later_data = Some(TestData { input: next_pass.input, ..data.clone() });
            checker_files = next_pass.files;
            // The next pass must know only its input, and even an emptied sandbox has counters that a run can set.
            self.release_programs();
        }
        Err(Error::judge(format!("the checker asks for more passes than the {passes} that the problem allows")))
    }

    /// Runs the program once, and decides that run's verdict.
    /// `checker_files` are left from the pass before.
    fn evaluate_pass(
        &mut self,
        program: &Arc<Program>,
        data: &TestData,
        limits: Limits,
        checker_files: &[(String, Blob)],
    ) -> Result<(JudgedRun, Option<NextPass>)> {
        let check = &self.judge.problem.check;
        let mut run_data = RunData::before_run(data);
        let criteria = check.criteria(&data.options);
        run_data.has_other_answers = check.uses_checker(&data.options);
        if check.is_single_run() {
            run_data.rules = Some(criteria.rules);
        }

        let (unchecked, interactor_ruling) = match &self.judge.checking_programs()?.interactor {
            Some(interactor) => {
                let (unchecked, ruling) =
                    self.interact(program, interactor, data, limits, &mut run_data, checker_files)?;
                (unchecked, Some(ruling))
            }
            None => (self.run_unchecked(program, data, limits)?, None),
        };
        run_data.output = unchecked.run.stdout;
        run_data.stderr = unchecked.run.stderr;
        if data.answer.is_none() && check.reference_gives_answers() {
            run_data.answer = self.answer_from(program, data, &run_data.output)?;
        }

        let ruling = match (unchecked.failure, interactor_ruling) {
            // A solution often crashes because the interactor has hung up on a wrong reply, which is the real cause.
            (_, Some(interactor)) if interactor.rejected_first => interactor.ruling,
            // It broke a limit, crashed, or wrote no output file.
            (Some(failure), _) => Ruling::last(failure),
            // There is nothing to hold the output to.
            (None, None) if data.options.is_answer_unknown => Ruling::last(Judgement::accepted()),
            // There is no interactor, so the output decides.
            (None, None) => self.rule_on_output(&mut run_data, &data.options, checker_files)?,
            // The interactor has accepted, and a checker is to look at what the interactor wrote.
            (None, Some(interactor))
                if interactor.ruling.judgement.verdict == Verdict::Ac && check.checker.is_some() =>
            {
                let mut of_checker = self.rule_on_output(&mut run_data, &data.options, checker_files)?;
                of_checker.judgement.credit = of_checker.judgement.credit.or(interactor.ruling.judgement.credit);
                of_checker
            }
            (None, Some(interactor)) => interactor.ruling,
        };
        let mut judgement = ruling.judgement;
        let is_compared = check.is_single_run() && !check.uses_checker(&data.options);
        if judgement.verdict.is_failure() && is_compared && (data.is_case || !criteria.are_plain()) {
            let status = unchecked.run.usage.status;
            judgement.near_miss = near_miss::describe(self.judge.problem, &run_data, criteria, &judgement, status)?;
        }
        Ok((JudgedRun { data: run_data, judgement, measured: unchecked.measured }, ruling.next_pass))
    }

    /// Runs the program against the interactor. The run's output is then the file that the interactor wrote.
    fn interact(
        &mut self,
        program: &Arc<Program>,
        interactor: &Arc<Program>,
        data: &TestData,
        limits: Limits,
        run_data: &mut RunData,
        checker_files: &[(String, Blob)],
    ) -> Result<(UncheckedRun, InteractorRuling)> {
        let problem = self.judge.problem;
        let protocol = problem.check.protocol;
        clean_answer(problem, run_data)?;
        // Where a checker follows the interactor, the problem's arguments are for that checker.
        let extra_args = if problem.check.checker.is_some() { &[] } else { checker_args(problem, &data.options) };
        let args = checker::arguments(protocol, extra_args);
        let empty = Blob::default();
        let files = checker::files(protocol, [&run_data.input, &empty, &run_data.answer], checker_files);
        let input = RunInput { args: &args, files: &files, ..RunInput::default() };
        let mut interactor = Interactor {
            sandbox: self.jury_programs.get(interactor),
            run: ProgramRun { input, limits: problem.limits.for_jury_programs() },
            protocol,
        };
        let exit = problem.check.criteria(&data.options).exit;
        let mut solution =
            LimitedSolution { sandbox: self.programs.get(program), limits, exit, machine: self.judge.machine };
        let (mut unchecked, ended) = solution.interact(data, &mut interactor)?;

        let reply = CheckerRun { role: Role::Interactor, sandbox: interactor.sandbox, run: &ended.run, problem };
        let ruling = reply.ruling(&data.options)?;
        let rejected_first = ended.ended_first && ruling.judgement.verdict.is_failure();
        unchecked.run.stdout = interactor.sandbox.read_file(checker::OUTPUT, MAX_TEST_SIZE)?.unwrap_or_default();
        run_data.transcript = Some(ended.transcript);
        Ok((unchecked, InteractorRuling { ruling, rejected_first }))
    }

    /// Judges an output that no program has produced.
    pub fn check_output(&mut self, data: &TestData, output: Blob) -> Result<Judgement> {
        let mut run_data = RunData { output, ..RunData::before_run(data) };
        Ok(self.rule_on_output(&mut run_data, &data.options, &[])?.judgement)
    }

    /// Asks the checker, or compares the output with the answer if the problem has no checker.
    fn rule_on_output(
        &mut self,
        run_data: &mut RunData,
        options: &TestOptions,
        checker_files: &[(String, Blob)],
    ) -> Result<Ruling> {
        let problem = self.judge.problem;
        let checker = self.judge.checking_programs()?.checker.as_ref();
        let _shared = self.judge.machine.share();
        let criteria = problem.check.criteria(options);
        let checker = match checker {
            Some(checker) if problem.check.uses_checker(options) => checker,
            _ => return Ok(Ruling::last(judge_output(problem, run_data, criteria)?)),
        };

        clean_answer(problem, run_data)?;
        let protocol = problem.check.protocol;
        let args = checker::arguments(protocol, checker_args(problem, options));
        let empty = Blob::default();
        let mut output = run_data.output.clone();
        let mut answer = run_data.answer.clone();
        if problem.check.trims_for_checker() {
            output = trim_line_ends(&output).failed_to("read the output")?;
            answer = trim_line_ends(&answer).failed_to("read the answer")?;
        }
        let files = checker::files(protocol, [&run_data.input, &output, &answer], checker_files);
        let stdin = if protocol == Protocol::Kattis { &output } else { &empty };
        let input = RunInput { args: &args, files: &files, stdin: Some(stdin), ..RunInput::default() };
        let ask = |runner: &mut Self| {
            let sandbox = runner.jury_programs.get(checker);
            let run = sandbox.run(input, &problem.limits.for_jury_programs())?;
            CheckerRun { role: Role::Checker, sandbox, run: &run, problem }.ruling(options)
        };
        let ruling = self.confirmed(WarmPurpose::Judging, ask, |ruling| ruling.judgement.verdict != Verdict::Ac)?;
        Ok(Ruling { judgement: unless_forbidden(ruling.judgement, run_data, criteria)?, ..ruling })
    }
}

/// The test's own arguments for the checker, or else the problem's.
fn checker_args<'a>(problem: &'a Problem, options: &'a TestOptions) -> &'a [String] {
    options.checker_args.as_ref().unwrap_or(&problem.check.args)
}
