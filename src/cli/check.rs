//! `pansa check`

use std::path::PathBuf;
use std::sync::{Mutex, Once, PoisonError};

use clap::{Args, ValueEnum};

use super::config::Defaults;
use super::grade::read_problems;
use super::learner_flags::{HelpFlags, parse_tolerance};
use super::watch::{self, WatchRound};
use super::{Exit, Options, Output};
use crate::batch::{Event, Report, SavedOutputs, SkipPolicy, Submission, TimeLimit};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::Isolation;
use crate::problem::{Problem, ProgramRef, has_extension};
use crate::program::{Source, Toolchains};
use crate::report::check as view;
use crate::report::services::{self, WeightedReport};
use crate::report::test_lines::{Folding, TestLines};
use crate::report::{Page, json, junit, secrecy, style};
use crate::sync::lock;
use crate::verdict::Verdict;
use crate::workflow::check::{self, CheckOutcome, FailureHelp, HelpAudience};
use crate::workflow::last_failure::{KeptFailure, LastFailure};
use crate::workflow::made_tests::TestSetMaker;
use crate::workflow::package::ProgramsNeeded;
use crate::workflow::slowness;
use crate::workflow::submission::{self, FoundSolution};

/// Judge a solution on a problem's tests
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa check a.cpp -p boj-2342
  pansa check 2342.cpp --watch --limits boj
  pansa check 1753.cpp --failed
  pansa check a.py --test 'sample/*' --keep outputs
  pansa check my-project/ -p problems/sum --report junit=report.xml")]
pub struct CheckArgs {
    /// A source file, a project folder or an executable [default: the problem's reference]
    #[arg(required_if_eq("feedback", "student"))]
    solution: Option<PathBuf>,
    /// A folder, a package or a bundled id; may be repeated with `--feedback student` [default: found beside the solution, here, or above]
    #[arg(short, long = "problem", value_name = "PROBLEM", required_if_eq("feedback", "student"))]
    problems: Vec<PathBuf>,
    /// With several problems, multiply one's score in the total; may be repeated
    #[arg(long = "weight", value_name = "PROBLEM=WEIGHT")]
    weights: Vec<String>,
    /// The solution's language, instead of going by its name
    #[arg(long, value_name = "LANGUAGE")]
    lang: Option<String>,
    /// Run only the tests whose name matches; may be repeated
    #[arg(short, long = "test", value_name = "GLOB")]
    tests: Vec<String>,
    /// Run only what failed last time, in `check` or in `stress`
    #[arg(long, requires = "solution", conflicts_with_all = ["tests", "feedback"])]
    failed: bool,
    /// Let numbers have this absolute or relative error, like 1e-6
    #[arg(long, value_name = "ERROR", value_parser = parse_tolerance)]
    tolerance: Option<f64>,
    /// Skip the tests after the first failure
    #[arg(long)]
    fail_fast: bool,
    /// Judge again on each save, starting with the test that failed last
    #[arg(short, long)]
    watch: bool,
    /// Save each whole output, as DIR/NAME.stdout
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// List every test, without folding runs of passes
    #[arg(short, long)]
    verbose: bool,
    /// With `student`, show and write only the verdict of a hidden test
    #[arg(long, value_name = "FOR", default_value = "full")]
    feedback: Feedback,
    #[command(flatten)]
    help: HelpFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Feedback {
    Full,
    Student,
}

/// What every step of one `pansa check` works with.
#[derive(Clone, Copy)]
struct CheckSetting<'a> {
    toolchains: &'a Toolchains,
    options: &'a Options,
    output: &'a Output,
}

