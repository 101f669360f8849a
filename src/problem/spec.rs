//! Reads `problem.toml`, and the tests beside it, into a [`Problem`].

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::de::DeTable;

use super::build_rules::{self, BuildSpec};
use super::cases::{self, CaseSpec};
use super::check_config::{self, CheckSpec, Protocol};
use super::encodings::Encodings;
use super::grader::{self, GraderSpec};
use super::groups::{self, Group, GroupSpec};
use super::io_files::{self, FilesSpec};
pub use super::layout::SpecLocation;
use super::layout::{self, FoundTests};
use super::limit_table::{self, LimitsOwner, LimitsSpec};
use super::model::{Problem, ValidatorRef};
use super::paths::SPEC_FILE;
use super::program_ref::ProgramRef;
use super::program_settings;
use super::reader::{Globs, ProgramSetting, SpecReader};
use super::recipes::{self, GenerateSpec};
use super::refusals::{self, RefusalSpec};
use super::searches;
use super::solutions::{self, Expectations, Solution};
use super::submission_rules::{self, GradingSpec};
use super::test::Test;
use super::test_settings::{self, TestSettingSpec};
use crate::diagnostic::{IoResultExt, Result};
use crate::input::Description;
use crate::text::{EncodingSetting, Spanned, TextEncoding, TomlFile};

/// The only value of the key `format` that this pansa reads.
const FORMAT: &str = "1";

// The whole of `problem.toml`, as it is written. The fields of type `IgnoredAny` are read from the parsed
// table instead, because serde's messages about them would not help. They are here for the schema, and so
// that serde knows their keys.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "problem.toml")]
pub struct Spec {
    #[serde(rename = "format")]
    #[schemars(with = "u8", range(min = 1, max = 1))]
    _format: IgnoredAny,
    title: Option<String>,
    source: Option<String>,
    encoding: Option<Spanned<String>>,
    reference: Option<Spanned<String>>,
    validator: Option<Spanned<String>>,
    validators: Vec<ValidatorSpec>,
    /// Programs that print a random input when they are given a seed.
    generators: Vec<Spanned<String>>,
    input: Option<Spanned<String>>,
    order: Option<Globs>,
    #[serde(rename = "limits")]
    #[schemars(with = "LimitsSpec")]
    _limits: IgnoredAny,
    check: CheckSpec,
    files: FilesSpec,
    grader: GraderSpec,
    #[serde(rename = "build")]
    #[schemars(with = "BTreeMap<String, BuildSpec>")]
    _build: IgnoredAny,
    #[serde(rename = "solutions")]
    #[schemars(with = "BTreeMap<String, Expectations>")]
    _solutions: IgnoredAny,
    #[serde(rename = "programs")]
    #[schemars(with = "BTreeMap<String, ProgramSetting>")]
    _programs: IgnoredAny,
    generate: Vec<GenerateSpec>,
    cases: Vec<CaseSpec>,
    tests: Vec<TestSettingSpec>,
    groups: Vec<GroupSpec>,
    refuse: Vec<Spanned<RefusalSpec>>,
    grading: GradingSpec,
}

// One `[[validators]]` entry, as it is written.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[validators]] table")]
struct ValidatorSpec {
    program: Spanned<String>,
    #[serde(default)]
    protocol: Protocol,
}

/// Reads the problem in `dir`. `languages` are the names that the spec may use for languages, as in `[limits]`.
pub fn load(dir: &Path, location: SpecLocation<'_>, languages: &[&str]) -> Result<Problem> {
    let mut spec_warnings = Vec::new();
    let spec_path = location.spec.map(Path::to_owned);
    let file = match location.spec {
        Some(path) => read_spec_file(path, &mut spec_warnings)?,
        None => TomlFile { path: dir.join(SPEC_FILE), text: "".into() },
    };
    let read = read_problem(&file, dir, location, languages);
    let mut problem = read.map_err(|error| file.with_place_of_key::<Spec>(error))?;
    problem.warnings.splice(0..0, spec_warnings);
    problem.spec_path = spec_path;
    Ok(problem)
}

