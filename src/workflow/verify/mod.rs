//! `pansa verify`: proves that a problem's inputs are valid, that its checker is strict, and that its
//! solutions fare as it states.

mod layout;
mod margins;
mod matrix;
mod refusals;
mod soundness;
mod strength;

pub use self::matrix::{ColumnScores, MatrixGroup, ScoreRange};
use super::Context;
use super::generate;
pub use super::own_solutions::{SolutionResult, VerifyOptions};
use super::own_solutions::{judge_solutions, read_sources, store_for};
use crate::batch::{Batch, Event};
use crate::diagnostic::{Blame, Result};
use crate::judge::{Judge, MachineLock, freeloader_warnings};
use crate::problem::{Problem, Recipe, Solution};
use crate::text::{count, list_first};
use crate::verdict::Verdict;

/// What `verify` found out about one problem.
pub struct Verification {
    pub problem: String,
    /// The names of its tests.
    pub tests: Vec<String>,
    pub groups: Vec<MatrixGroup>,
    pub rows: Vec<SolutionResult>,
    /// One for each of `rows`.
    pub scores: Vec<ColumnScores>,
    /// A sentence for each check that was made and has found no fault.
    pub proved: Vec<String>,
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    /// A checker, a validator or the sandbox failed, so the proof is incomplete.
    pub judge_failed: bool,
}

pub fn verify(context: Context<'_>, problem: &Problem, options: VerifyOptions) -> Result<Verification> {
    let mut warnings = problem.warnings.clone();
    warnings.extend(problem.skipped.iter().map(|what| format!("skipped {what}")));
    let mut verification = Verification {
        problem: problem.id.clone(),
        tests: problem.tests.iter().map(|test| test.name.clone()).collect(),
        groups: matrix::groups(problem),
        rows: Vec::new(),
        scores: Vec::new(),
        proved: Vec::new(),
        faults: Vec::new(),
        warnings,
        judge_failed: false,
    };
    match verification.fill(context, problem, options) {
        Err(error) if error.blame == Blame::Judge => {
            verification.faults.push(format!("{error}\n{}", error.output).trim_end().to_owned());
            verification.judge_failed = true;
        }
        other => other?,
    }
    Ok(verification)
}

impl Verification {
    fn fill(&mut self, context: Context<'_>, problem: &Problem, options: VerifyOptions) -> Result<()> {
        let toolchains = context.toolchains;
        let solutions = solutions_to_judge(problem);
        let sources = read_sources(&solutions, problem, toolchains)?;
        // A missing generator is a fault of the problem, even if its tests are there.
        for generator in problem.recipes.iter().filter_map(Recipe::program) {
            generator.path.clone()?;
        }
        if let Some(description) = &problem.input {
            description.check_can_generate()?;
        }

        (context.listener)(Event::Working(&format!("building the programs of {}", problem.id)));
        let jury_programs =
            problem.check.programs().chain(problem.validators.iter().map(|validator| &validator.program));
        let jury_sources = jury_programs.map(|program| toolchains.jury_program_source(program));
        context.build_ahead(jury_sources.chain(sources.iter().cloned().map(Ok)));

        let machine = MachineLock::new(context.jobs);
        let judge = Judge::new(problem, toolchains, &machine);
        let store = store_for(problem, toolchains);
        let batch = Batch::new(&judge, &store);

        let mut findings = soundness::Findings::default();
        let checked = findings.recall_or_check(context, &batch, &store, options);
        self.faults.extend(findings.faults);
        self.warnings.extend(findings.warnings);
        self.proved.extend(findings.proved);
        self.judge_failed |= findings.checker_failed;
        checked?;
        self.try_refusals(&judge)?;
        self.warnings.extend(freeloader_warnings(problem)?);
        self.warnings.extend(layout::warnings(problem, toolchains));
        self.compare_generated_tests(context, &judge);

        self.rows = judge_solutions(context, &batch, &solutions, &sources, options)?;
        self.scores =
            self.rows.iter().zip(&sources).map(|(row, source)| matrix::scores(problem, source, &row.report)).collect();
        self.add_faults_of_solutions();
        self.add_proofs_of_solutions(problem);
        let margins = margins::measure(context, &batch, &self.rows, &sources)?;
        self.warnings.extend(margins.warnings);
        self.proved.extend(margins.proved);
        Ok(())
    }

