//! `pansa stress`: looks for an input on which a solution and an oracle disagree, and shrinks it.

mod aim;
mod schedule;
mod search;
mod slowest;
mod template;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use self::aim::{GroupAim, entries_matching};
pub(super) use self::search::{OracleCrash, Search, SearchEnd};
pub use self::slowest::SlowestInput;
pub use self::template::InputTemplate;
pub(super) use self::template::is_model;
use super::Context;
use super::check::FailureHelp;
use super::made_tests::{self, LAX_VALIDATOR};
use crate::batch::Event;
use crate::diagnostic::{Error, Result};
use crate::explain::{self, FailedProgram, HintEffort};
use crate::hint::Hint;
use crate::judge::{
    Comparison, Differential, EntryInputs, GeneratorArguments, GeneratorProgram, InputSource, Judge, JudgedRun,
    MachineLock, OwnInputs, SanitizedSolution, TestData, TestResult, is_shrinkable,
};
use crate::problem::{Problem, ProgramRef, Recipe};
use crate::program::{CompileError, Program, Source};

/// Shrinking may take as long as the search's budget, and at least this long.
const LEAST_SHRINK_TIME: Duration = Duration::from_secs(10);

pub struct StressRequest<'a> {
    pub problem: &'a Problem,
    pub source: &'a Source,
    /// The oracle, if it is not the problem's reference.
    pub against: Option<ProgramRef>,
    /// The program that makes inputs, if they do not come from the problem's description.
    pub generator: Option<ProgramRef>,
    /// The `[[generate]]` entries that make the inputs, if the user has chosen any.
    pub entries: Vec<&'a Recipe>,
    /// The options and files that every input is run with.
    pub template: &'a TestData,
    pub seed: u64,
    pub budget: Duration,
    pub help: FailureHelp,
    /// Whether a build with sanitizers runs too, on the inputs that have no answer.
    pub uses_sanitizers: bool,
    pub goal: StressGoal,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StressGoal {
    AnyFailure,
    Slowest,
}

