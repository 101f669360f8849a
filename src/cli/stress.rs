//! `pansa stress`

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use clap::Args;

use super::learner_flags::{HelpFlags, parse_tolerance};
use super::{Exit, Options, Output};
use crate::diagnostic::{Error, Result};
use crate::exec::Isolation;
use crate::input::{Description, DescriptionSource};
use crate::judge::TestData;
use crate::problem::{Problem, ProgramRef};
use crate::program::Toolchains;
use crate::report::{self, Page, json};
use crate::units::Time;
use crate::workflow::add::{self, TestName};
use crate::workflow::last_failure::{FailingInput, LastFailure};
use crate::workflow::package::ProgramsNeeded;
use crate::workflow::slowness::{self, SlowRun};
use crate::workflow::stress::{self, GroupAim, InputTemplate, StressEnd, StressGoal, StressOutcome, StressRequest};
use crate::workflow::{placement, submission};

/// Saved tests are called `stress-01` and so on.
const TEST_WORD: &str = "stress";

/// Find an input on which a solution fails, and shrink it
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa stress a.cpp -p boj-2342
  pansa stress a.cpp --against brute.py --input 'n: int 1..1e5; a: int -9..9 * n'
  pansa stress a.cpp --input 'n: int 1..1e5; a: int 1..1e9 * n'
  pansa stress a.cpp -p problems/sum --group small --save
  pansa stress a.cpp -p problems/sum --slowest
  pansa stress a.cpp --generator gen.py --budget 60s --save")]
pub struct StressArgs {
    /// A source file, a project folder or an executable
    solution: PathBuf,
    /// A folder, a package or a bundled id [default: found beside the solution, here, or above]
    #[arg(short, long)]
    problem: Option<PathBuf>,
    /// The solution's language, instead of going by its name
    #[arg(long, value_name = "LANGUAGE")]
    lang: Option<String>,
    /// Compare with this program, such as a brute force, instead of the reference
    #[arg(long, value_name = "ORACLE")]
    against: Option<PathBuf>,
    /// Describe the input, instead of the problem's description; `;` separates lines
    #[arg(long, value_name = "DESCRIPTION")]
    input: Option<String>,
    /// Make inputs with this program, which gets a seed as its argument
    #[arg(long, value_name = "PROGRAM")]
    generator: Option<PathBuf>,
    /// Make inputs as the problem's [[generate]] entries of this name do, with new seeds [default: all entries]
    #[arg(long, value_name = "NAME", num_args = 0..=1, default_missing_value = "*", conflicts_with = "generator")]
    entries: Option<String>,
    /// Keep to the ranges, the shape and the limits of this group
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// Climb towards the input that takes longest, beginning with the classic worst cases
    #[arg(long)]
    slowest: bool,
    /// Repeat an earlier search [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How long to search
    #[arg(long, value_name = "TIME", default_value = "10s")]
    budget: Time,
    /// Add the failing input to the problem's tests, or to tests beside the solution
    #[arg(long)]
    save: bool,
    /// Let numbers have this absolute or relative error, like 1e-6
    #[arg(long, value_name = "ERROR", value_parser = parse_tolerance)]
    tolerance: Option<f64>,
    /// Look for no overflow on the inputs that have no answer
    #[arg(long)]
    no_sanitizers: bool,
    #[command(flatten)]
    help: HelpFlags,
}

