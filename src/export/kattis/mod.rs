//! Writes a package in the legacy version of the Kattis format, which is the one that both problemtools and DOMjudge read whole.

mod data;
mod programs;
mod submissions;

use std::collections::BTreeSet;

pub use self::submissions::JudgedSolution;
use super::statement::Statement;
use super::{ExportedPackage, PackageFile, latex};
use crate::blob::Blob;
use crate::diagnostic::{Error, Result};
use crate::problem::{IoFiles, Problem};
use crate::program::Toolchains;
use crate::store::Digest;
use crate::units::{KIB, MIB, Time, format_decimal};

/// Fails if the package would judge some solutions otherwise than the problem does, and names every reason.
pub fn require_exportable(problem: &Problem) -> Result<()> {
    let check = &problem.check;
    let mut obstacles = BTreeSet::new();
    let mut name_if = |holds: bool, what: &'static str| obstacles.extend(holds.then_some(what));
    name_if(check.further_passes > 0, "`passes`");
    name_if(check.interactor.is_some() && check.checker.is_some(), "a checker after an interactor");
    name_if(problem.io_files != IoFiles::default(), "named input or output `[files]`");
    name_if(!problem.grader.folders.is_empty(), "a `[grader]`");
    for test in &problem.tests {
        let criteria = check.criteria(&test.options);
        let ignored = criteria.rules.ignore;
        name_if(criteria.rules.search.is_some(), "the mode `contains` or `regex`");
        name_if(ignored.spaces || ignored.punctuation, "`ignore` for spaces or punctuation");
        name_if(!criteria.never.is_empty(), "`never`");
        name_if(!criteria.exit.is_default(), "`exit`");
        name_if(!test.options.args.is_empty(), "a test's `args`");
        name_if(test.options.files.is_some(), "a test's `.files` folder");
        name_if(
            criteria.rules != check.rules || test.options.checker_args.is_some(),
            "a test's own rules of comparison",
        );
        name_if(test.options.skips_validation && test.case.is_some(), "a case that is not validated");
        name_if(test.options.is_answer_unknown, "a test without an answer");
    }
    if obstacles.is_empty() {
        return Ok(());
    }
    let message = format!("{} has what a Kattis package cannot: {}", problem.id, Vec::from_iter(obstacles).join("; "));
    Err(Error::input(message).help("its verdicts would change, so nothing is written; `--to html` still works"))
}

pub fn package(
    problem: &Problem,
    toolchains: &Toolchains,
    solutions: &[JudgedSolution<'_>],
) -> Result<ExportedPackage> {
    let mut package = ExportedPackage::default();
    let statement = Statement::read(problem)?;
    add_statement(&mut package, &statement);
    let plan = data::DataPlan::of(problem, &mut package.losses);
    plan.add_to(&mut package, problem)?;
    programs::add_input_validators(&mut package, problem, toolchains, &plan)?;
    programs::add_output_validator(&mut package, problem, toolchains)?;
    submissions::add(&mut package, problem, solutions, &plan);

    let metadata = metadata(problem, &statement, &plan, &mut package.losses);
    package.add_text("problem.yaml", &metadata);
    let seconds = format_decimal(problem.limits.of("").time.as_secs_f64(), 3);
    package.add_text(".timelimit", &format!("{seconds}\n"));
    package.add_text("domjudge-problem.ini", &format!("timelimit={seconds}\n"));
    name_other_losses(problem, &mut package.losses);
    Ok(package)
}

fn add_statement(package: &mut ExportedPackage, statement: &Statement) {
    package.add_text("problem_statement/problem.en.tex", &latex::latex(statement));
    for (address, image) in &statement.images {
        let path = format!("problem_statement/{}", latex::image_name(statement, address).unwrap_or_default());
        package.files.push((path, PackageFile::Plain(Blob::from(&image.bytes[..]))));
    }
    package.losses.extend_from_slice(&statement.losses);
}

/// A string of YAML. JSON's strings are that too.
fn yaml_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn metadata(problem: &Problem, statement: &Statement, plan: &data::DataPlan, losses: &mut Vec<String>) -> String {
    let mut lines = vec![format!("name: {}", yaml_string(&statement.title)), format!("uuid: {}", uuid_of(problem))];
    lines.extend(problem.published_at.iter().map(|source| format!("source: {}", yaml_string(source))));
    if plan.is_scored() {
        lines.push("type: scoring\ngrading:\n  show_test_data_groups: true".into());
    }
    let check = &problem.check;
    if check.interactor.is_some() {
        lines.push("validation: custom interactive".into());
    } else if check.checker.is_some() {
        lines.push("validation: custom".into());
    } else {
        lines.push(format!("validator_flags: {}", yaml_string(&check.rules.kattis_flags().join(" "))));
        losses.extend(check.rules.lost_in_kattis_flags());
    }
    let limits = problem.limits.of("");
    lines.push(format!(
        "limits:\n  memory: {}\n  output: {}",
        limits.memory.div_ceil(MIB),
        limits.output.div_ceil(MIB)
    ));
    lines.extend(problem.limits.source.map(|size| format!("  code: {}", size.0.div_ceil(KIB))));
    lines.extend(problem.limits.compile.map(|time| format!("  compilation_time: {}", time.0.as_secs_f64().ceil())));
    lines.join("\n") + "\n"
}

/// A UUID of version 8, which is for those that follow from a name. So every export of a problem has the same one.
fn uuid_of(problem: &Problem) -> String {
    let hex = Digest::default().add(&problem.id).add(problem.title.as_deref().unwrap_or_default()).hex();
    format!("{}-{}-8{}-8{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..30])
}

fn name_other_losses(problem: &Problem, losses: &mut Vec<String>) {
    let time = problem.limits.of("").time;
    losses.push(format!(
        "the time limit of {} is stored for DOMjudge; problemtools works out its own, unless it is given `-t {}`",
        Time(time),
        format_decimal(time.as_secs_f64(), 3)
    ));
    let mut others = Vec::new();
    let mut name_if = |holds: bool, what: &'static str| others.extend(holds.then_some(what));
    name_if(!problem.limits.languages.is_empty(), "the limits for single languages");
    name_if(problem.groups.iter().any(|group| group.limits.is_some()), "the groups' own limits");
    name_if(!problem.builds.is_empty(), "`[build]`");
    name_if(!problem.grading_rules.languages.is_empty(), "the list of allowed languages");
    name_if(!problem.recipes.is_empty() || !problem.generators.is_empty(), "the generators (their tests are there)");
    name_if(!problem.refusals.is_empty(), "`[[refuse]]`");
    let has_labels = problem.tests.iter().any(|test| test.options.title.is_some() || test.options.hint.is_some());
    name_if(has_labels || problem.check.hint.is_some(), "the tests' titles and hints");
    name_if(
        problem.tests.iter().any(|test| test.visible && !test.is_sample()),
        "which tests besides the samples are visible",
    );
    if !others.is_empty() {
        losses.push(format!("the format has no place for {}", others.join("; ")));
    }
}

/// `name` with only the characters that the format allows in a file's name.
fn plain_name(name: &str) -> String {
    let letters =
        name.chars().map(|letter| if letter.is_ascii_alphanumeric() || "_.-".contains(letter) { letter } else { '-' });
    let plain = letters.take(100).collect::<String>().trim_matches(['-', '.', '_']).to_owned();
    if plain.is_empty() { "x".into() } else { plain }
}