impl CheckArgs {
    pub fn is_for_student(&self) -> bool {
        self.feedback == Feedback::Student
    }

    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let isolation = if self.is_for_student() { Isolation::Require } else { Isolation::Auto };
        let toolchains = options.toolchains(isolation)?;
        if self.problems.len() > 1 {
            return self.run_several(&toolchains, options, output);
        }
        if !self.weights.is_empty() {
            return Err(Error::input("`--weight` needs several problems").help("give `-p` once for each"));
        }
        let named_problem = self.problems.first().map(PathBuf::as_path);
        let solution = self.solution.as_deref();
        // For a student, a missing file is the verdict MISSING. For anyone else it is a typo.
        if !self.is_for_student()
            && let Some(path) = solution
        {
            path.metadata().cannot("read", path)?;
        }
        if self.watch && WatchRound::current().is_none() {
            return watch::watch(options, output, &toolchains, solution, named_problem);
        }
        let setting = CheckSetting { toolchains: &toolchains, options, output };
        let mut problem = self.find_problem(setting)?;
        problem.require_tests()?;
        let last_failure = match solution {
            Some(path) if !self.is_for_student() => LastFailure::of(&toolchains, &problem, path),
            _ => None,
        };
        let tests = self.choose_tests(&mut problem, last_failure.as_ref(), output)?;
        if let Some(tolerance) = self.tolerance {
            problem.set_tolerance(tolerance)?;
        }

