//! The package's `data` folder: its tests, and a folder with scoring rules for each group.

use std::collections::{BTreeSet, HashMap};

use super::plain_name;
use crate::diagnostic::Result;
use crate::export::{ExportedPackage, PackageFile};
use crate::judge::Score;
use crate::problem::{Group, Passing, Problem, Scoring};
use crate::text::quote;

/// Where each test goes.
pub struct DataPlan {
    /// It is empty if a solution simply passes or fails.
    pub groups: Vec<DataGroup>,
}

/// One folder below `data/secret`.
pub struct DataGroup {
    pub folder: String,
    /// The index of the problem's group whose ranges all of `tests` keep to.
    pub ranges_of: Option<usize>,
    pub tests: Vec<usize>,
    scoring: Scoring,
    points: f64,
}

impl DataPlan {
    pub fn of(problem: &Problem, losses: &mut Vec<String>) -> Self {
        let mut scored = Vec::new();
        for index in (0..problem.groups.len()).filter(|&index| problem.groups[index].parent.is_none()) {
            collect_scored_groups(problem, index, &mut scored);
        }
        scored.retain(|&index| tests_below(problem, index).iter().any(|&test| !problem.tests[test].is_sample()));
        let is_all_or_nothing = matches!(scored[..], [only] if needs_every_secret_test(problem, only));
        if scored.is_empty() {
            losses.push("a solution passes or fails as a whole, and no longer earns points for each test".into());
        }
        if scored.is_empty() || is_all_or_nothing {
            return Self { groups: Vec::new() };
        }

        let worth = Score::zero(problem).groups;
        let mut groups = Vec::new();
        for (position, &index) in scored.iter().enumerate() {
            let group = &problem.groups[index];
            let mut tests = tests_below(problem, index);
            let own_count = tests.len();
            // A group that is lost with any test can stand for its needs by holding their tests too.
            if is_lost_with_any_test(group) {
                tests.extend(group.needs.iter().flat_map(|&needed| tests_below(problem, needed)));
            }
            losses.extend(loss_in(problem, group));
            groups.push(DataGroup {
                folder: format!("{:03}-{}", position + 1, plain_name(&group.name)),
                ranges_of: (!group.narrowings.is_empty() && tests.len() == own_count && group.parts.is_empty())
                    .then_some(index),
                tests: tests.into_iter().collect(),
                scoring: group.policy.scoring,
                points: worth[index].max_score,
            });
        }
        let grouped: BTreeSet<usize> = groups.iter().flat_map(|group| group.tests.iter().copied()).collect();
        let rest: Vec<usize> = secret_tests(problem).filter(|test| !grouped.contains(test)).collect();
        if !rest.is_empty() {
            groups.push(DataGroup {
                folder: "unscored".into(),
                ranges_of: None,
                tests: rest,
                scoring: Scoring::None,
                points: 0.0,
            });
        }
        losses.push(
            "the groups' scores are for Kattis; DOMjudge may only say whether a solution passes every test".into(),
        );
        Self { groups }
    }

    pub fn is_scored(&self) -> bool {
        !self.groups.is_empty()
    }

    pub fn add_to(&self, package: &mut ExportedPackage, problem: &Problem) -> Result<()> {
        let mut writer = TestWriter { package, problem, places: HashMap::new() };
        let samples: Vec<usize> = (0..problem.tests.len()).filter(|&test| problem.tests[test].is_sample()).collect();
        writer.add_tests("sample", &samples)?;
        if !self.is_scored() {
            // A package needs secret tests, even if they are only the samples again.
            let secret: Vec<usize> = secret_tests(problem).collect();
            return writer.add_tests("secret", if secret.is_empty() { &samples } else { &secret });
        }

        for group in &self.groups {
            writer.add_tests(&format!("secret/{}", group.folder), &group.tests)?;
            writer.package.add_text(format!("data/secret/{}/testdata.yaml", group.folder), &group.settings());
        }
        let total: f64 = self.groups.iter().map(|group| group.points).sum();
        let range = format!("on_reject: continue\nrange: 0 {}\n", with_room(total));
        package.add_text("data/testdata.yaml", &format!("{range}grader_flags: ignore_sample\n"));
        package.add_text(
            "data/secret/testdata.yaml",
            &format!("{range}grader_flags: first_error accept_if_any_accepted\n"),
        );
        if !samples.is_empty() {
            let settings = "on_reject: continue\nrange: 0 0\naccept_score: 0\ngrader_flags: first_error\n";
            package.add_text("data/sample/testdata.yaml", settings);
        }
        Ok(())
    }
}

/// The top of a range of scores. A sum of fractions may come out a little above their true total.
fn with_room(points: f64) -> f64 {
    if points.fract() == 0.0 { points } else { (points * 100.0).ceil() / 100.0 }
}

