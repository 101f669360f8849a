//! The package's `submissions` folder, in which each solution lies under the verdict that it gets there.

use std::collections::HashSet;

use super::data::{DataGroup, DataPlan};
use super::plain_name;
use crate::batch::Report;
use crate::compare::WhitespaceMode;
use crate::export::{ExportedPackage, PackageFile};
use crate::problem::Problem;
use crate::program::Source;
use crate::verdict::Verdict;

/// One of the problem's own solutions, and how it fares on the tests.
pub struct JudgedSolution<'a> {
    pub source: Source,
    pub report: &'a Report,
}

pub fn add(package: &mut ExportedPackage, problem: &Problem, solutions: &[JudgedSolution<'_>], plan: &DataPlan) {
    let mut taken = HashSet::new();
    for JudgedSolution { source, report } in solutions {
        let is_plain_source = source.language.manifest.is_none() && source.language.is_source(&source.main);
        let Some(folder) = folder_for(problem, report, plan).filter(|_| is_plain_source) else {
            let why = if is_plain_source {
                format!("no folder is for {}", report.verdict)
            } else {
                "it is no plain source".into()
            };
            package.losses.push(format!("the solution {} is left out, since {why}", report.solution));
            continue;
        };
        let name = plain_name(report.solution.trim_end_matches('/').rsplit('/').next().unwrap_or_default());
        let mut path = format!("submissions/{folder}/{name}");
        if !taken.insert(path.clone()) {
            path = format!("submissions/{folder}/{}-{name}", taken.len());
            taken.insert(path.clone());
        }
        // Java's file must keep the name of its class.
        let needs_folder =
            source.files.len() > 1 || source.language.uses_class_names() || !source.language.is_source(name.as_ref());
        for (file, contents) in &source.files {
            let place =
                if needs_folder { format!("{}/{}", path.replace('.', "-"), file.display()) } else { path.clone() };
            package.files.push((place, PackageFile::Plain(contents.clone())));
        }
    }
}

fn folder_for(problem: &Problem, report: &Report, plan: &DataPlan) -> Option<&'static str> {
    let verdict_of = |&test: &usize| report.tests.get(test).map_or(report.verdict, |result| result.verdict);
    let passes = |group: &DataGroup| {
        let mut verdicts = group.tests.iter().map(verdict_of);
        if group.passes_with_any_test() {
            verdicts.any(|own| own == Verdict::Ac)
        } else {
            verdicts.all(|own| own == Verdict::Ac)
        }
    };
    let mut verdict = report.verdict;
    if plan.is_scored() && verdict.is_failure() {
        if plan.groups.iter().any(passes) {
            return (report.score.points < report.score.max).then_some("partially_accepted");
        }
        verdict = plan.groups.iter().flat_map(|group| &group.tests).map(verdict_of).find(|own| own.is_failure())?;
    }
    match verdict {
        Verdict::Ac => Some("accepted"),
        Verdict::Wa => Some("wrong_answer"),
        Verdict::Pe if package_rejects_pe(problem) => Some("wrong_answer"),
        Verdict::Tle => Some("time_limit_exceeded"),
        Verdict::Re | Verdict::Mle => Some("run_time_error"),
        _ => None,
    }
}

/// The default validator forgives what pansa calls PE, unless it is told to be exact.
fn package_rejects_pe(problem: &Problem) -> bool {
    problem.check.programs().next().is_some() || problem.check.rules.mode == WhitespaceMode::Exact
}