        let assignment = std::slice::from_ref(&problem);
        let (report, kept) = self.judge_and_show(&problem, assignment, tests, last_failure.as_ref(), setting)?;
        output.warn_of_machine(&toolchains.host);
        output.export_to_services(Ok(&report))?;
        output.export_junit(|| vec![junit::check(&report)])?;
        output.export_json(|| json::check_with_kept(&report, kept.as_ref()))?;
        Ok(report.verdict.into())
    }

    /// Finds the problem. If its tests have yet to be made, the samples' result is shown meanwhile.
    fn find_problem(&self, setting: CheckSetting<'_>) -> Result<Problem> {
        let CheckSetting { toolchains, options, output } = setting;
        let named = self.problems.first().map(PathBuf::as_path);
        let mut found = options.finder(toolchains).find(named, self.solution.as_deref())?;
        options.introduce(output, &mut found);
        if let Some(sources) = found.draft.as_ref().and_then(|draft| draft.test_sources.as_ref())
            && let Some(path) = &self.solution
            && !self.is_for_student()
            && self.tolerance.is_none()
        {
            let source = submission::load_solution(path, self.lang.as_deref(), &found.problem, toolchains)?;
            let listener = output.listener();
            let maker = TestSetMaker::new(toolchains, &found.problem, sources);
            maker.make_beside_samples(options.context(toolchains, &listener), &source, |report| {
                output.note(|page| view::early_samples(page, report));
            })?;
        }
        options.make_ready(toolchains, output, found, ProgramsNeeded::CheckerOnly)
    }

    fn choose_tests(
        &self,
        problem: &mut Problem,
        last_failure: Option<&LastFailure<'_>>,
        output: &Output,
    ) -> Result<Vec<usize>> {
        if self.failed {
            let failed = last_failure.map(|last| last.failed_tests(problem)).unwrap_or_default();
            if !failed.is_empty() {
                return Ok(failed);
            }
            let note = "no failure with a known answer is kept for this solution, so all tests run";
            output.note(|page| page.paragraph((style::PLAIN, ""), style::DIM, note));
        }
        check::select(problem, &self.tests)
    }

    /// Judges one student's folder on several problems, and adds up the scores as `grade` does.
    fn run_several(&self, toolchains: &Toolchains, options: &Options, output: &Output) -> Result<Exit> {
        if !self.is_for_student() {
            return Err(Error::input("several problems need `--feedback student`").help("or give `-p` once"));
        }
        if self.watch
            || self.keep.is_some()
            || self.lang.is_some()
            || !self.tests.is_empty()
            || self.tolerance.is_some()
        {
            return Err(Error::input("`--watch`, `--keep`, `--lang`, `--test` and `--tolerance` take one problem"));
        }
        if let Some(path) = &self.solution
            && path.is_file()
            && !has_extension(path, "zip")
        {
            let error = Error::input(format!("{} is one file, and there are several problems", path.display()));
            return Err(error.help("name the folder that holds the solutions"));
        }
        output.prepare_for_several_problems()?;
        let problems = read_problems(&self.problems, &self.weights, options, toolchains, output)?;
        let mut page = Page::new();
        let mut reports = Vec::new();
        for problem in &problems {
            output.say(style::BOLD, &format!("== {} ==", problem.id));
            let setting = CheckSetting { toolchains, options, output };
            let (report, _) = self.judge_and_show(problem, &problems, check::select(problem, &[])?, None, setting)?;
            reports.push(report);
            page.blank();
            output.show(&mut page);
        }
        let mut parts = Vec::new();
        for (report, problem) in reports.iter().zip(&problems) {
            parts.push(WeightedReport { report, weight: problem.grading_rules.weight });
        }
        services::show_totals(&mut page, &parts);
        output.show(&mut page);
        output.warn_of_machine(&toolchains.host);
        output.export_several_problems(&parts)?;
        Ok(reports.iter().map(|report| Exit::from(report.verdict)).max().unwrap_or(Exit::Accepted))
    }

    /// Judges the solution to `problem`, which is one of the `assignment`, and prints the whole result.
    fn judge_and_show(
        &self,
        problem: &Problem,
        assignment: &[Problem],
        tests: Vec<usize>,
        last_failure: Option<&LastFailure<'_>>,
        setting: CheckSetting<'_>,
    ) -> Result<(Report, Option<KeptFailure>)> {
        let output = setting.output;
        let mut kept = None;
        let mut judged_source = None;
        let (mut report, mut page) = match self.load(problem, assignment, setting.toolchains)? {
            FoundSolution::Source { label, source } => {
                let (CheckOutcome { report, failing }, page) = self.judge(problem, &label, &source, tests, setting)?;
                kept = last_failure.and_then(|last| last.note_check(problem, &source, &report, failing.as_ref()));
                judged_source = Some(source);
                (report, page)
            }
            FoundSolution::Refused((verdict, why)) => (Report::unjudged(problem, verdict, why), Page::new()),
        };
        if self.is_for_student() {
            report = secrecy::redact_report(&report);
        }

        if report.verdict.is_failure() {
            page.blank();
            view::details(&mut page, &report);
            view::other_hints(&mut page, &report, &[]);
        }
        page.blank();
        output.progress.clear();
        output.show(&mut page);
        output.show_kept(kept.as_ref());
        let has_left_tests_out = !report.tests.is_empty() && report.tests.len() < problem.tests.len();
        if has_left_tests_out {
            view::summary_of_chosen_tests(&mut page, &report, problem);
        } else {
            view::summary(&mut page, &report);
        }
        output.show(&mut page);
        if let Some(source) = judged_source {
            self.explain_slowness(problem, &source, &mut report, setting);
        }
        Ok((report, kept))
    }

    /// Measuring takes some seconds, so it comes after the verdict has been shown.
    fn explain_slowness(&self, problem: &Problem, source: &Source, report: &mut Report, setting: CheckSetting<'_>) {
        let CheckSetting { toolchains, options, output } = setting;
        let wanted = self.wanted_help(&options.config.defaults);
        let listener = output.listener();
        let context = options.context(toolchains, &listener);
        if wanted.hints
            && let Some(help) = slowness::explain_report(context, problem, source, report, wanted.audience)
        {
            output.show_slowness(&help);
            report.hints.extend(help.hints);
            report.shrunk = report.shrunk.take().or(help.shrunk);
        }
    }

    fn wanted_help(&self, defaults: &Defaults) -> FailureHelp {
        let audience = if self.is_for_student() { HelpAudience::Student } else { HelpAudience::Owner };
        FailureHelp { audience, ..self.help.wanted(defaults) }
    }

    /// Reads the solution, with the files of the problem's grader if it has one.
    fn load(&self, problem: &Problem, assignment: &[Problem], toolchains: &Toolchains) -> Result<FoundSolution> {
        let language = self.lang.as_deref();
        let (label, source) = match &self.solution {
            Some(path) if self.is_for_student() => {
                return match submission::load_student_work(path, language, problem, assignment, toolchains)? {
                    FoundSolution::Source { label, source } => add_grader_for_student(label, *source, problem),
                    refused => Ok(refused),
                };
            }
            Some(path) => {
                let source = submission::load_solution(path, language, problem, toolchains)?;
                (path.to_string_lossy().into_owned(), source)
            }
            None => {
                let help = "name the solution to judge, as in `pansa check a.py`, or a `reference` in problem.toml";
                let reference = problem.require_reference().map_err(|error| error.help(help))?;
                let reference = ProgramRef { language: self.lang.clone(), ..reference.clone() };
                (reference.name.clone(), toolchains.solution_source(&reference, problem)?)
            }
        };
        Ok(FoundSolution::Source { label, source: Box::new(source) })
    }

    fn skip_policy(&self, defaults: &Defaults) -> SkipPolicy {
        if self.fail_fast {
            SkipPolicy::AfterFirstFailure
        } else if self.is_for_student() {
            // `grade` does not heed `fail_fast` in the config file, so this must not either.
            SkipPolicy::FOR_STUDENTS
        } else if defaults.fail_fast {
            SkipPolicy::AfterFirstFailure
        } else {
            SkipPolicy::Never
        }
    }

    /// Prints each test's line as it comes, and returns the report with the page to go on with.
    fn judge(
        &self,
        problem: &Problem,
        label: &str,
        source: &Source,
        mut tests: Vec<usize>,
        setting: CheckSetting<'_>,
    ) -> Result<(CheckOutcome, Page)> {
        let CheckSetting { toolchains, options, output } = setting;
        let round = if self.watch { WatchRound::current() } else { None };
        if let Some(round) = &round {
            let failed_last = round.last_failure();
            tests.sort_by_key(|&test| problem.tests[test].name != failed_last);
        }

        let mut page = Page::new();
        view::heading(&mut page, problem, label, &source.language.name);
        let names = tests.iter().map(|&test| problem.tests[test].name.as_str());
        let folding = match problem.coverage {
            _ if self.verbose => Folding::Off,
            Some(_) => Folding::ByFolder,
            None => Folding::On,
        };
        let lines = Mutex::new(TestLines::new(page, names, folding));
        let first_failure = Once::new();
        let listener = |event: Event<'_>| {
            output.progress.update(&event);
            if let Event::Restarted = event {
                lock(&lines).restart();
            }
            let Event::Judged(test) = event else { return };
            if let Some(round) = &round
                && test.verdict.is_failure()
            {
                first_failure.call_once(|| round.note_failure(&test.name));
            }
            let mut lines = lock(&lines);
            if self.is_for_student() {
                lines.add(&secrecy::redact_test(test));
            } else {
                lines.add(test);
            }
            output.show(&mut lines.page);
        };

        let defaults = &options.config.defaults;
        let saved_outputs =
            self.keep.as_deref().map(|folder| SavedOutputs { folder, only_visible: self.is_for_student() });
        let submission = Submission {
            label,
            source,
            tests: &tests,
            skip_policy: self.skip_policy(defaults),
            time_limit: TimeLimit::Stated,
            expectations: None,
            saved_outputs,
        };
        let help = self.wanted_help(defaults);
        let outcome = check::check(options.context(toolchains, &listener), problem, &submission, help)?;

        let mut lines = lines.into_inner().unwrap_or_else(PoisonError::into_inner);
        lines.flush();
        Ok((outcome, lines.page))
    }
}

/// As in `grade`, a missing grader is a mistake in the spec, and a fault in its files is a judge error.
fn add_grader_for_student(label: String, source: Source, problem: &Problem) -> Result<FoundSolution> {
    if let Some(folder) = problem.grader.folder(source.language.family()) {
        folder.path.clone()?;
    }
    Ok(match source.for_problem(problem) {
        Ok(source) => FoundSolution::Source { label, source: Box::new(source) },
        Err(error) => FoundSolution::Refused((Verdict::Je, error.to_string())),
    })
}
