//! A problem made ready for grading, with hashes of all that a mark depends on.

use super::book::Column;
use crate::blob::Blob;
use crate::diagnostic::{Blame, Error, IoResultExt, Result};
use crate::judge::{Rulebook, Score};
use crate::problem::{CheckConfig, Problem};
use crate::program::Toolchains;
use crate::store::Digest;

pub struct Paper<'a> {
    pub problem: &'a Problem,
    /// A checker that does not build is everybody's JE.
    pub rulebook: Result<Rulebook<'a>>,
    pub test_hashes: Vec<String>,
    /// Of the comparison or the checker.
    pub check_hash: String,
    pub column: Column,
}

impl<'a> Paper<'a> {
    pub fn new(problem: &'a Problem, toolchains: &Toolchains) -> Result<Self> {
        let (mut test_hashes, mut tests) = (Vec::new(), Digest::default());
        let has_own_limits = problem.groups.iter().any(|group| group.limits.is_some());
        for test in &problem.tests {
            let (input, answer) = (Blob::open(&test.input).cannot("read", &test.input)?, test.read_answer()?);

            let mut hash = Digest::default();
            hash.add_blob(&input).and_then(|hash| hash.add_blob(&answer)).cannot("read", &test.input)?;
            hash.add(test.options.terms());
            for (name, contents) in test.read_files()? {
                hash.add(name).add_blob(&contents).cannot("read", &test.input)?;
            }
            for group in problem.groups.iter().filter(|group| has_own_limits && group.patterns.matches(&test.name)) {
                hash.add(format!("{:?}", group.limits));
            }
            let hash = hash.hex();
            tests.add(&test.name).add(&hash);
            test_hashes.push(hash[..32].to_owned());
        }
        let CheckConfig { rules, protocol, args, further_passes, score, .. } = &problem.check;
        let mut check = Digest::default();
        check
            .add(format!("{:?}", (rules, protocol, args, further_passes, score, &problem.files, problem.limits.tools)));
        for (role, tool) in [&problem.check.program, &problem.check.interactor].into_iter().enumerate() {
            tool.iter().try_for_each(|tool| {
                toolchains.source_of(tool)?.digest().map(|source| _ = check.add([role as u8]).add(source.hex()))
            })?;
        }
        let check_hash = check.hex();
        let mut rules = Digest::default();
        let globs: Vec<&str> = problem.submission.files.iter().map(|glob| glob.glob().glob()).collect();
        rules.add(&check_hash).add(format!("{:?}", (&problem.limits, globs, &problem.submission.languages)));
        problem.groups.iter().fold(&mut rules, |rules, it| {
            rules.add(format!("{:?}", (&it.tests, &it.parts, it.points, it.policy, &it.needs, it.visible)))
        });
        problem
            .tests
            .iter()
            .filter_map(|test| test.options.points)
            .fold(&mut rules, |rules, points| rules.add(points.to_le_bytes()));
        problem.grader.folders.values().try_for_each(|folder| folder.path.clone().map(drop))?;

        let rulebook = match Rulebook::of(problem, toolchains) {
            Err(error) if error.blame == Blame::Input => return Err::<_, Error>(error),
            other => other,
        };
        let max_score = Score::zero(problem).max;
        if max_score.is_infinite() {
            return Err(Error::input(format!("the score of {} has no maximum, which a gradebook needs", problem.id)));
        }
        let column = Column {
            id: problem.id.clone(),
            weight: problem.submission.weight,
            max_score,
            tests_sha256: tests.hex(),
            rules_sha256: rules.hex(),
        };
        Ok(Self { problem, rulebook, test_hashes, check_hash, column })
    }
}