impl DataGroup {
    /// Whether the group counts as accepted once one of its tests is, and not only when all are.
    pub fn passes_with_any_test(&self) -> bool {
        matches!(self.scoring, Scoring::Sum | Scoring::Avg | Scoring::Max)
    }

    fn settings(&self) -> String {
        // With the mean, each test can be worth all the points, so no share has to be rounded.
        let (on_reject, flags) = match self.scoring {
            Scoring::All | Scoring::Min | Scoring::None => ("break", "min"),
            Scoring::Sum | Scoring::Avg => ("continue", "avg accept_if_any_accepted"),
            Scoring::Max => ("continue", "max accept_if_any_accepted"),
        };
        let (points, top) = (self.points, with_room(self.points));
        let mut settings = format!(
            "on_reject: {on_reject}\naccept_score: {points}\nrange: 0 {top}\ngrader_flags: first_error {flags}\n"
        );
        if self.ranges_of.is_some() {
            settings += &format!("input_validator_flags: {}\n", self.folder);
        }
        settings
    }
}

fn secret_tests(problem: &Problem) -> impl Iterator<Item = usize> {
    (0..problem.tests.len()).filter(|&test| !problem.tests[test].is_sample())
}

/// Adds the group with this index, or else its parts if it only adds them up.
fn collect_scored_groups(problem: &Problem, index: usize, scored: &mut Vec<usize>) {
    let group = &problem.groups[index];
    if group.policy.scoring != Scoring::Sum || !group.tests.is_empty() || !group.needs.is_empty() {
        return scored.push(index);
    }
    for &part in &group.parts {
        collect_scored_groups(problem, part, scored);
    }
}

fn tests_below(problem: &Problem, index: usize) -> BTreeSet<usize> {
    let group = &problem.groups[index];
    group.parts.iter().flat_map(|&part| tests_below(problem, part)).chain(group.tests.iter().copied()).collect()
}

/// Whether the group with this index earns its points only if every secret test of the problem passes.
fn needs_every_secret_test(problem: &Problem, index: usize) -> bool {
    let own_tests = tests_below(problem, index);
    problem.groups[index].policy.scoring == Scoring::All && secret_tests(problem).all(|test| own_tests.contains(&test))
}

fn is_lost_with_any_test(group: &Group) -> bool {
    matches!(group.policy.scoring, Scoring::All | Scoring::Min)
}

/// Names the rules of `group` that its folder cannot have.
fn loss_in(problem: &Problem, group: &Group) -> Option<String> {
    let policy = group.policy;
    let is_divisible = !is_lost_with_any_test(group) && policy.scoring != Scoring::None;
    let has_own_points = group.tests.iter().any(|&test| problem.tests[test].options.points.is_some());
    let lost = [
        (policy.passing != Passing::All && !is_divisible, "`passing`"),
        (is_divisible && !group.needs.is_empty(), "`needs`"),
        (is_divisible && !group.parts.is_empty(), "`parts`"),
        (is_divisible && has_own_points, "its tests' own `points`"),
        (is_divisible && policy.stop_at_failure, "`stop_at_failure`"),
        (is_divisible && policy.zero_if_failed, "`zero_if_failed`"),
    ];
    let names: Vec<&str> = lost.iter().filter(|(is_lost, _)| *is_lost).map(|(_, name)| *name).collect();
    (!names.is_empty()).then(|| {
        format!("the group {} is scored without {}, so scores may differ", quote(&group.name), names.join(" and "))
    })
}

struct TestWriter<'a> {
    package: &'a mut ExportedPackage,
    problem: &'a Problem,
    /// By a test's index, where below `data` its files are. A test in further groups is linked from there.
    places: HashMap<usize, String>,
}

impl TestWriter<'_> {
    fn add_tests(&mut self, folder: &str, tests: &[usize]) -> Result<()> {
        let format = self.problem.test_format();
        // The number keeps the tests in their order, and their names apart.
        let digits = self.problem.tests.len().to_string().len();
        for &index in tests {
            let test = &self.problem.tests[index];
            let own_name =
                test.name.strip_prefix("secret/").or(test.name.strip_prefix("sample/")).unwrap_or(&test.name);
            let place = format!("{folder}/{:0digits$}-{}", index + 1, plain_name(own_name));
            let (input, answer) = match self.places.get(&index) {
                Some(first) => {
                    let link = |extension: &str| {
                        PackageFile::Link(format!("{}{first}.{extension}", "../".repeat(folder.split('/').count())))
                    };
                    (link("in"), link("ans"))
                }
                None => (
                    PackageFile::Plain(test.read_input(format)?.text),
                    PackageFile::Plain(test.read_clean_answer(format)?),
                ),
            };
            self.package.files.extend([(format!("data/{place}.in"), input), (format!("data/{place}.ans"), answer)]);
            self.places.entry(index).or_insert(place);
        }
        Ok(())
    }
}