#[derive(Default)]
pub struct StressOutcome {
    /// How many inputs were judged, up to and including the first failure.
    pub runs: usize,
    /// How many more inputs the solution got through, which the oracle had no time to answer.
    pub runs_without_answer: usize,
    /// How many inputs were dropped, because a library's references failed or differed on them.
    pub dropped: usize,
    /// Whether there was no oracle, so that no output was compared.
    pub lacks_oracle: bool,
    /// Whether the inputs without an answer were run with sanitizers too.
    pub has_used_sanitizers: bool,
    pub seed: u64,
    pub elapsed: Duration,
    /// The size above which the oracle was too slow.
    pub cap: Option<u32>,
    pub end: StressEnd,
    /// The input that was found has no answer, for want of an oracle or of time.
    pub lacks_answer: bool,
    /// What a search for the slowest input has ended with, whether the solution fails on it or not.
    pub slowest: Option<SlowestInput>,
    /// A tiny input on which the solution runs out of time too.
    pub endless_input: Option<String>,
    pub hints: Vec<Hint>,
    /// What pansa has guessed, or has found doubtful, and what may therefore make the outcome wrong.
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub enum StressEnd {
    /// No input made the solution fail.
    #[default]
    Survived,
    NotCompiled(CompileError),
    /// The failed run, what to show of it, and the size of its input before shrinking.
    Found(Box<JudgedRun>, TestResult, u64),
    /// The oracle's failed run, and what to show of it.
    OracleFailed(Box<JudgedRun>, TestResult),
}

pub fn stress(context: Context<'_>, request: &StressRequest<'_>) -> Result<StressOutcome> {
    let toolchains = context.toolchains;
    let problem = request.problem;
    let seeded_entries: Vec<&Recipe> = problem.recipes.iter().filter(|recipe| recipe.has_seeded_program()).collect();
    let has_entries = !request.entries.is_empty() || !seeded_entries.is_empty();
    match (&request.generator, &problem.input) {
        (None, Some(description)) => description.check_can_generate()?,
        (None, None) if problem.validators.is_empty() && problem.generators.is_empty() && !has_entries => {
            return Err(no_source_of_inputs());
        }
        _ => {}
    }
    let oracle = request.against.as_ref().or(problem.reference.as_ref());
    if oracle.is_none() && !problem.check.is_single_run() {
        let error = Error::input("there is nothing to compare with");
        return Err(error.help("give `--against PROGRAM`, or a `reference` in problem.toml"));
    }

    (context.listener)(Event::Working("building"));
    let oracle_source = oracle.map(|oracle| toolchains.solution_source(oracle, problem));
    context.build_ahead([Ok(request.source.clone())].into_iter().chain(oracle_source));
    let built = toolchains.build(request.source)?;
    let oracle = oracle.map(|oracle| toolchains.build_oracle(oracle, problem, "oracle")).transpose()?;
    let solution = match built {
        Ok(solution) => solution,
        Err(failure) => return Ok(not_compiled(context, request, failure)),
    };
    let machine = MachineLock::new(context.jobs);
    let judge = Judge::new(problem, toolchains, &machine);
    judge.build_checking_programs()?;
    judge.build_validators()?;

    let has_librarys_oracle = request.against.is_none() && problem.coverage.is_some();
    let witnesses = if has_librarys_oracle { made_tests::witnesses(&judge) } else { Vec::new() };
    let mut differential = match &oracle {
        Some(oracle) => Differential::new(problem, &solution, oracle).with_witnesses(&witnesses),
        None => Differential::alone(problem, &solution),
    };
    if request.against.is_some() {
        // A brute force must not use up the budget on one large input.
        differential = differential.with_oracle_time((request.budget / 10).max(Duration::from_millis(500)));
    }
    let sanitized = SanitizedSolution::new(request.source);
    if request.uses_sanitizers && !request.source.language.sanitize.is_empty() {
        differential = differential.with_sanitizers(&sanitized);
    }
    let search_in = |inputs: &dyn InputSource| {
        let search = Search {
            context,
            judge: &judge,
            differential,
            inputs,
            template: request.template,
            seed: request.seed,
            budget: request.budget,
            max_inputs: usize::MAX,
            oracle_crash: if has_librarys_oracle { OracleCrash::DropsInput } else { OracleCrash::EndsSearch },
        };
        if request.goal == StressGoal::Slowest {
            return slowest::search(&search, request, &solution, oracle.as_ref());
        }
        let mut outcome = search_and_explain(&search, request, &solution)?;
        outcome.has_used_sanitizers = sanitized.is_built() == Some(true);
        if sanitized.is_built() == Some(false) {
            outcome
                .warnings
                .push("the solution cannot be built with sanitizers here, so no overflow was looked for".into());
        }
        Ok(outcome)
    };
    match (&request.generator, &problem.input) {
        (Some(generator), _) => search_in(&GeneratorProgram {
            program: &toolchains.build_jury_program(generator, "generator")?,
            name: &generator.name,
            arguments: GeneratorArguments::Seed,
            writes: None,
        }),
        _ if !request.entries.is_empty() => search_in(&EntryInputs::new(&judge, &request.entries)?),
        (None, Some(description)) => search_in(description),
        (None, None) => {
            (context.listener)(Event::Working("studying the validator"));
            let inputs = OwnInputs::new(&judge)?;
            if !inputs.can_draw() && has_entries {
                return search_in(&EntryInputs::new(&judge, &seeded_entries)?);
            }
            if !inputs.can_draw() {
                return Err(no_source_of_inputs());
            }
            let mut outcome = search_in(&inputs)?;
            match outcome.end {
                StressEnd::Found(..) if inputs.follows_plans() => {
                    outcome
                        .warnings
                        .push(format!("pansa drew this input from the problem's validator; {LAX_VALIDATOR}"));
                }
                StressEnd::Survived if !inputs.has_drawn_largest() => {
                    outcome
                        .warnings
                        .push("no input at the validator's bounds could be made, so the time limit is untested".into());
                }
                _ => {}
            }
            Ok(outcome)
        }
    }
}

fn no_source_of_inputs() -> Error {
    Error::input("there is nothing to make inputs from")
        .help("describe them with `input` in problem.toml or `--input`, or give `--generator PROGRAM`; a testlib validator serves too")
}

fn not_compiled(context: Context<'_>, request: &StressRequest<'_>, failure: CompileError) -> StressOutcome {
    let failure = request.source.with_users_paths(failure);
    let mut hints = Vec::new();
    if request.help.hints {
        hints.extend(explain::pasted_characters(context.toolchains, request.source, &failure));
    }
    let warnings = request.source.guesses.clone();
    StressOutcome {
        seed: request.seed,
        end: StressEnd::NotCompiled(failure),
        hints,
        warnings,
        ..StressOutcome::default()
    }
}

fn search_and_explain(
    search: &Search<'_>,
    request: &StressRequest<'_>,
    solution: &Arc<Program>,
) -> Result<StressOutcome> {
    let listener = search.context.listener;
    let problem = request.problem;
    let searched = search.run()?;
    let mut outcome = StressOutcome {
        runs: searched.runs,
        runs_without_answer: searched.runs_without_answer,
        dropped: searched.dropped,
        lacks_oracle: !search.differential.has_oracle(),
        seed: request.seed,
        elapsed: searched.elapsed,
        cap: searched.size_cap,
        warnings: request.source.notes.clone(),
        ..StressOutcome::default()
    };
    let mut failure = match searched.end {
        SearchEnd::NoFailure => {
            outcome.warnings.extend(search.judge.runner().junk_warning());
            return Ok(outcome);
        }
        SearchEnd::InvalidInput(why) => {
            return Err(Error::judge(format!("every input that was made is invalid; of the last: {why}")));
        }
        SearchEnd::OracleFailed(run) => {
            let result = run.result_in_full("the input", problem)?;
            return Ok(StressOutcome { end: StressEnd::OracleFailed(run, result), ..outcome });
        }
        SearchEnd::SolutionFailed(run) => run,
        SearchEnd::SolutionFailedWithoutAnswer(run) => {
            outcome.lacks_answer = true;
            run
        }
    };

    outcome.warnings.extend_from_slice(&request.source.guesses);
    let first_size = failure.data.input.len();
    let verdict = failure.judgement.verdict;
    if request.help.shrink && is_shrinkable(verdict) {
        listener(Event::Working("shrinking"));
        let failing = request.template.with_input(failure.data.input.clone());
        let deadline = Instant::now() + request.budget.max(LEAST_SHRINK_TIME);
        let mut runner = search.judge.runner();
        let differential =
            if outcome.lacks_answer { search.differential.without_oracle() } else { search.differential };
        if let Some(smaller) =
            differential.shrink(&mut runner, search.inputs, &failing, verdict, request.seed, deadline)
        {
            *failure = smaller;
        }
        // The input may now be small enough for the oracle.
        if outcome.lacks_answer
            && !outcome.lacks_oracle
            && let shrunk = failing.with_input(failure.data.input.clone())
            && let Comparison::Failed(answered) = search.differential.compare_on(&mut runner, &shrunk)?
            && answered.judgement.verdict == verdict
        {
            failure = answered;
            outcome.lacks_answer = false;
        }
    }
    outcome.hints = hints_for(search.context, request, solution, &failure);
    let mut unwanted_hints = Vec::new();
    let hints = if request.help.hints { &mut outcome.hints } else { &mut unwanted_hints };
    outcome.warnings.extend(explain::doubt_comparison(problem, &failure, hints));
    let result = failure.result_in_full("the input", problem)?;
    Ok(StressOutcome { end: StressEnd::Found(failure, result, first_size), ..outcome })
}

fn hints_for(
    context: Context<'_>,
    request: &StressRequest<'_>,
    program: &Arc<Program>,
    failure: &JudgedRun,
) -> Vec<Hint> {
    if !request.help.hints {
        return Vec::new();
    }
    (context.listener)(Event::Working("looking for the cause"));
    let StressRequest { problem, source, .. } = *request;
    let limits = problem.widest_limits(source.language.family());
    let can_rerun = problem.uses_only_stdio() && request.template.is_input_only();
    let toolchains = context.toolchains;
    explain::explain(
        FailedProgram { toolchains, source, program, limits, can_rerun, effort: HintEffort::Full },
        failure,
    )
}