fn read_problem(file: &TomlFile, dir: &Path, location: SpecLocation<'_>, languages: &[&str]) -> Result<Problem> {
    let real_dir = dir.canonicalize().cannot("read", dir)?;
    let table = file.table()?;
    // The format is checked first, because a newer one would otherwise be reported as unknown keys.
    require_known_format(file, &table)?;
    let spec: Spec = file.parse()?;

    let within = if location.is_confined { Some(real_dir.as_path()) } else { None };
    let encodings = Encodings::read(file, spec.encoding.as_ref())?;
    let mut reader = SpecReader {
        file,
        languages,
        dir,
        within,
        source_encoding: encodings.sources,
        test_names: BTreeSet::new(),
        program_settings: BTreeMap::new(),
    };
    reader.program_settings = program_settings::read(&reader, &table)?;
    let limits = limit_table::read(&reader, &table, LimitsOwner::Problem)?;
    let check = check_config::read(&reader, &spec.check)?;
    let input = read_description(&reader, &spec)?;
    let has_validator = spec.validator.is_some() || !spec.validators.is_empty();
    let can_make_inputs = input.is_some() || has_validator || !spec.generators.is_empty();
    if let Some(wanted) = &spec.grading.counterexample
        && *wanted.get_ref()
        && (!can_make_inputs || spec.reference.is_none())
    {
        let error = reader.error(wanted.span(), "a counterexample needs the keys `input` and `reference`");
        return Err(error.help("new inputs are made from the first, or else by a testlib `validator` or `generators`, and the second gives their answers"));
    }
    let recipes = recipes::read(&reader, &spec.generate, input.as_ref())?;

    let read_cases =
        |tests_dir: &Path, others: &[Test]| cases::tests_of(&reader, &spec.cases, tests_dir, others, &recipes);
    let FoundTests { tests_dir, mut tests, warnings } = layout::find_tests(dir, location, read_cases)?;
    cases::put_in_order(&spec.cases, &mut tests);
    // What follows may hold patterns, which are checked against these names.
    reader.test_names.extend(tests.iter().map(|test| test.name.clone()));
    reader.test_names.extend(recipes.iter().map(|recipe| recipe.test.clone()));

    // Groups refer to tests by index, so the tests are put in their final order first.
    if let Some(order) = &spec.order {
        sort_tests(&reader, order, &mut tests)?;
    }
    let groups = groups::read(&reader, &spec.groups, &table, &tests, input.as_ref())?;
    show_tests_of_visible_groups(&groups, &mut tests);

    let validators = read_validators(&reader, &spec);
    let validator_names: Vec<&str> = validators.iter().map(|validator| validator.program.name.as_str()).collect();
    let settings = test_settings::read(&reader, &spec.tests, &check, &validator_names)?;
    for test in &mut tests {
        for setting in &settings {
            setting.apply(test);
        }
    }
    cases::apply_options(&reader, &spec.cases, &check, &mut tests)?;

    let io_files = io_files::read(&reader, &spec.files, &check)?;
    let grader = grader::read(&reader, &spec.grader)?;
    let builds = build_rules::read(&reader, &table)?;
    let solutions = solutions::read(&reader, &table, &groups)?;
    let reference = read_reference(&reader, &spec, &solutions);
    let grading_rules = submission_rules::read(&reader, &spec.grading)?;
    let refusals = refusals::read(&reader, &spec.refuse, input.is_some() || has_validator, &check)?;
    let mut problem = Problem {
        id: real_dir.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        title: spec.title,
        published_at: spec.source,
        dir: dir.to_owned(),
        tests_dir,
        encodings,
        limits,
        check,
        io_files,
        grader,
        builds,
        reference,
        validators,
        generators: spec.generators.iter().map(|name| reader.program(name)).collect(),
        input,
        solutions,
        recipes,
        refusals,
        groups,
        grading_rules,
        tests,
        settings,
        warnings,
        ..Problem::default()
    };
    searches::validate(&reader, &spec.cases, &problem)?;
    problem.warnings.extend(program_settings::unused_entries(&reader, &problem));
    Ok(problem)
}

/// Reads the spec's own text, which is in the encoding that it names unless it is UTF-8.
fn read_spec_file(path: &Path, warnings: &mut Vec<String>) -> Result<TomlFile> {
    #[derive(Deserialize)]
    struct OnlyEncoding {
        encoding: Option<Spanned<String>>,
    }
    let (mut file, mut doubt) = TomlFile::read_in(path, TextEncoding::Unnamed)?;
    if doubt.is_some() {
        let label = file.parse::<OnlyEncoding>()?.encoding;
        (file, doubt) = TomlFile::read_in(path, Encodings::read(&file, label.as_ref())?.sources)?;
    }
    if let Some(doubt) = doubt {
        warnings.push(format!("{} {}", path.display(), doubt.explain(EncodingSetting::SpecKey)));
    }
    Ok(file)
}

fn require_known_format(file: &TomlFile, table: &DeTable<'_>) -> Result<()> {
    let Some(format) = table.get("format") else { return Ok(()) };
    if format.get_ref().as_integer().is_some_and(|number| number.as_str() == FORMAT) {
        return Ok(());
    }
    let error = file.error(format.span(), "this format is unknown");
    Err(error.help(format!("this pansa reads `format = {FORMAT}`; a later format needs a later pansa")))
}

/// Parses the key `input`, which describes what a valid input looks like.
fn read_description(reader: &SpecReader<'_>, spec: &Spec) -> Result<Option<Description>> {
    let Some(text) = &spec.input else { return Ok(None) };
    let script = reader.script(text.get_ref().clone(), text.span());
    Ok(Some(Description::parse(script)?))
}

/// Sorts `tests` by the first pattern in `order` that matches each. Tests that match none come last, and ties
/// keep their order.
fn sort_tests(reader: &SpecReader<'_>, order: &Globs, tests: &mut [Test]) -> Result<()> {
    let patterns = reader.patterns(order)?;
    tests.sort_by_cached_key(|test| patterns.position(&test.name).unwrap_or(usize::MAX));
    Ok(())
}

fn show_tests_of_visible_groups(groups: &[Group], tests: &mut [Test]) {
    for group in groups.iter().filter(|group| group.visible) {
        for &index in &group.tests {
            tests[index].visible = true;
        }
    }
}

/// The reference solution. If `[solutions]` gives that file a language, the reference has it too.
fn read_reference(reader: &SpecReader<'_>, spec: &Spec, solutions: &[Solution]) -> Option<ProgramRef> {
    let mut reference = reader.program(spec.reference.as_ref()?);
    if let Ok(path) = &reference.path
        && let Some(listed) = solutions.iter().find(|solution| solution.program.path.as_ref().ok() == Some(path))
    {
        reference.language.clone_from(&listed.program.language);
    }
    Some(reference)
}

/// The program of the key `validator`, and then those of the `[[validators]]` entries.
fn read_validators(reader: &SpecReader<'_>, spec: &Spec) -> Vec<ValidatorRef> {
    let mut validators = Vec::new();
    if let Some(name) = &spec.validator {
        validators.push(ValidatorRef { program: reader.program(name), protocol: Protocol::Plain });
    }
    for entry in &spec.validators {
        validators.push(ValidatorRef { program: reader.program(&entry.program), protocol: entry.protocol });
    }
    validators
}
