//! Reads `problem.toml` into a [`Problem`].

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::de::{DeTable, DeValue};

use super::check::CheckSpec;
use super::groups::GroupSpec;
use super::interface::{FilesSpec, GraderSpec};
use super::names::{self, Patterns, SPEC_FILE};
use super::options::SetupSpec;
use super::recipes::GenerateSpec;
use super::submission::{GradingSpec, SubmissionRules};
use super::{Problem, ProgramRef, Protocol, Test, cases};
use crate::diagnostic::{IoResultExt, Place, Result};
use crate::input::{Description, Script};
use crate::text::Spanned;
use crate::text::{TomlFile, nearest, quote};

const FORMAT: &str = "1";

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or an integer")]
pub enum Word {
    Text(String),
    Integer(i64),
}

/// A program's arguments.
pub type Words = Spanned<Vec<Spanned<Word>>>;
/// Patterns of tests' names.
pub type Globs = Spanned<Vec<Spanned<String>>>;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "problem.toml")]
pub struct Spec {
    // Like `limits` and `solutions`, read apart, where serde's messages would not do.
    #[serde(rename = "format")]
    #[schemars(with = "u8", range(min = 1, max = 1))]
    _format: serde::de::IgnoredAny,
    title: Option<String>,
    source: Option<String>,
    reference: Option<Spanned<String>>,
    validator: Option<Spanned<String>>,
    validators: Vec<ValidatorSpec>,
    input: Option<Spanned<String>>,
    order: Option<Globs>,
    #[serde(rename = "limits")]
    #[schemars(with = "super::limits::LimitsSpec")]
    _limits: serde::de::IgnoredAny,
    check: CheckSpec,
    files: FilesSpec,
    grader: GraderSpec,
    #[serde(rename = "solutions")]
    #[schemars(with = "std::collections::BTreeMap<String, super::solutions::Expectations>")]
    _solutions: serde::de::IgnoredAny,
    generate: Vec<GenerateSpec>,
    tests: Vec<SetupSpec>,
    groups: Vec<GroupSpec>,
    grading: GradingSpec,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[validators]] table")]
struct ValidatorSpec {
    program: Spanned<String>,
    #[serde(default)]
    protocol: Protocol,
}

/// Where a problem is read from.
#[derive(Default)]
pub struct SpecLocation<'a> {
    pub spec: Option<&'a Path>,
    /// Instead of those in its folder.
    pub tests: Option<Vec<Test>>,
    /// It is a stranger's, so its programs may use nothing outside its folder.
    pub is_confined: bool,
}

/// `languages` are the names that `[limits]` may have rows for.
pub fn load(dir: &Path, location: SpecLocation<'_>, languages: &[&str]) -> Result<Problem> {
    let real = dir.canonicalize().cannot("read", dir)?;
    let file = match location.spec {
        Some(path) => TomlFile::read(path)?,
        None => TomlFile { path: dir.join(SPEC_FILE), text: "".into() },
    };
    let within = location.is_confined.then_some(real.as_path());
    let mut reader = Reader { file: &file, dir, within, languages, names: BTreeSet::new() };
    let table = file.table()?;
    reader.require_known_format(&table)?;
    let spec: Spec = file.parse()?;
    let (limits, check) = (reader.limits(&table, true)?, reader.check(&spec.check)?);
    let input =
        spec.input.map(|text| Description::parse(reader.script(text.get_ref().clone(), text.span()))).transpose()?;
    let recipes = reader.recipes(&spec.generate, input.as_ref())?;
    let tests_dir = match names::child(dir, "tests")?.filter(|path| path.is_dir()) {
        Some(tests_dir) if location.spec.is_some() || !cases::has_inputs(dir) => tests_dir,
        // Where online-judge-tools keeps them.
        None if !cases::has_inputs(dir) && cases::has_inputs(&dir.join("test")) => dir.join("test"),
        None if location.spec.is_some() && !cases::has_inputs_below(dir) => dir.join("tests"),
        _ => dir.to_owned(),
    };
    let mut tests = location.tests.map_or_else(|| cases::discover(&tests_dir), Ok)?;
    reader.names.extend(tests.iter().map(|test| &test.name).chain(recipes.iter().map(|recipe| &recipe.test)).cloned());
    spec.order.iter().try_for_each(|order| reader.order(order, &mut tests))?;
    let groups = reader.groups(&spec.groups, &table, &tests, input.as_ref())?;
    groups
        .iter()
        .filter(|group| group.visible)
        .flat_map(|group| &group.tests)
        .for_each(|&test| tests[test].visible = true);
    let listed = spec.validators.iter().map(|it| (reader.named(&it.program), it.protocol));
    let validators: Vec<_> =
        spec.validator.iter().map(|it| (reader.named(it), Protocol::Plain)).chain(listed).collect();
    let settings = reader.settings(&spec.tests, &check, &Vec::from_iter(validators.iter().map(|it| &it.0)))?;
    tests.iter_mut().for_each(|test| settings.iter().for_each(|setting| setting.apply(test)));
    Ok(Problem {
        id: real.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        title: spec.title,
        source: spec.source,
        dir: dir.to_owned(),
        tests_dir,
        limits,
        files: reader.files(&spec.files, &check)?,
        grader: reader.grader(&spec.grader)?,
        check,
        reference: spec.reference.as_ref().map(|name| reader.named(name)),
        validators,
        solutions: reader.solutions(&table, &groups)?,
        groups,
        submission: SubmissionRules::resolve(&file, &spec.grading, languages)?,
        input,
        recipes,
        tests,
        settings,
        ..Problem::default()
    })
}

