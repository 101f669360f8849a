//! The programs that may be wrong although the tests accept them.

use std::sync::Arc;
use std::time::Duration;

use super::HardenRequest;
use super::pool::Pool;
use crate::batch::{Batch, SkipPolicy, Submission, TimeLimit};
use crate::diagnostic::{Error, Result};
use crate::input::Random;
use crate::mutation::{self, Mutation};
use crate::problem::{Problem, ProgramRef};
use crate::program::{Program, Source};
use crate::text::count;
use crate::workflow::Context;

/// A warning names this many of the files that a pool has no use for.
const NAMED_LEFT_OUT: usize = 3;

/// A solution that the problem calls right, and that passes its tests.
pub struct AcceptedSolution {
    pub name: String,
    pub source: Source,
    pub program: Arc<Program>,
    /// The CPU time that it takes on each test.
    pub times: Vec<Duration>,
}

pub struct Suspect<'a> {
    /// The name of the program, or of the file that was changed.
    pub name: String,
    pub origin: Origin<'a>,
}

pub enum Origin<'a> {
    Mutant(&'a AcceptedSolution, Mutation),
    /// One of the pool, or a solution that the problem calls wrong.
    Real(Box<Source>),
    /// If it fails, it or the reference is wrong, and pansa cannot tell which.
    Accepted(&'a AcceptedSolution),
}

impl Suspect<'_> {
    pub fn source(&self) -> Source {
        match &self.origin {
            Origin::Mutant(original, mutation) => mutation.apply(&original.source),
            Origin::Real(source) => (**source).clone(),
            Origin::Accepted(solution) => solution.source.clone(),
        }
    }

    /// For a mutant, the line and what was changed there.
    pub fn change(&self) -> Option<(usize, String)> {
        let Origin::Mutant(_, mutation) = &self.origin else { return None };
        Some((mutation.line(), mutation.description().to_owned()))
    }
}

/// Builds the accepted solutions, and judges them on the tests. The reference comes first.
pub fn accepted_solutions(
    context: Context<'_>,
    batch: &Batch<'_>,
    warnings: &mut Vec<String>,
) -> Result<Vec<AcceptedSolution>> {
    let problem = batch.judge.problem;
    let toolchains = context.toolchains;
    let reference = problem.require_reference()?;
    let others =
        problem.solutions.iter().filter(|solution| solution.must_be_accepted()).map(|solution| &solution.program);
    let others = others.filter(|other| other.path.as_ref().ok() != reference.path.as_ref().ok());
    let programs: Vec<&ProgramRef> = std::iter::once(reference).chain(others).collect();
    context.build_ahead(programs.iter().map(|program| toolchains.solution_source(program, problem)));
    batch.judge.build_checking_programs()?;
    batch.judge.build_validators()?;

    let mut accepted = Vec::new();
    for program in programs {
        match judge_accepted(context, batch, program) {
            Ok(solution) => accepted.push(solution),
            Err(error) if accepted.is_empty() => return Err(error),
            Err(error) => warnings.push(format!("{} is left out: {}", program.name, error.message)),
        }
    }
    Ok(accepted)
}

fn judge_accepted(context: Context<'_>, batch: &Batch<'_>, solution: &ProgramRef) -> Result<AcceptedSolution> {
    let problem = batch.judge.problem;
    let source = context.toolchains.solution_source(solution, problem)?;
    let program = context.toolchains.build_oracle(solution, problem, "solution")?;
    let tests: Vec<usize> = (0..problem.tests.len()).collect();
    let submission = Submission {
        label: &solution.name,
        source: &source,
        tests: &tests,
        skip_policy: SkipPolicy::AfterFirstFailure,
        time_limit: TimeLimit::Stated,
        expectations: None,
        saved_outputs: None,
    };
    let report = batch.judge(&submission, context.jobs, context.listener)?.unless_bad_input()?.report;
    if report.verdict.is_failure() {
        let error = Error::judge(format!("{} gets {} {}", solution.name, report.verdict, report.reason()));
        return Err(error.help("`pansa verify` shows more, and `pansa gen` writes the answers anew"));
    }
    let times =
        report.tests.iter().map(|test| test.measured.map(|measured| measured.cpu).unwrap_or_default()).collect();
    Ok(AcceptedSolution { name: solution.name.clone(), source, program, times })
}

/// Lists the suspects in the order in which to try them.
pub fn gather<'a>(
    context: Context<'_>,
    request: &HardenRequest<'_>,
    accepted: &'a [AcceptedSolution],
    warnings: &mut Vec<String>,
) -> Result<Vec<Suspect<'a>>> {
    let as_suspect =
        |solution: &'a AcceptedSolution| Suspect { name: solution.name.clone(), origin: Origin::Accepted(solution) };
    let mut suspects: Vec<Suspect<'a>> = accepted.iter().skip(1).map(as_suspect).collect();

    let pool = Pool::read(request.pool, request.problem, context.toolchains)?;
    if !pool.left_out.is_empty() {
        let examples = pool.left_out[..pool.left_out.len().min(NAMED_LEFT_OUT)].join("; ");
        warnings.push(format!(
            "the pool has no program for {}, such as {examples}",
            count(pool.left_out.len(), "submission")
        ));
    }
    let real = listed_as_wrong(context, request.problem, warnings).into_iter().chain(pool.programs);
    let mut lists = vec![real.map(|(name, source)| Suspect { name, origin: Origin::Real(Box::new(source)) }).collect()];
    let mut random = Random(request.seed);
    for solution in accepted {
        if !mutation::can_mutate(&solution.source) {
            warnings
                .push(format!("{} gets no mutants, since it is in {}", solution.name, solution.source.language.name));
        }
        lists.push(mutants_of(solution, &mut random));
    }

    // One from each list in turn, so that a short budget leaves no solution out.
    let mut numbered: Vec<(usize, Suspect<'a>)> =
        lists.into_iter().flat_map(|list: Vec<_>| list.into_iter().enumerate()).collect();
    numbered.sort_by_key(|(turn, suspect)| if let Origin::Real(_) = suspect.origin { turn / 4 } else { *turn });
    suspects.extend(numbered.into_iter().map(|(_, suspect)| suspect));
    Ok(suspects)
}

fn mutants_of<'a>(solution: &'a AcceptedSolution, random: &mut Random) -> Vec<Suspect<'a>> {
    let source = &solution.source;
    let is_one_file = source.own_code_files().count() == 1 && !source.origins.is_empty();
    let as_suspect = |mutation: Mutation| {
        let file = source.shown_name(&mutation.file).display();
        let name = if is_one_file { solution.name.clone() } else { format!("{} ({file})", solution.name) };
        Suspect { name, origin: Origin::Mutant(solution, mutation) }
    };
    mutation::mutations(source, random).into_iter().map(as_suspect).collect()
}

/// The problem's own solutions that are to fail.
fn listed_as_wrong(context: Context<'_>, problem: &Problem, warnings: &mut Vec<String>) -> Vec<(String, Source)> {
    let mut wrong = Vec::new();
    for solution in problem.solutions.iter().filter(|solution| solution.must_fail()) {
        match context.toolchains.solution_source(&solution.program, problem) {
            Ok(source) => wrong.push((solution.program.name.clone(), source)),
            Err(error) => warnings.push(format!("{} is left out: {}", solution.program.name, error.message)),
        }
    }
    wrong
}
