//! `pansa check`

use std::path::PathBuf;
use std::sync::{Mutex, Once, PoisonError};

use clap::{Args, ValueEnum};

use super::config::Defaults;
use super::watch::{self, Round};
use super::{Exit, Options, Output};
use crate::batch::{Event, Keep, Report, Skipping};
use crate::diagnostic::{IoResultExt, Result};
use crate::exec::Isolation;
use crate::judge::MachineLock;
use crate::problem::{Problem, ProgramRef};
use crate::program::Source;
use crate::report::check::{self as view, TestLines};
use crate::report::{Page, json, junit, secrecy};
use crate::workflow::check::{self, Request};
use crate::workflow::{Context, submission};

/// Judge a solution on a problem's tests
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa check a.cpp -p boj-2342
  pansa check 2342.cpp --watch --limits boj
  pansa check a.py --test 'sample/*' --keep outputs
  pansa check my-project/ -p problems/sum --report junit=report.xml")]
pub struct CheckArgs {
    /// A source file, a project folder or an executable [default: the problem's reference]
    #[arg(required_if_eq("feedback", "student"))]
    solution: Option<PathBuf>,
    /// A folder, a package or a bundled id [default: found beside the solution, here, or above]
    #[arg(short, long, required_if_eq("feedback", "student"))]
    problem: Option<PathBuf>,
    /// The solution's language, instead of going by its name
    #[arg(long, value_name = "LANGUAGE")]
    lang: Option<String>,
    /// Run only the tests whose name matches; may be repeated
    #[arg(short, long = "test", value_name = "GLOB")]
    tests: Vec<String>,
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
    help: Help,
}

#[derive(Args)]
pub struct Help {
    /// Show a failing input as it is, without shrinking it
    #[arg(long)]
    no_shrink: bool,
    /// Give no hints, which may take a second build
    #[arg(long)]
    no_hints: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Feedback {
    Full,
    Student,
}

impl Help {
    pub fn shrinks(&self, defaults: &Defaults) -> bool {
        !self.no_shrink && defaults.shrink != Some(false)
    }

    pub fn explains(&self, defaults: &Defaults) -> bool {
        !self.no_hints && defaults.hints != Some(false)
    }
}

impl CheckArgs {
    pub fn is_students(&self) -> bool {
        self.feedback == Feedback::Student
    }

    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let is_students = self.is_students();
        let toolchains = options.toolchains(if is_students { Isolation::Require } else { Isolation::Auto })?;
        self.solution
            .iter()
            .filter(|_| !is_students)
            .try_for_each(|path| path.metadata().map(drop).cannot("read", path))?;
        if self.watch && Round::current().is_none() {
            return watch::watch(options, output, &toolchains, self.solution.as_deref(), self.problem.as_deref());
        }
        let problem = options.problem(&toolchains, output, self.problem.as_deref(), self.solution.as_deref())?;
        problem.require_tests()?;
        let loaded = match &self.solution {
            Some(path) if is_students => submission::load_students(path, self.lang.as_deref(), &problem, &toolchains)?,
            Some(path) => Ok((
                path.to_string_lossy().into_owned(),
                submission::load_solution(path, self.lang.as_deref(), &problem, &toolchains)?,
            )),
            None => {
                let reference = ProgramRef { language: self.lang.clone(), ..problem.require_reference()?.clone() };
                Ok((reference.name.clone(), toolchains.solution_of(&reference, &problem)?))
            }
        };
        let context = Context { toolchains: &toolchains, jobs: options.jobs(), listener: &|_| () };
        let (report, mut page) = match loaded {
            Ok((label, source)) => {
                self.judge(context, &problem, (&label, &source), &options.config.defaults, output)?
            }
            Err(unjudged) => (*unjudged, Page::new()),
        };
        let report = if is_students { secrecy::report(&report) } else { report };

        if report.verdict.is_failure() {
            page.blank();
            view::details(&mut page, &report);
        }
        page.blank();
        view::summary(&mut page, &report);
        output.progress.clear();
        output.show(&mut page);
        output.warn_of_weak_isolation(&toolchains.host);
        output.export_to_services(Ok(&report))?;
        output.export(|| json::check(&report), || vec![junit::check(&report)])?;
        Ok(report.verdict.into())
    }

    /// Prints each test's line as it comes, and returns the page to go on with.
    fn judge(
        &self,
        context: Context<'_>,
        problem: &Problem,
        (label, source): (&str, &Source),
        defaults: &Defaults,
        output: &Output,
    ) -> Result<(Report, Page)> {
        let (is_students, mut selected) = (self.is_students(), check::select(problem, &self.tests)?);
        let round = Round::current().filter(|_| self.watch);
        if let Some(last) = round.as_ref().map(Round::last_failure) {
            selected.sort_by_key(|&test| problem.tests[test].name != last);
        }
        let has_failed = Once::new();
        let mut page = Page::new();
        view::heading(&mut page, problem, label, &source.language.name);
        let lines = Mutex::new(TestLines::new(
            page,
            selected.iter().map(|&test| problem.tests[test].name.as_str()),
            !self.verbose,
        ));
        let listener = |event: Event<'_>| {
            output.progress.follow(&event);
            if let Event::Judged(test) = event {
                if let Some(round) = round.as_ref().filter(|_| test.verdict.is_failure()) {
                    has_failed.call_once(|| round.note_failure(&test.name));
                }
                let mut lines = lines.lock().unwrap_or_else(PoisonError::into_inner);
                if is_students {
                    lines.add(&secrecy::test(test))
                } else {
                    lines.add(test)
                }
                output.show(&mut lines.page);
            }
        };
        let request = Request {
            problem,
            label,
            source,
            selected: &selected,
            skipping: if self.fail_fast || (defaults.fail_fast && !is_students) {
                Skipping::AfterFailure
            } else {
                Skipping::Nothing
            },
            machine: &MachineLock::new(context.jobs.min(selected.len())),
            keep: self.keep.as_deref().map(|folder| Keep { folder, only_visible: is_students }),
            shrinks: self.help.shrinks(defaults) && !is_students,
            explains: self.help.explains(defaults),
        };
        let report = check::check(Context { listener: &listener, ..context }, &request)?;
        let mut lines = lines.into_inner().unwrap_or_else(PoisonError::into_inner);
        lines.flush();
        Ok((report, lines.page))
    }
}
