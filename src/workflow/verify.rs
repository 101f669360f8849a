//! Proves a problem sound: valid inputs, right answers, a strict checker, and solutions that fare as stated.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::Context;
use super::jury;
pub use super::jury::{SolutionResult, VerifyOptions};
use crate::batch::{Event, try_in_order};
use crate::blob::Blob;
use crate::compare::{self, CompareRules};
use crate::diagnostic::{Blame, IoResultExt, Result};
use crate::judge::{Examiner, Rulebook, RunData, Validators};
use crate::problem::{Problem, Recipe, Solution};
use crate::store::Digest;
use crate::units::Time;
use crate::verdict::Verdict;

/// How many tests, spread over all, the checker is given junk for.
const JUNK_TESTS: usize = 5;
const JUNK: [(&str, &[u8]); 4] = [
    ("an empty output", b""),
    ("nonsense words", b"pansa junk !? \n"),
    ("binary bytes", b"\xff\xfe\x00\x01\x80 \x1b\n"),
    ("huge negative numbers", b"-987654321987654321987654321 -987654321987654321987654321\n"),
];

pub struct Verification {
    pub problem: String,
    pub tests: Vec<String>,
    pub rows: Vec<SolutionResult>,
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    /// A checker, validator or sandbox failed, so the proof is incomplete.
    pub broke: bool,
}

pub fn verify(context: Context<'_>, problem: &Problem, verify_options: VerifyOptions) -> Result<Verification> {
    let mut found = Verification {
        problem: problem.id.clone(),
        tests: problem.tests.iter().map(|test| test.name.clone()).collect(),
        rows: Vec::new(),
        faults: Vec::new(),
        warnings: problem
            .warnings
            .iter()
            .cloned()
            .chain(problem.skipped.iter().map(|it| format!("skipped {it}")))
            .collect(),
        broke: false,
    };
    match found.prove(context, problem, verify_options) {
        Err(error) if error.blame == Blame::Judge => {
            found.faults.push(format!("{error}\n{}", error.output).trim_end().to_owned());
            found.broke = true;
        }
        other => other?,
    }
    Ok(found)
}

impl Verification {
    fn prove(&mut self, context: Context<'_>, problem: &Problem, verify_options: VerifyOptions) -> Result<()> {
        let (toolchains, solutions) = (context.toolchains, solutions(problem));
        let sources =
            solutions.iter().map(|it| toolchains.solution_of(&it.program, problem)).collect::<Result<Vec<_>>>()?;
        problem.recipes.iter().filter_map(Recipe::program).try_for_each(|program| program.path.clone().map(drop))?;
        problem.input.iter().try_for_each(|description| description.prove())?;
        (context.listener)(Event::Working(&format!("building the programs of {}", problem.id)));
        let tools = || {
            problem.check.programs().chain(problem.validators.iter().map(|it| &it.0)).map(|it| toolchains.source_of(it))
        };
        context.build_ahead(tools().chain(sources.into_iter().map(Ok)));
        let mut key = problem.package().map(|_| jury::stamp(problem, toolchains)).transpose()?;
        for key in key.iter_mut() {
            tools().try_for_each(|tool| toolchains.run_key(&tool?).map(|tool| _ = key.add(tool.hex())))?;
        }
        match key.as_ref().filter(|_| !verify_options.again).and_then(|key| toolchains.cache.recall::<Vec<String>>(key))
        {
            Some(warnings) => self.warnings.extend(warnings),
            None => {
                let (rulebook, before) = (Rulebook::of(problem, toolchains)?, self.warnings.len());
                self.check_inputs(context, &rulebook)?;
                if problem.check.program.is_some() && problem.check.is_one_way() {
                    self.try_checker(context, &rulebook)?;
                }
                key.iter()
                    .filter(|_| self.faults.is_empty())
                    .try_for_each(|key| toolchains.cache.remember(key, &&self.warnings[before..]))?;
            }
        }
        self.rows = jury::judge(context, problem, &solutions, verify_options)?;
        for SolutionResult { faults, report, .. } in self.rows.iter().filter(|row| !row.faults.is_empty()) {
            let why = if report.message.is_empty() { String::new() } else { format!(": {}", report.message) };
            self.faults.extend(faults.iter().map(|fault| format!("{fault}{why}")));
            self.broke |= report.verdict == Verdict::Je;
        }
        let is_reference =
            |row: &&SolutionResult| problem.reference.as_ref().is_some_and(|it| it.name == row.report.solution);
        match self.rows.iter().find(is_reference) {
            Some(SolutionResult { report, .. }) => {
                let slow = report.peak().filter(|peak| peak.cpu > report.limits.time / 2);
                self.warnings.extend(slow.map(|peak| {
                    format!(
                        "the reference takes {}, over half the limit of {}",
                        Time(peak.cpu),
                        Time(report.limits.time)
                    )
                }));
            }
            None if self.rows.iter().any(|row| row.expected == [Verdict::Ac]) => {}
            None => self.faults.push("there is no `reference`, so nothing proves the answers".into()),
        }
        Ok(())
    }

