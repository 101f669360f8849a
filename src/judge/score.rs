//! Points from verdicts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Credit, TestResult};
use crate::problem::{Group, GroupPolicy, Passing, Problem, Scoring};
use crate::text::quote;
use crate::units::{maybe_infinite, rounded, trimmed};
use crate::verdict::Verdict;

/// As Kattis ranks them.
const GRAVEST_FIRST: [Verdict; 7] =
    [Verdict::Je, Verdict::Re, Verdict::Mle, Verdict::Tle, Verdict::Ole, Verdict::Wa, Verdict::Pe];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Score {
    pub points: f64,
    #[serde(deserialize_with = "maybe_infinite")]
    pub max: f64,
    pub groups: Vec<GroupScore>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GroupScore {
    pub name: String,
    pub score: f64,
    #[serde(deserialize_with = "maybe_infinite")]
    #[schemars(with = "Option<f64>")]
    pub max_score: f64,
    pub verdict: Verdict,
    /// The group whose score includes this one's.
    pub part_of: Option<String>,
}

/// How a test or a group has fared.
#[derive(Clone, Copy)]
struct Standing {
    verdict: Verdict,
    points: f64,
    max: f64,
    first_test: usize,
}

struct Tally<'a> {
    problem: &'a Problem,
    groups: &'a [Group],
    language: &'a str,
    results: &'a [Option<&'a TestResult>],
    known: Vec<Option<Standing>>,
    fault: Option<String>,
}

impl Score {
    pub fn zero(problem: &Problem) -> Self {
        Self::of(problem, "", &vec![None; problem.tests.len()]).0
    }

    /// `results` has one entry for each of the problem's tests. With it comes the fault, if the
    /// checker's scores do not fit the problem.
    pub fn of(problem: &Problem, language: &str, results: &[Option<&TestResult>]) -> (Self, Option<String>) {
        let implied = problem.groups.is_empty().then(|| {
            let only_samples = problem.tests.iter().all(|test| test.is_sample());
            let tests: Vec<usize> =
                (0..results.len()).filter(|&test| only_samples || !problem.tests[test].is_sample()).collect();
            let own = || tests.iter().map(|&test| problem.tests[test].options.points);
            let points =
                (tests.is_empty() || own().any(|it| it.is_none())).then(|| own().flatten().sum::<f64>().max(100.0));
            [Group {
                tests,
                points,
                policy: GroupPolicy { scoring: Scoring::Sum, ..GroupPolicy::default() },
                ..Group::default()
            }]
        });
        let groups = implied.as_ref().map_or(&problem.groups[..], |implied| implied);
        let mut tally = Tally { problem, groups, language, results, known: vec![None; groups.len()], fault: None };
        let standings: Vec<Standing> = (0..groups.len()).map(|group| tally.group(group)).collect();
        let outermost = || groups.iter().zip(&standings).filter(|(group, _)| group.parent.is_none()).map(|it| it.1);
        let shown = |(group, standing): (&Group, &Standing)| GroupScore {
            name: group.name.clone(),
            score: rounded(standing.points),
            max_score: rounded(standing.max),
            verdict: standing.verdict,
            part_of: group.parent.map(|parent| groups[parent].name.clone()),
        };
        let score = Self {
            points: rounded(outermost().map(|it| it.points).sum()),
            max: rounded(outermost().map(|it| it.max).sum()),
            groups: problem.groups.iter().zip(&standings).map(shown).collect(),
        };
        (score, tally.fault)
    }
}

fn exceeds(points: f64, most: f64) -> bool {
    points > most + 1e-6 * most.abs().max(1.0)
}

fn combined(scoring: Scoring, values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len().max(1) as f64;
    match scoring {
        Scoring::All | Scoring::Sum => values.sum(),
        Scoring::Avg => values.sum::<f64>() / count,
        Scoring::Min => values.reduce(f64::min).unwrap_or(0.0),
        Scoring::Max => values.reduce(f64::max).unwrap_or(0.0),
        Scoring::None => 0.0,
    }
}

fn verdict_of(policy: GroupPolicy, members: &[Standing]) -> Verdict {
    let verdicts = || members.iter().map(|member| member.verdict);
    let has = |wanted| verdicts().any(|verdict| verdict == wanted);
    let failure = match policy.takes_worst {
        true => GRAVEST_FIRST.into_iter().find(|&grave| has(grave)),
        false => verdicts().find(|verdict| verdict.is_failure()),
    };
    match policy.passing {
        Passing::Always if verdicts().any(|verdict| verdict != Verdict::Skip) => Verdict::Ac,
        Passing::Any if has(Verdict::Ac) => Verdict::Ac,
        _ => failure.unwrap_or(if has(Verdict::Skip) || members.is_empty() { Verdict::Skip } else { Verdict::Ac }),
    }
}

