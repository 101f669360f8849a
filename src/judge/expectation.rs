//! Holds a solution's results against what the problem expects of it.

use super::{Score, TestResult};
use crate::problem::{Rule, Solution};
use crate::text::quote;
use crate::units::{rounded, trimmed};
use crate::verdict::Verdict;

fn either(verdicts: &[Verdict]) -> String {
    Vec::from_iter(verdicts.iter().map(Verdict::to_string)).join(" or ")
}

fn on(test: &TestResult) -> String {
    format!("{} on {}{}{}", test.verdict, test.name, if test.message.is_empty() { "" } else { ": " }, test.message)
}

/// A sentence for each rule that is broken.
pub fn shortfalls(solution: &Solution, overall: Verdict, score: &Score, tests: &[TestResult]) -> Vec<String> {
    let got = |verdict: Verdict| {
        tests.iter().find(|test| test.verdict == verdict && verdict.is_failure()).map_or(verdict.to_string(), on)
    };
    let is_foreseen = solution.rules.iter().any(|rule| rule.verdict.contains(&overall));
    let faults = match overall {
        Verdict::Ce | Verdict::Je if is_foreseen => Vec::new(),
        Verdict::Ce | Verdict::Je if solution.expected().is_empty() => vec![format!("got {}", got(overall))],
        Verdict::Ce | Verdict::Je => {
            vec![format!("should get {}, but got {}", either(solution.expected()), got(overall))]
        }
        _ => solution
            .rules
            .iter()
            .filter_map(|rule| of_whole(rule, overall, score, got).or_else(|| of_tests(rule, tests)))
            .collect(),
    };
    faults.into_iter().map(|fault| format!("{} {fault}", solution.program.name)).collect()
}

fn of_whole(rule: &Rule, overall: Verdict, score: &Score, got: impl Fn(Verdict) -> String) -> Option<String> {
    let group = rule.group.and_then(|group| score.groups.get(group));
    let (verdict, points) = group.map_or((overall, score.points), |group| (group.verdict, group.score));
    let place =
        group.filter(|group| group.part_of.is_some()).map_or(String::new(), |group| format!(" in {}", group.name));
    if !rule.verdict.is_empty() && !rule.verdict.contains(&verdict) {
        return Some(format!("should get {}{place}, but got {}", either(&rule.verdict), got(verdict)));
    }
    let (least, most) = rule.score.filter(|&(least, most)| !(rounded(least)..=rounded(most)).contains(&points))?;
    let range =
        if least == most { trimmed(least, 2) } else { format!("{} to {}", trimmed(least, 2), trimmed(most, 2)) };
    Some(format!("should score {range}{place}, but scored {}", trimmed(points, 2)))
}

fn of_tests(rule: &Rule, tests: &[TestResult]) -> Option<String> {
    let is_meant = |test: &&TestResult| {
        test.verdict != Verdict::Skip && rule.tests.as_ref().is_none_or(|tests| tests.matches(&test.name))
    };
    let meant = || tests.iter().filter(is_meant);
    let which = if rule.tests.is_some() { "one of the tests named for it" } else { "some test" };
    if let Some(odd) = meant().find(|test| !rule.every.is_empty() && !rule.every.contains(&test.verdict)) {
        return Some(format!("may get only {}, but got {}", either(&rule.every), on(odd)));
    }
    if !rule.some.is_empty() && !meant().any(|test| rule.some.contains(&test.verdict)) {
        return Some(format!("should get {} on {which}, but does not", either(&rule.some)));
    }
    let message = rule.message.as_ref().filter(|message| !meant().any(|test| test.remarks.contains(*message)))?;
    Some(format!("should make the checker say {} on {which}, but does not", quote(message)))
}
