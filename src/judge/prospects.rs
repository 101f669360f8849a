//! Which tests can still change a score, as verdicts come in, in test order.

use crate::problem::{Group, Passing, Problem, Scoring};

pub struct Prospects<'a> {
    groups: &'a [Group],
    /// For each group, its first test at any depth, and the first of its own that has failed.
    starts: Vec<usize>,
    failures: Vec<Option<usize>>,
}

fn start(groups: &[Group], group: usize) -> usize {
    let of_parts = groups[group].parts.iter().map(|&part| start(groups, part));
    of_parts.chain(groups[group].tests.first().copied()).min().unwrap_or(0)
}

impl<'a> Prospects<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let groups = &problem.groups;
        Self {
            groups,
            starts: (0..groups.len()).map(|group| start(groups, group)).collect(),
            failures: vec![None; groups.len()],
        }
    }

    fn groups_of(&self, test: usize) -> impl Iterator<Item = usize> + use<'a> {
        let groups = self.groups;
        (0..groups.len()).filter(move |&group| groups[group].tests.binary_search(&test).is_ok())
    }

    pub fn note_failure(&mut self, test: usize) {
        self.groups_of(test).for_each(|group| _ = self.failures[group].get_or_insert(test));
    }

    /// Whether a member that begins before the test `end` is sure to fail.
    fn fails_before(&self, group: usize, end: usize) -> bool {
        self.failures[group].is_some_and(|test| test < end)
            || self.groups[group].parts.iter().any(|&part| self.starts[part] < end && self.is_doomed(part))
    }

    fn is_doomed(&self, group: usize) -> bool {
        self.groups[group].policy.passing == Passing::All && self.fails_before(group, usize::MAX)
    }

    /// Whether the members of a group that begin at the test `from` or later no longer matter.
    fn is_lost(&self, index: usize, from: usize) -> bool {
        let Group { policy, needs, parent, .. } = &self.groups[index];
        let earns_nothing = policy.zero_if_failed
            || policy.scoring == Scoring::All
            || (policy.scoring == Scoring::Min && self.failures[index].is_some());
        let is_awaited = || !self.is_doomed(index) && self.groups.iter().any(|other| other.needs.contains(&index));
        (earns_nothing && !policy.takes_worst && self.is_doomed(index))
            || (policy.stops && self.fails_before(index, from))
            || needs.iter().any(|&needed| self.is_doomed(needed))
            || parent.is_some_and(|parent| self.is_lost(parent, self.starts[index]) && !is_awaited())
    }

    /// A test in no group, such as a sample, always runs.
    pub fn can_count(&self, test: usize) -> bool {
        self.groups_of(test).next().is_none() || !self.groups_of(test).all(|group| self.is_lost(group, test))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::judge::{Score, TestResult};
    use crate::problem::{Test, spec};
    use crate::verdict::Verdict;

    const TESTS: usize = 6;

    /// The keys of the group with this index, which may contain or need the groups before it.
    fn group(index: usize) -> impl Strategy<Value = String> {
        let earlier = move |key: &'static str| {
            prop::sample::subsequence(Vec::from_iter(0..index), 0..=index.min(2)).prop_map(move |groups| {
                format!("{key} = {:?}", Vec::from_iter(groups.iter().map(|it| format!("g{it}"))))
            })
        };
        let tests = prop::sample::subsequence(Vec::from_iter((0..TESTS).map(|test| test.to_string())), 1..3);
        let scoring = prop::sample::select(["all", "sum", "min", "max", "avg"].to_vec());
        let passing = prop::sample::select(["all", "all", "any", "always"].to_vec());
        (tests, earlier("parts"), earlier("needs"), scoring, passing, any::<[bool; 3]>()).prop_map(move |(tests, parts, needs, scoring, passing, [stops, worst, zero])| {
            format!("[[groups]]\nname = 'g{index}'\ntests = {tests:?}\n{parts}\n{needs}\nscoring = '{scoring}'\npassing = '{passing}'\nstop_at_failure = {stops}\nworst_verdict = {worst}\nzero_if_failed = {zero}\n")
        })
    }

    proptest! {
        #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn skipping_never_changes_the_score(groups in [group(0), group(1), group(2), group(3)], fails in prop::array::uniform6(prop::bool::weighted(0.25))) {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, format!("tests = [{{ names = ['*'], points = 7 }}]\n{}", groups.concat())).unwrap();
            let tests = (0..TESTS).map(|name| Test::new(name.to_string(), "".into(), None)).collect();
            let location = spec::SpecLocation { spec: Some(file.path()), tests: Some(tests), is_confined: false };
            // Some make a group a part of two.
            let Ok(problem) = spec::load(".".as_ref(), location, &[]) else { return Ok(()) };
            let mut prospects = Prospects::new(&problem);
            let whole = fails.map(|fails| if fails { Verdict::Wa } else { Verdict::Ac });
            let skipping = std::array::from_fn(|test| {
                let verdict = if prospects.can_count(test) { whole[test] } else { Verdict::Skip };
                verdict.is_failure().then(|| prospects.note_failure(test));
                verdict
            });
            let points = |verdicts: [Verdict; TESTS]| {
                let results = verdicts.map(|verdict| TestResult::not_run("", verdict, String::new()));
                Score::of(&problem, "", &results.each_ref().map(Some)).0.points
            };
            prop_assert_eq!(points(skipping), points(whole));
        }
    }
}
