//! A problem made ready for grading, with hashes of all that a mark depends on.

use super::book::Column;
use crate::blob::Blob;
use crate::diagnostic::{Blame, Context, Error, Result};
use crate::judge::{Rulebook, Score};
use crate::problem::{Check, Problem};
use crate::program::Workshop;
use crate::store::Digest;

pub struct Paper<'a> {
    pub problem: &'a Problem,
    /// A checker that does not build is everybody's JE.
    pub rulebook: Result<Rulebook>,
    pub test_hashes: Vec<String>,
    /// Of the comparison or the checker.
    pub check_hash: String,
    pub column: Column,
}

impl<'a> Paper<'a> {
    pub fn new(problem: &'a Problem, workshop: &Workshop) -> Result<Self> {
        let (mut test_hashes, mut tests) = (Vec::new(), Digest::default());
        for test in &problem.tests {
            let (input, answer) = (Blob::open(&test.input).cannot("read", &test.input)?, test.read_answer()?);
            let hash = Digest::default()
                .add_blob(&input)
                .and_then(|digest| digest.add_blob(&answer))
                .cannot("read", &test.input)?
                .hex();
            tests.add(&test.name).add(&hash);
            test_hashes.push(hash[..32].to_owned());
        }
        let check_hash = match &problem.check {
            Check::Compare(rules) => Digest::default().add(format!("{rules:?}")).hex(),
            Check::Program(program, protocol) => {
                workshop.source_of(program)?.digest()?.add(format!("{protocol:?}")).hex()
            }
        };
        let mut rules = Digest::default();
        let globs: Vec<&str> = problem.submission.files.iter().map(|glob| glob.glob().glob()).collect();
        rules.add(&check_hash).add(format!("{:?}", (&problem.limits, globs, &problem.submission.languages)));
        problem.groups.iter().fold(&mut rules, |rules, it| {
            rules.add(format!("{:?}", (&it.tests, it.points, it.scoring, &it.needs, it.visible)))
        });

        let rulebook = match Rulebook::of(problem, workshop) {
            Err(error) if error.blame == Blame::Input => return Err::<_, Error>(error),
            other => other,
        };
        let max_score = Score::of(problem, &vec![false; problem.tests.len()]).max;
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
