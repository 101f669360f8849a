//! Reads `problem.toml` into a [`Problem`].

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::cases;
use super::groups::{self, GroupSpec};
use super::names::{self, SPEC_FILE};
use super::recipes::GenerateSpec;
use super::submission::{GradingSpec, Submission};
use super::{Check, LimitTable, Named, Overrides, Problem, Protocol};
use crate::compare::{Mode, Rules};
use crate::diagnostic::{Context, Place, Result};
use crate::input::{Description, Script};
use crate::text::{TomlFile, did_you_mean, quote};
use crate::verdict::Verdict;

const FORMAT: &str = "1";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Spec {
    /// Like `limits` and `solutions`, read apart, where serde's messages would not do.
    #[serde(rename = "format")]
    _format: serde::de::IgnoredAny,
    title: Option<String>,
    source: Option<String>,
    reference: Option<Spanned<String>>,
    validator: Option<Spanned<String>>,
    input: Option<Spanned<String>>,
    #[serde(rename = "limits")]
    _limits: serde::de::IgnoredAny,
    check: CheckSpec,
    #[serde(rename = "solutions")]
    _solutions: serde::de::IgnoredAny,
    generate: Vec<GenerateSpec>,
    groups: Vec<GroupSpec>,
    grading: GradingSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [check] table")]
struct CheckSpec {
    mode: Option<Spanned<Mode>>,
    tolerance: Option<Spanned<f64>>,
    program: Option<Spanned<String>>,
    protocol: Option<Spanned<Protocol>>,
    interactor: Option<Spanned<String>>,
}

/// `languages` are the names that `[limits]` may have rows for.
pub fn load(dir: &Path, spec_path: Option<&Path>, languages: &[&str]) -> Result<Problem> {
    let real = dir.canonicalize().cannot("read", dir)?;
    let file = match spec_path {
        Some(path) => TomlFile::read(path)?,
        None => TomlFile { path: dir.join(SPEC_FILE), text: "".into() },
    };
    let reader = Reader { file: &file, dir };
    let table = file.table()?;
    reader.require_known_format(&table)?;
    let spec: Spec = file.parse()?;
    let (limits, check) = (reader.limits(&table, languages)?, reader.check(&spec.check)?);
    let input =
        spec.input.map(|text| Description::parse(reader.script(text.get_ref().clone(), text.span()))).transpose()?;
    let (solutions, recipes) = (reader.solutions(&table)?, reader.recipes(&spec.generate, input.as_ref())?);

    let tests_dir = match names::child(dir, "tests")?.filter(|path| path.is_dir()) {
        Some(tests_dir) if spec_path.is_some() || !super::locate::has_inputs(dir) => tests_dir,
        None if spec_path.is_some() && !super::locate::has_inputs_below(dir) => dir.join("tests"),
        _ => dir.to_owned(),
    };
    let mut tests = cases::discover(&tests_dir)?;
    let planned: Vec<&str> = recipes.iter().map(|recipe| recipe.test.as_str()).collect();
    let groups = groups::resolve(&reader, &spec.groups, &tests, &planned, input.as_ref())?;
    groups
        .iter()
        .filter(|group| group.visible)
        .flat_map(|group| &group.tests)
        .for_each(|&test| tests[test].visible = true);
    Ok(Problem {
        id: real.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        title: spec.title,
        source: spec.source,
        dir: dir.to_owned(),
        tests_dir,
        bundled: None,
        limits,
        check,
        reference: spec.reference.as_ref().map(|name| reader.named(name)),
        validator: spec.validator.as_ref().map(|name| reader.named(name)),
        solutions,
        groups,
        submission: Submission::resolve(&file, &spec.grading, languages)?,
        input,
        recipes,
        tests,
    })
}

pub struct Reader<'a> {
    pub file: &'a TomlFile,
    dir: &'a Path,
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

    pub fn named(&self, written: &Spanned<impl AsRef<str>>) -> Named {
        let name = written.get_ref().as_ref();
        let path = match name.trim() {
            "" => Err("give the path of a program".to_owned()),
            _ => names::resolve(self.dir, name),
        };
        let missing = |help| self.file.error(written.span(), format!("there is no file {}", quote(name))).help(help);
        Named { name: name.to_owned(), path: path.map_err(missing) }
    }

    fn section<'t, 'i>(
        &self,
        table: &'t DeTable<'i>,
        key: &str,
    ) -> Result<Vec<(&'t Spanned<toml::de::DeString<'i>>, &'t Spanned<DeValue<'i>>)>> {
        let Some(value) = table.get(key) else { return Ok(Vec::new()) };
        let section = value
            .get_ref()
            .as_table()
            .ok_or_else(|| self.file.error(value.span(), format!("expected a [{key}] table")))?;
        let mut entries: Vec<_> = section.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        Ok(entries)
    }

    fn limits(&self, table: &DeTable<'_>, languages: &[&str]) -> Result<LimitTable> {
        let (mut all, mut rows) = (Overrides::default(), BTreeMap::new());
        for (key, value) in self.section(table, "limits")? {
            match key.get_ref().as_ref() {
                "time" => all.time = Some(self.file.value(value)?),
                "memory" => all.memory = Some(self.file.value(value)?),
                "output" => all.output = Some(self.file.value(value)?),
                language if languages.contains(&language) => {
                    rows.extend([(language.to_owned(), self.file.value(value)?)])
                }
                other => {
                    let (noun, known) = if value.get_ref().is_table() {
                        ("language", languages)
                    } else {
                        ("key", &Overrides::KEYS[..])
                    };
                    let error = self.file.error(key.span(), format!("unknown {noun} {}", quote(other)));
                    return Err(error.help(did_you_mean(other, known.iter().copied())));
                }
            }
        }
        Ok(LimitTable { flags: Overrides::default(), languages: rows, all })
    }

    fn check(&self, spec: &CheckSpec) -> Result<Check> {
        if let Some(interactor) = &spec.interactor {
            return Err(self.file.error(interactor.span(), "interactive problems (`interactor`) are not supported"));
        }
        let mode = spec.mode.as_ref().map(|mode| *mode.get_ref()).unwrap_or_default();
        match (&spec.program, &spec.tolerance, &spec.protocol) {
            (Some(program), None, protocol) if spec.mode.is_none() => {
                Ok(Check::Program(self.named(program), protocol.as_ref().map(|it| *it.get_ref()).unwrap_or_default()))
            }
            (Some(program), ..) => Err(self
                .file
                .error(program.span(), "a checker `program` replaces `mode` and `tolerance`")
                .help("keep one or the other")),
            (None, _, Some(protocol)) => Err(self.file.error(protocol.span(), "`protocol` needs a checker `program`")),
            (None, Some(tolerance), None) if mode == Mode::Exact => Err(self
                .file
                .error(tolerance.span(), "the mode `exact` allows no tolerance")
                .help("use `lines` or `tokens`")),
            (None, Some(tolerance), None) if !(0.0..=1.0).contains(tolerance.get_ref()) => {
                Err(self.file.error(tolerance.span(), "a tolerance must be between 0 and 1").help("write it like 1e-6"))
            }
            (None, tolerance, None) => {
                Ok(Check::Compare(Rules { mode, tolerance: tolerance.as_ref().map(|it| *it.get_ref()) }))
            }
        }
    }

    fn solutions(&self, table: &DeTable<'_>) -> Result<Vec<(Named, Vec<Verdict>)>> {
        let entry = |(name, value): (&Spanned<toml::de::DeString<'_>>, &Spanned<DeValue<'_>>)| {
            let verdicts: Vec<Verdict> = match value.get_ref() {
                DeValue::Array(list) if !list.is_empty() => self.file.value(value)?,
                DeValue::String(_) => vec![self.file.value(value)?],
                DeValue::Table(_) => {
                    return Err(self
                        .file
                        .error(name.span(), "a path with a dot needs quotes")
                        .help("write `\"a.py\" = \"WA\"`"));
                }
                _ => return Err(self.file.error(value.span(), "expected a verdict such as \"WA\", or a list of them")),
            };
            Ok((self.named(name), verdicts))
        };
        self.section(table, "solutions")?.into_iter().map(entry).collect()
    }

    pub fn script(&self, text: String, span: Range<usize>) -> Script {
        Script { text, place: Place { path: self.file.path.clone(), text: self.file.text.clone(), span } }
    }
}