impl Tally<'_> {
    fn group(&mut self, index: usize) -> Standing {
        if let Some(known) = self.known[index] {
            return known;
        }
        let group = &self.groups[index];
        let (policy, mut members) = (group.policy, Vec::from_iter(group.parts.iter().map(|&part| self.group(part))));
        let own = || group.tests.iter().map(|&test| self.problem.tests[test].options.points);
        let mut share = group.points.unwrap_or(0.0);
        if policy.scoring == Scoring::Sum && share.is_finite() {
            let taken: f64 = own().flatten().chain(members.iter().map(|part| part.max)).sum();
            share = (share - taken).max(0.0) / own().filter(Option::is_none).count().max(1) as f64;
        }
        members.extend(group.tests.iter().map(|&test| self.test(group, test, share)));
        members.sort_by_key(|member| member.first_test);
        let max = group.points.unwrap_or_else(|| combined(policy.scoring, members.iter().map(|member| member.max)));
        if let Some(failed) = members.iter().position(|member| member.verdict.is_failure()).filter(|_| policy.stops) {
            members.truncate(failed + 1);
        }
        let unmet =
            group.needs.iter().map(|&needed| self.group(needed).verdict).find(|&verdict| verdict != Verdict::Ac);
        let verdict = unmet.unwrap_or_else(|| verdict_of(policy, &members));
        let points = match policy.scoring {
            _ if unmet.is_some() || (policy.zero_if_failed && verdict != Verdict::Ac) => 0.0,
            Scoring::All if verdict == Verdict::Ac && max.is_finite() => max,
            Scoring::All => 0.0,
            scoring => combined(scoring, members.iter().map(|member| member.points)),
        };
        if exceeds(points, max) {
            self.fault.get_or_insert(format!(
                "the group {} earns {}, more than its {max} points",
                quote(&group.name),
                trimmed(points, 6)
            ));
        }
        let first_test = members.first().map_or(0, |first| first.first_test);
        *self.known[index].insert(Standing { verdict, points, max, first_test })
    }

    /// `share` is what a test without points of its own is worth.
    fn test(&mut self, group: &Group, index: usize, share: f64) -> Standing {
        let (test, scoring) = (&self.problem.tests[index], group.policy.scoring);
        let max = test.options.points.unwrap_or(share);
        let verdict = self.results[index].map_or(Verdict::Skip, |result| self.within(group, result));
        let credit = self.results[index].and_then(|result| result.credit).filter(|_| verdict == Verdict::Ac);
        let points = match credit {
            _ if verdict != Verdict::Ac || scoring == Scoring::None => 0.0,
            Some(Credit::Points(points)) => points,
            Some(Credit::Fraction(share)) => share * max,
            None => max,
        };
        let fault = match () {
            () if !points.is_finite() => Some("no score, though the test has no fixed one".to_owned()),
            () if exceeds(points, max) => {
                Some(format!("{points} points, more than the {} that it is worth", trimmed(max, 6)))
            }
            () if scoring == Scoring::All && credit.is_some() && exceeds(max, points) => {
                Some(format!("a partial score, but the group {} is all or nothing", quote(&group.name)))
            }
            () => None,
        };
        self.fault = self.fault.take().or(fault.map(|fault| format!("on {}, the checker gave {fault}", test.name)));
        Standing { verdict, points: if points.is_finite() { points } else { 0.0 }, max, first_test: index }
    }

    /// A test that is in another group too may have run under wider limits than this one's.
    fn within(&self, group: &Group, result: &TestResult) -> Verdict {
        let limits = self.problem.limits.in_group(group.limits.as_ref(), self.language);
        match result.measured.filter(|_| result.verdict == Verdict::Ac) {
            Some(measured) if measured.memory > limits.memory => Verdict::Mle,
            Some(measured) if measured.cpu > limits.time => Verdict::Tle,
            _ => result.verdict,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::{Test, spec};

    /// Tests are named from 0. An outcome is `+`, `W`, `T`, `R`, a fraction, or points after `=`.
    fn scored(spec: &str, outcomes: &str) -> (Score, Option<String>) {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("problem.toml");
        std::fs::write(&path, spec).unwrap();
        let tests = (0..outcomes.split(' ').count()).map(|name| Test::new(name.to_string(), "".into(), None)).collect();
        let location = spec::SpecLocation { spec: Some(&path), tests: Some(tests), is_confined: false };
        let result = |outcome: &str| {
            let verdicts = [("W", Verdict::Wa), ("T", Verdict::Tle), ("R", Verdict::Re)];
            let verdict = verdicts.into_iter().find(|it| it.0 == outcome).map_or(Verdict::Ac, |it| it.1);
            let points = outcome.strip_prefix('=').map(|points| Credit::Points(points.parse().unwrap()));
            TestResult {
                credit: points.or(outcome.parse().ok().map(Credit::Fraction)),
                ..TestResult::not_run("", verdict, String::new())
            }
        };
        let results: Vec<TestResult> = outcomes.split(' ').map(result).collect();
        Score::of(&spec::load(dir.path(), location, &[]).unwrap(), "", &Vec::from_iter(results.iter().map(Some)))
    }

    #[test]
    fn a_group_earns_nothing_until_those_it_needs_pass() {
        let spec = "groups = [{name='a', tests=['0'], points=30}, {name='b', tests=['1','2'], points=70, scoring='sum', needs=['a']}]";
        assert_eq!(["+ + +", "+ + W", "W + +"].map(|outcomes| scored(spec, outcomes).0.points), [100.0, 65.0, 0.0]);
    }

    #[test]
    fn the_total_is_rounded_once() {
        let thirds =
            ["a", "b", "c"].map(|name| format!("[[groups]]\nname='{name}'\ntests=['*']\npoints=10\nscoring='sum'\n"));
        assert_eq!(scored(&thirds.concat(), "+ W W").0.points, 10.0);
        assert_eq!(scored("groups = [{name='a', tests=['*'], points=2.01, scoring='sum'}]", "+ W").0.points, 1.01);
    }

    #[test]
    fn each_policy_combines_its_members_in_its_own_way() {
        for (policy, outcomes, points, verdict) in [
            ("scoring='sum'", "+ 0.5 =2 W", 17.0, Verdict::Wa),
            ("scoring='min'", "+ 0.5 =30", 20.0, Verdict::Ac),
            ("scoring='max'", "0.25 W 0.5", 20.0, Verdict::Wa),
            ("scoring='avg'", "+ W", 20.0, Verdict::Wa),
            ("scoring='sum', stop_at_failure=true", "+ T + R", 10.0, Verdict::Tle),
            ("scoring='sum', worst_verdict=true", "W T R +", 10.0, Verdict::Re),
            ("scoring='sum', zero_if_failed=true", "+ W", 0.0, Verdict::Wa),
            ("scoring='sum', zero_if_failed=true, passing='any'", "+ W", 20.0, Verdict::Ac),
            ("scoring='sum', passing='always'", "W W", 0.0, Verdict::Ac),
        ] {
            let (score, fault) =
                scored(&format!("groups = [{{name='g', tests=['*'], points=40, {policy}}}]"), outcomes);
            assert_eq!((score.points, score.groups[0].verdict, fault), (points, verdict, None), "{policy}");
        }
    }

    #[test]
    fn the_other_tests_share_what_one_with_its_own_points_leaves() {
        let spec = "tests = [{names=['0'], points=80}]";
        assert_eq!(["+ + +", "W + W"].map(|outcomes| scored(spec, outcomes).0.points), [100.0, 10.0]);
    }

    #[test]
    fn only_the_outermost_groups_add_up() {
        let spec = "groups = [{name='top', parts=['a','b'], scoring='min'}, {name='a', tests=['0','1'], points=8, scoring='sum'}, {name='b', tests=['0'], points=6}]";
        let (score, _) = scored(spec, "+ W");
        assert_eq!((score.points, score.max), (4.0, 6.0));
    }

    #[test]
    fn a_score_that_does_not_fit_is_a_fault_and_never_a_mark() {
        for (group, outcomes, fault) in [
            ("points=10, scoring='sum'", "=6 +", "more than the 5"),
            ("points=10", "0.5 +", "all or nothing"),
            ("points=inf, scoring='sum'", "=3 +", "no score"),
        ] {
            let found = scored(&format!("groups = [{{name='g', tests=['*'], {group}}}]"), outcomes).1;
            assert!(found.as_ref().is_some_and(|found| found.contains(fault)), "{found:?}");
        }
    }
}
