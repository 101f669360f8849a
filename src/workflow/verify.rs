//! Proves a problem sound: valid inputs, right answers, a strict checker, and solutions that fare as stated.

use std::collections::HashMap;

use super::Site;
use super::check::{self, Request};
use crate::batch::{Event, Report, try_in_order};
use crate::blob::Blob;
use crate::compare::{self, Mode, Rules};
use crate::diagnostic::{Blame, Context, Result};
use crate::judge::{Case, Examiner, Rulebook, Validator};
use crate::problem::{Named, Problem, Recipe};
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
    pub rows: Vec<Row>,
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    /// A checker, validator or sandbox failed, so the proof is incomplete.
    pub broke: bool,
}

pub struct Row {
    pub expected: Vec<Verdict>,
    pub report: Report,
}

impl Row {
    pub fn is_as_expected(&self) -> bool {
        self.expected.contains(&self.report.verdict)
    }
}

pub fn verify(site: Site<'_>, problem: &Problem, fail_fast: bool) -> Result<Verification> {
    let mut found = Verification {
        problem: problem.id.clone(),
        tests: problem.tests.iter().map(|test| test.name.clone()).collect(),
        rows: Vec::new(),
        faults: Vec::new(),
        warnings: Vec::new(),
        broke: false,
    };
    match found.prove(site, problem, fail_fast) {
        Err(error) if error.blame == Blame::Judge => {
            found.faults.push(format!("{error}\n{}", error.output).trim_end().to_owned());
            found.broke = true;
        }
        other => other?,
    }
    Ok(found)
}

impl Verification {
    fn prove(&mut self, site: Site<'_>, problem: &Problem, fail_fast: bool) -> Result<()> {
        let solutions = solutions(problem);
        let sources =
            solutions.iter().map(|(program, _)| site.workshop.source_of(program)).collect::<Result<Vec<_>>>()?;
        problem.recipes.iter().filter_map(Recipe::program).try_for_each(|program| program.path.clone().map(drop))?;
        problem.input.iter().try_for_each(|description| description.prove())?;

        (site.listener)(Event::Working(&format!("building the programs of {}", problem.id)));
        let rulebook = Rulebook::of(problem, site.workshop)?;
        self.check_inputs(site, problem, &rulebook)?;
        if rulebook.has_checker() {
            self.try_checker(site, problem, &rulebook)?;
        }
        // Building ahead, several at once, leaves each in the cache.
        try_in_order(
            sources.len(),
            site.jobs,
            || |index: usize| site.workshop.build(&sources[index]).map(drop),
            |_, ()| Ok(()),
        )?;

        let selected: Vec<usize> = (0..problem.tests.len()).collect();
        for ((program, expected), source) in solutions.into_iter().zip(&sources) {
            let report = check::check(
                site,
                &Request {
                    problem,
                    label: &program.name,
                    source,
                    selected: &selected,
                    fail_fast,
                    keep: None,
                    shrinks: false,
                    explains: false,
                },
            )?;
            self.add(Row { expected, report });
        }
        match (&problem.reference, self.rows.first()) {
            (Some(_), Some(Row { report, .. })) => {
                if let Some(peak) = report.peak().filter(|peak| peak.cpu > report.limits.time / 2) {
                    self.warnings.push(format!(
                        "the reference takes {}, over half the limit of {}",
                        Time(peak.cpu),
                        Time(report.limits.time)
                    ));
                }
            }
            _ if self.rows.iter().any(|row| row.expected == [Verdict::Ac]) => {}
            _ => self.faults.push("there is no `reference`, so nothing proves the answers".into()),
        }
        Ok(())
    }

    fn add(&mut self, row: Row) {
        let report = &row.report;
        if !row.is_as_expected() {
            let expected: Vec<String> = row.expected.iter().map(Verdict::to_string).collect();
            let detail = match report.deciding_test() {
                Some(test) => format!(" on {}: {}", test.name, test.message),
                None if report.message.is_empty() => String::new(),
                None => format!(": {}", report.message),
            };
            self.faults.push(format!(
                "{} should get {}, but got {}{detail}",
                report.solution,
                expected.join(" or "),
                report.verdict
            ));
            self.broke |= report.verdict == Verdict::Je;
        }
        self.rows.push(row);
    }

    fn check_inputs(&mut self, site: Site<'_>, problem: &Problem, rulebook: &Rulebook) -> Result<()> {
        let program = Validator::build(problem, site.workshop)?;
        if program.is_none() && problem.input.is_none() {
            self.warnings.push("there is no `input` description or validator, so the inputs are not checked".into());
        }
        let worker = || {
            let mut validator = Validator::new(program.as_ref(), site.workshop);
            move |index: usize| {
                let test = &problem.tests[index];
                let input = test.read_input(rulebook.ending())?;
                Ok((
                    validator.objection(problem, &test.name, &input)?,
                    Digest::default().add_blob(&input).cannot("read", &test.input)?.hex(),
                ))
            }
        };
        let mut seen = HashMap::new();
        (site.listener)(Event::Started("validating", problem.tests.len()));
        try_in_order(problem.tests.len(), site.jobs, worker, |index, (objection, hash)| {
            (site.listener)(Event::Advanced);
            let name = &problem.tests[index].name;
            self.faults.extend(objection.map(|why| format!("the input of {name} is invalid: {why}")));
            let first = *seen.entry(hash).or_insert(name);
            self.warnings.extend((first != name).then(|| format!("{name} has the same input as {first}")));
            Ok(())
        })
    }

    fn try_checker(&mut self, site: Site<'_>, problem: &Problem, rulebook: &Rulebook) -> Result<()> {
        let mut examiner = Examiner::new(rulebook, site.workshop, 0);
        for (description, junk) in JUNK {
            for test in problem.tests.iter().step_by(problem.tests.len().div_ceil(JUNK_TESTS)) {
                let mut case = Case {
                    input: test.read_input(rulebook.ending())?,
                    answer: test.read_answer()?,
                    output: Blob::from(junk),
                    stderr: Vec::new(),
                };
                let by_tokens = Rules { mode: Mode::Tokens, tolerance: None };
                if compare::compare(&case.output, &case.answer, by_tokens).failed_to("read the answer")?.is_none() {
                    continue;
                }
                match examiner.examine(&mut case) {
                    Ok(finding) if finding.verdict == Verdict::Ac => {
                        self.faults.push(format!("the checker accepts {description} on {}", test.name))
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

/// The reference first, and each program once.
fn solutions(problem: &Problem) -> Vec<(&Named, Vec<Verdict>)> {
    let reference = problem.reference.as_ref();
    let is_reference =
        |program: &Named| reference.is_some_and(|reference| reference.path.as_ref().ok() == program.path.as_ref().ok());
    let others = problem
        .solutions
        .iter()
        .filter(|(program, expected)| !(is_reference(program) && expected.contains(&Verdict::Ac)));
    reference
        .map(|program| (program, vec![Verdict::Ac]))
        .into_iter()
        .chain(others.map(|(program, expected)| (program, expected.clone())))
        .collect()
}