pub struct Reader<'a> {
    pub file: &'a TomlFile,
    pub languages: &'a [&'a str],
    dir: &'a Path,
    within: Option<&'a Path>,
    /// Of the tests, and of those that generators will write.
    names: BTreeSet<String>,
}

impl Reader<'_> {
    /// Comes first, since a newer format would otherwise show as unknown keys.
    fn require_known_format(&self, table: &DeTable<'_>) -> Result<()> {
        match table.get("format") {
            Some(format) if format.get_ref().as_integer().is_none_or(|number| number.as_str() != FORMAT) => {
                let error = self.file.error(format.span(), "this format is unknown");
                Err(error.help(format!("this pansa reads `format = {FORMAT}`; a later format needs a later pansa")))
            }
            _ => Ok(()),
        }
    }

    pub fn named(&self, written: &toml::Spanned<impl AsRef<str>>) -> ProgramRef {
        let name = written.get_ref().as_ref();
        let path = match name.trim() {
            "" => Err("give the path of a program".to_owned()),
            _ => names::resolve(self.dir, name),
        };
        let missing = |help| self.file.error(written.span(), format!("there is no file {}", quote(name))).help(help);
        let inside = |path: std::path::PathBuf| match self.within {
            Some(root) if !path.canonicalize().is_ok_and(|real| real.starts_with(root)) => {
                Err(self.file.error(written.span(), format!("{} lies outside the package", quote(name))))
            }
            _ => Ok(path),
        };
        let path = path.map_err(missing).and_then(inside);
        ProgramRef { name: name.to_owned(), path, language: None, within: self.within.map(Path::to_owned) }
    }

    pub fn section<'t, 'i>(
        &self,
        table: &'t DeTable<'i>,
        key: &str,
    ) -> Result<Vec<(&'t toml::Spanned<toml::de::DeString<'i>>, &'t toml::Spanned<DeValue<'i>>)>> {
        let Some(value) = table.get(key) else { return Ok(Vec::new()) };
        let section = value
            .get_ref()
            .as_table()
            .ok_or_else(|| self.file.error(value.span(), format!("expected a [{key}] table")))?;
        let mut entries: Vec<_> = section.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        Ok(entries)
    }

    /// Each must match some test.
    pub fn patterns(&self, globs: &Globs) -> Result<Patterns> {
        let (mut all, names) = (Patterns::default(), || self.names.iter().map(String::as_str));
        for glob in globs.get_ref() {
            let (text, span) = (glob.get_ref(), glob.span());
            let one = Patterns::of(text).map_err(|why| self.file.error(span.clone(), why))?;
            if !text
                .strip_prefix('=')
                .map_or_else(|| names().any(|name| one.matches(name)), |name| self.names.contains(name))
            {
                let example = nearest(text, names().take(1000)).or(names().next()).unwrap_or("secret/1");
                let error = self.file.error(span, format!("{} matches no test", quote(text)));
                return Err(error.help(format!("a test's name has no extension, like `{example}`")));
            }
            all.add(one);
        }
        Ok(all)
    }

    pub fn words(&self, words: &Words) -> Result<Vec<String>> {
        words.get_ref().iter().map(|word| self.word(word)).collect()
    }

    pub fn word(&self, value: &Spanned<Word>) -> Result<String> {
        match value.get_ref() {
            Word::Text(word) if word.contains('\0') => {
                Err(self.file.error(value.span(), "an argument cannot hold a NUL"))
            }
            Word::Text(word) => Ok(word.clone()),
            Word::Integer(number) => Ok(number.to_string()),
        }
    }

    pub fn script(&self, text: String, span: Range<usize>) -> Script {
        Script { text, place: Place { path: self.file.path.clone(), text: self.file.text.clone(), span } }
    }
}