    fn check_inputs(&mut self, context: Context<'_>, rulebook: &Rulebook<'_>) -> Result<()> {
        let problem = rulebook.problem;
        let validators = Validators::build(problem, context.toolchains)?;
        if problem.validators.is_empty() && problem.input.is_none() {
            self.warnings.push("there is no `input` description or validator, so the inputs are not checked".into());
        }
        let worker = || {
            let mut validator = validators.start(context.toolchains);
            move |index: usize| {
                let test = &problem.tests[index];
                let (input, mut hash) = (test.read_input(rulebook.problem.check.ending())?, Digest::default());
                hash.add(format!("{:?}", (&test.options.args, &test.options.files)))
                    .add_blob(&input)
                    .cannot("read", &test.input)?;
                Ok((validator.objection(test, &input)?, hash.hex()))
            }
        };
        let mut seen = HashMap::new();
        (context.listener)(Event::Started("validating", problem.tests.len()));
        try_in_order(problem.tests.len(), context.jobs, worker, |index, (objection, hash)| {
            (context.listener)(Event::Advanced);
            let name = &problem.tests[index].name;
            self.faults.extend(objection.map(|why| format!("the input of {name} is invalid: {why}")));
            let first = &problem.tests[*seen.entry(hash).or_insert(index)];
            // A link is how a package puts a test into a second group.
            let is_copy =
                first.input != problem.tests[index].input && !is_same_file(&first.input, &problem.tests[index].input);
            self.warnings.extend(is_copy.then(|| format!("{name} has the same input as {}", first.name)));
            Ok(())
        })
    }

    fn try_checker(&mut self, context: Context<'_>, rulebook: &Rulebook<'_>) -> Result<()> {
        let (problem, mut examiner) = (rulebook.problem, Examiner::new(rulebook, context.toolchains));
        for (description, junk) in JUNK {
            for test in problem.tests.iter().step_by(problem.tests.len().div_ceil(JUNK_TESTS)) {
                let mut case = RunData {
                    input: test.read_input(rulebook.problem.check.ending())?,
                    answer: test.read_answer()?,
                    output: Blob::from(junk),
                    ..RunData::default()
                };

                if compare::compare(&case.output, &case.answer, CompareRules::TOKENS)
                    .failed_to("read the answer")?
                    .is_none()
                {
                    continue;
                }
                match examiner.examine(&mut case, &test.options) {
                    Ok(judgement) if judgement.verdict == Verdict::Ac => {
                        // Where outputs are scored, or judged by others' rules, that may be meant.
                        let list = if judgement.credit.is_some() || problem.package().is_some() {
                            &mut self.warnings
                        } else {
                            &mut self.faults
                        };
                        list.push(format!("the checker accepts {description} on {}", test.name));
                    }
                    Ok(_) => continue,
                    Err(error) if error.blame == Blame::Input => return Err(error),
                    Err(error) => {
                        self.faults.push(format!("given {description} on {}, {error}", test.name));
                        self.broke = true;
                    }
                }
                break;
            }
        }
        Ok(())
    }
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(first) == identity(second)
}

/// The reference first, and each program once.
fn solutions(problem: &Problem) -> Vec<Solution> {
    let mut solutions = problem.solutions.clone();
    if let Some(reference) = &problem.reference {
        let is_it = |it: &Solution| {
            it.program.path.as_ref().ok() == reference.path.as_ref().ok() && it.expected().contains(&Verdict::Ac)
        };
        let listed = solutions.iter().position(is_it).map(|at| solutions.remove(at));
        let mut first = listed.unwrap_or_else(|| Solution::accepted(reference.clone()));
        first.program.name.clone_from(&reference.name);
        if problem.package().is_none() && first.expected() != [Verdict::Ac] {
            first.rules = Solution::accepted(reference.clone()).rules;
        }
        solutions.insert(0, first);
    }
    solutions
}
