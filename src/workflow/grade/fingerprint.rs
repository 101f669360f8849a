//! Hashes of all that a problem's marks depend on, which `merge` compares between shards.
//!
//! They are made from the parts of the results' own keys, without what is particular to one machine,
//! and with what turns results into points.

use serde::Serialize;

use super::book::Column;
use crate::batch::{CheckKey, ProblemKey, TestKey};
use crate::diagnostic::{Error, Result};
use crate::judge::Score;
use crate::problem::{Grader, Group, GroupPolicy, LimitTable, Problem, SubmissionRules};
use crate::program::{build_rules_digest, grader_digest};
use crate::store::Digest;

/// Counts the ways in which `rules_sha256` has been made. Raise it whenever the same problem would get
/// another hash, so that `merge` does not take a new pansa for a changed problem.
pub const FINGERPRINT_VERSION: u32 = 1;

/// Everything about a problem that decides a mark.
#[derive(Serialize)]
struct Fingerprint<'a> {
    check: &'a CheckKey,
    tests: &'a [TestKey],
    /// Each test's own points, if it has any.
    test_points: Vec<Option<f64>>,
    limits: &'a LimitTable,
    groups: Vec<GroupFingerprint<'a>>,
    grader_files: String,
    grader_solution_name: &'a Option<String>,
    grader_is_optional: bool,
    file_patterns: Vec<&'a str>,
    allowed_languages: &'a [String],
    /// It is left out where there is no `[build]`, so that the fingerprints of such problems stay as they were.
    #[serde(skip_serializing_if = "Option::is_none")]
    builds: Option<String>,
}

#[derive(Serialize)]
struct GroupFingerprint<'a> {
    tests: &'a [usize],
    parts: &'a [usize],
    points: Option<f64>,
    policy: GroupPolicy,
    needs: &'a [usize],
    limits: &'a Option<LimitTable>,
}

impl<'a> GroupFingerprint<'a> {
    fn new(group: &'a Group) -> Self {
        // `parent` follows from `parts`. `visible` and `patterns` count through the tests, and `narrowings` only validate.
        let Group {
            tests,
            parts,
            points,
            policy,
            needs,
            limits,
            name: _,
            parent: _,
            visible: _,
            narrowings: _,
            patterns: _,
        } = group;
        Self { tests, parts, points: *points, policy: *policy, needs, limits }
    }
}

/// The problem's column of the gradebook, with its two hashes.
pub fn column(problem: &Problem, key: &ProblemKey) -> Result<Column> {
    let max_score = Score::zero(problem).max;
    if max_score.is_infinite() {
        return Err(Error::input(format!("the score of {} has no maximum, which a gradebook needs", problem.id)));
    }
    let mut tests_hash = Digest::default();
    for (test, test_key) in problem.tests.iter().zip(&key.tests) {
        tests_hash.add(&test.name).add(&test_key.files);
    }

    // Without `..`, so that a new field does not compile until someone decides whether a mark depends on it.
    let Problem {
        limits,
        groups,
        grader,
        builds,
        grading_rules,
        // These count through `key`, and each test's points are taken below.
        check: _,
        io_files: _,
        encodings: _,
        tests: _,
        settings: _,
        // These make or prove the tests, and take no part in grading.
        reference: _,
        validators: _,
        generators: _,
        input: _,
        solutions: _,
        recipes: _,
        refusals: _,
        // These only name, describe or locate the problem.
        id: _,
        title: _,
        published_at: _,
        dir: _,
        spec_path: _,
        tests_dir: _,
        origin: _,
        cache_entries: _,
        coverage: _,
        lacks_checker: _,
        warnings: _,
        skipped: _,
    } = problem;
    let Grader { folders: _, solution, optional } = grader;
    // A counterexample is only feedback.
    let SubmissionRules { files, languages, weight, counterexample: _ } = grading_rules;
    let fingerprint = Fingerprint {
        check: &key.check,
        tests: &key.tests,
        test_points: problem.tests.iter().map(|test| test.options.points).collect(),
        limits,
        groups: groups.iter().map(GroupFingerprint::new).collect(),
        grader_files: grader_digest(grader)?.hex(),
        grader_solution_name: solution,
        grader_is_optional: *optional,
        file_patterns: files.iter().map(|matcher| matcher.glob().glob()).collect(),
        allowed_languages: languages,
        builds: build_rules_digest(builds)?.map(|digest| digest.hex()),
    };
    Ok(Column {
        id: problem.id.clone(),
        weight: *weight,
        max_score,
        tests_sha256: tests_hash.hex(),
        rules_sha256: Digest::of(&fingerprint)?.hex(),
    })
}
