//! Which tests can still change a score, as verdicts come in, in test order.

use crate::problem::{Group, Passing, Problem, Scoring};

pub struct Prospects<'a> {
    groups: &'a [Group],
    /// Whether one of each group's own tests has.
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

    pub fn note_failure(&mut self, test: usize) {
        self.groups_of(test).for_each(|group| self.has_failed[group] = true);
    }

    /// Whether a member, other than the part `except`, is sure to fail.
    fn has_failed_member(&self, group: usize, except: Option<usize>) -> bool {
        self.has_failed[group]
            || self.groups[group].parts.iter().any(|&part| Some(part) != except && self.is_doomed(part))
    }

    fn is_doomed(&self, group: usize) -> bool {
        self.groups[group].policy.passing == Passing::All && self.has_failed_member(group, None)
    }

    /// Whether nothing more of `group`, or of its part `via`, matters.
    fn is_lost(&self, index: usize, via: Option<usize>) -> bool {
        let Group { policy, needs, parent, .. } = &self.groups[index];
        let earns_nothing = match policy.scoring {
            Scoring::All => true,
            Scoring::Min => self.has_failed[index] || policy.zero_if_failed,
            _ => policy.zero_if_failed,
        };
        let is_settled = earns_nothing && policy.passing == Passing::All && !policy.takes_worst;
        ((policy.stops || is_settled) && self.has_failed_member(index, via))
            || needs.iter().any(|&needed| self.is_doomed(needed))
            || parent.is_some_and(|parent| self.is_lost(parent, Some(index)))
    }

    /// A test in no group, such as a sample, always runs.
    pub fn can_count(&self, test: usize) -> bool {
        self.groups_of(test).next().is_none() || !self.groups_of(test).all(|group| self.is_lost(group, None))
    }
}