    fn try_refusals(&mut self, judge: &Judge<'_>) -> Result<()> {
        let faults = refusals::faults(judge)?;
        let listed = judge.problem.refusals.len();
        if faults.is_empty() && listed > 0 {
            self.proved.push(format!("what `[[refuse]]` lists is refused ({})", count(listed, "case")));
        }
        self.faults.extend(faults);
        Ok(())
    }

    /// A package's generated tests are made in the cache, where they cannot be stale.
    fn compare_generated_tests(&mut self, context: Context<'_>, judge: &Judge<'_>) {
        let problem = judge.problem;
        if problem.recipes.is_empty() || problem.package().is_some() {
            return;
        }
        let staleness = match generate::find_stale_inputs(context, judge) {
            Ok(staleness) => staleness,
            Err(error) => {
                return self.warnings.push(format!("the generated tests may be stale, since {}", error.message));
            }
        };
        if staleness.stale.is_empty() {
            self.proved.push(format!("the generated inputs are up to date ({})", count(problem.recipes.len(), "test")));
        } else {
            self.warnings.push(format!("stale generated tests: {}; run `pansa gen`", some_of(&staleness.stale)));
        }
        if !staleness.orphans.is_empty() {
            self.warnings.push(format!("no [[generate]] entry makes {} any more", some_of(&staleness.orphans)));
        }
        self.warnings.extend(staleness.warnings);
    }

    fn add_faults_of_solutions(&mut self) {
        for SolutionResult { faults, report, .. } in &self.rows {
            let why = if report.message.is_empty() { String::new() } else { format!(": {}", report.message) };
            self.faults.extend(faults.iter().map(|fault| format!("{fault}{why}")));
            if !faults.is_empty() && report.verdict == Verdict::Je {
                self.judge_failed = true;
            }
        }
    }

    fn add_proofs_of_solutions(&mut self, problem: &Problem) {
        if problem.reference.is_none() && !self.rows.iter().any(|row| row.expected == [Verdict::Ac]) {
            self.faults.push("there is no `reference`, so nothing proves the answers".into());
        }
        let as_expected = || self.rows.iter().filter(|row| row.faults.is_empty());
        let accepted = as_expected().filter(|row| row.report.verdict == Verdict::Ac).count();
        let rejected = as_expected().count() - accepted;
        match accepted {
            0 => {}
            1 => self.proved.push("one solution passes every test, and no second one confirms the answers".into()),
            _ => self.proved.push(format!("{accepted} solutions pass every test")),
        }
        if rejected > 0 {
            self.proved
                .push(format!("the tests reject {} in the stated way", count(rejected, "wrong or slow solution")));
        }
    }
}

/// The first few of `names`, and how many more there are.
fn some_of(names: &[String]) -> String {
    const SHOWN: usize = 5;
    list_first(names, SHOWN)
}

/// The reference first, and then the other solutions. A reference that is also listed is judged once.
pub(super) fn solutions_to_judge(problem: &Problem) -> Vec<Solution> {
    let mut solutions = problem.solutions.clone();
    let Some(reference) = &problem.reference else { return solutions };
    let is_reference = |solution: &Solution| {
        solution.program.path.as_ref().ok() == reference.path.as_ref().ok()
            && solution.expected().contains(&Verdict::Ac)
    };
    let must_be_accepted = Solution::accepted(reference.clone());
    let mut first = match solutions.iter().position(is_reference) {
        Some(index) => solutions.remove(index),
        None => must_be_accepted.clone(),
    };
    first.program.name.clone_from(&reference.name);
    // A package's own expectations are taken as they are, but a native problem's reference has to pass.
    if problem.package().is_none() && first.expected() != [Verdict::Ac] {
        first.rules = must_be_accepted.rules;
    }
    solutions.insert(0, first);
    solutions
}