impl StressArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let toolchains = options.toolchains(Isolation::Auto)?;
        let mut problem = self.find_problem(&toolchains, options, output)?;
        let source = submission::load_solution(&self.solution, self.lang.as_deref(), &problem, &toolchains)?;
        let new_test = add::new_test(&problem, TestName::Numbered(TEST_WORD), &[])?;
        let aim = self.group.as_deref().map(|group| GroupAim::narrow(&mut problem, group)).transpose()?;
        let template = InputTemplate::choose(&problem, &new_test)?;
        for warning in aim.iter().filter_map(|aim| aim.warning.as_ref()).chain(&template.warning) {
            output.warn(warning);
        }
        if self.save {
            template.require_fit(&new_test, "--save")?;
        }

        let request = StressRequest {
            problem: &problem,
            source: &source,
            against: self.against.as_deref().map(|path| program_at(path, &problem)),
            generator: self.generator.as_deref().map(|path| program_at(path, &problem)),
            entries: self.entries.as_deref().map_or(Ok(Vec::new()), |name| stress::entries_matching(&problem, name))?,
            template: &template.data,
            seed: self.seed.unwrap_or_else(random_seed),
            budget: self.budget.0,
            help: self.help.wanted(&options.config.defaults),
            uses_sanitizers: !self.no_sanitizers,
            goal: if self.slowest { StressGoal::Slowest } else { StressGoal::AnyFailure },
        };
        let listener = output.listener();
        let mut outcome = stress::stress(options.context(&toolchains, &listener), &request)?;
        let limits = problem.widest_limits(source.language.family());
        if let Some(aim) = aim {
            aim.restore(&mut problem);
        }

        // An error in saving waits until the failure has been shown, which took long to find.
        let saved = if self.save { save(&toolchains, &problem, &template, &mut outcome) } else { Ok(None) };
        let mut kept = None;
        if let StressEnd::Found(failure, ..) = &outcome.end
            && let Some(last_failure) = LastFailure::of(&toolchains, &problem, &self.solution)
        {
            let answer = if outcome.lacks_answer { None } else { Some(failure.data.answer.clone()) };
            let data = TestData { answer, ..template.data.with_input(failure.data.input.clone()) };
            let failing = FailingInput { data, model: Some(template.model.clone()), is_new: true };
            kept = last_failure.note_search(&problem, &source, &failing);
        }
        let mut page = Page::new();
        report::stress::show_any_failure(&mut page, &outcome);
        output.progress.clear();
        output.show(&mut page);
        output.show_kept(kept.as_ref());
        report::stress::show_summary(&mut page, &outcome, saved.as_ref().ok().and_then(Option::as_deref));
        output.show(&mut page);
        for warning in &outcome.warnings {
            output.warn(warning);
        }
        if let StressEnd::Found(failure, ..) = &outcome.end
            && self.help.wanted(&options.config.defaults).hints
            && let Some(resource) = slowness::resource_to_explain(&problem, failure.judgement.verdict, &outcome.hints)
        {
            let data = template.data.with_input(failure.data.input.clone());
            let slow = SlowRun { source: &source, data, limits, resource, report: None };
            let help = slowness::explain(options.context(&toolchains, &listener), &problem, &slow);
            output.show_slowness(&help);
            outcome.hints.extend(help.hints);
            outcome.endless_input = help.shrunk.map(|shrunk| shrunk.input);
        }
        output.warn_of_machine(&toolchains.host);
        let saved = saved?;
        output.export_json(|| json::stress(&outcome, saved.as_deref(), kept.as_ref()))?;
        Ok(report::stress::verdict(&outcome).into())
    }

    fn find_problem(&self, toolchains: &Toolchains, options: &Options, output: &Output) -> Result<Problem> {
        let finder = options.finder(toolchains);
        let flags_say_it_all = self.input.is_some() || self.generator.is_some();
        let found = if flags_say_it_all {
            finder.find_or_blank(self.problem.as_deref(), Some(&self.solution))?
        } else {
            finder.find(self.problem.as_deref(), Some(&self.solution))?
        };
        let mut problem = options.make_ready(toolchains, output, found, ProgramsNeeded::All)?;
        if self.save {
            problem.require_place_for_tests()?;
        }
        if let Some(tolerance) = self.tolerance {
            problem.set_tolerance(tolerance)?;
        }
        if let Some(text) = &self.input {
            problem.input = Some(Description::parse(DescriptionSource::named("--input", text))?);
        }
        Ok(problem)
    }
}

/// Adds the input that the search has ended with to the problem's tests, and returns its path.
fn save(
    toolchains: &Toolchains,
    problem: &Problem,
    template: &InputTemplate,
    outcome: &mut StressOutcome,
) -> Result<Option<PathBuf>> {
    let data = match (&outcome.end, &outcome.slowest) {
        (_, Some(slowest)) => slowest.data.clone(),
        (StressEnd::Found(failure, ..), None) => TestData {
            answer: Some(failure.data.answer.clone()),
            ..template.data.with_input(failure.data.input.clone())
        },
        _ => return Ok(None),
    };
    if outcome.lacks_oracle {
        let error = Error::input("there is no oracle, so there is no answer to save with this input");
        return Err(error.help("give `--against PROGRAM`, or use `pansa add` on the kept input and your own answer"));
    }
    if outcome.lacks_answer {
        let error = Error::input("the oracle had no time for this input, so there is no answer to save with it");
        return Err(error.help(
            "use a faster oracle or a larger `--budget`, or leave out `--save` and take the input from `--json`",
        ));
    }
    placement::save(toolchains, problem, TEST_WORD, &data, &mut outcome.warnings).map(Some)
}

/// A program that a flag names. If it is one of the problem's own, it is built as the problem says.
fn program_at(path: &Path, problem: &Problem) -> ProgramRef {
    problem.declared_program_at(path).cloned().unwrap_or_else(|| ProgramRef::at(path))
}

/// A seed that is short enough to type again.
fn random_seed() -> u64 {
    RandomState::new().hash_one(()) % 1_000_000
}
