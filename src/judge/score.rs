//! Points from verdicts.

use serde::{Deserialize, Serialize};

use crate::problem::{Group, Problem, Scoring};
use crate::units::rounded;
use crate::verdict::Verdict;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Score {
    pub points: f64,
    pub max: f64,
    pub groups: Vec<GroupScore>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroupScore {
    pub name: String,
    pub score: f64,
    pub max_score: f64,
}

impl Score {
    /// `passed` has one entry for each of the problem's tests.
    pub fn of(problem: &Problem, passed: &[bool]) -> Self {
        if !problem.groups.is_empty() {
            return Self::of_groups(&problem.groups, passed);
        }
        let only_samples = problem.tests.iter().all(|test| test.is_sample());
        let tests = (0..passed.len()).filter(|&test| only_samples || !problem.tests[test].is_sample()).collect();
        Self {
            groups: Vec::new(),
            ..Self::of_groups(&[Group { tests, points: 100.0, scoring: Scoring::Sum, ..Group::default() }], passed)
        }
    }

    fn of_groups(groups: &[Group], passed: &[bool]) -> Self {
        let counts: Vec<usize> =
            groups.iter().map(|group| group.tests.iter().filter(|&&test| passed[test]).count()).collect();
        let is_full = |group: usize| counts[group] == groups[group].tests.len();
        let earned = |index: usize| match groups[index].scoring {
            _ if counts[index] == 0 || !groups[index].needs.iter().all(|&needed| is_full(needed)) => 0.0,
            _ if is_full(index) => groups[index].points,
            Scoring::Sum => groups[index].points * counts[index] as f64 / groups[index].tests.len() as f64,
            Scoring::All | Scoring::Min => 0.0,
        };
        let of_group = |(index, group): (usize, &Group)| GroupScore {
            name: group.name.clone(),
            score: rounded(earned(index)),
            max_score: rounded(group.points),
        };
        Self {
            points: rounded((0..groups.len()).map(earned).sum()),
            max: rounded(groups.iter().map(|group| group.points).sum()),
            groups: groups.iter().enumerate().map(of_group).collect(),
        }
    }
}

/// Which tests can still earn points, as verdicts come in.
pub struct Prospects<'a> {
    groups: &'a [Group],
    has_failed: Vec<bool>,
}

impl<'a> Prospects<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self { groups: &problem.groups, has_failed: vec![false; problem.groups.len()] }
    }

    fn groups_of(&self, test: usize) -> impl Iterator<Item = usize> + use<'a> {
        let groups = self.groups;
        (0..groups.len()).filter(move |&group| groups[group].tests.binary_search(&test).is_ok())
    }

    pub fn note(&mut self, test: usize, verdict: Verdict) {
        self.groups_of(test).for_each(|group| self.has_failed[group] |= verdict != Verdict::Ac);
    }

    /// A test in no group, such as a sample, always runs.
    pub fn can_count(&self, test: usize) -> bool {
        let is_lost = |group: usize| {
            (self.has_failed[group] && self.groups[group].scoring != Scoring::Sum)
                || self.groups[group].needs.iter().any(|&needed| self.has_failed[needed])
        };
        self.groups_of(test).next().is_none() || !self.groups_of(test).all(is_lost)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group(tests: &[usize], points: f64, scoring: Scoring, needs: &[usize]) -> Group {
        Group { tests: tests.into(), points, scoring, needs: needs.into(), ..Group::default() }
    }

    #[test]
    fn a_group_earns_nothing_until_those_it_needs_pass() {
        let groups = [group(&[0], 30.0, Scoring::All, &[]), group(&[1, 2], 70.0, Scoring::Sum, &[0])];
        let points = |passed: [bool; 3]| Score::of_groups(&groups, &passed).points;
        assert_eq!([[true; 3], [true, true, false], [false, true, true]].map(points), [100.0, 65.0, 0.0]);
    }

    #[test]
    fn the_total_is_rounded_once() {
        let thirds = [0, 1, 2].map(|_| group(&[0, 1, 2], 10.0, Scoring::Sum, &[]));
        assert_eq!(Score::of_groups(&thirds, &[true, false, false]).points, 10.0);
        assert_eq!(Score::of_groups(&[group(&[0, 1], 2.01, Scoring::Sum, &[])], &[true, false]).points, 1.01);
    }
}
