//! Kattis/ICPC packages, legacy and 2025-09, and DOMjudge's additions to them.

mod data;
mod scoring;
mod submissions;

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;
use toml::Table;

use super::draft::{Draft, Timing, table};
use super::root::{Root, name_of};
use super::unsupported;
use super::yaml::{Yaml, scalar};
use crate::diagnostic::{Error, Result};
use crate::problem::has_extension;
use crate::text::{quote, read_text};
use crate::units::MIB;

pub const SPEC: &str = "problem.yaml";
pub const DOMJUDGE: &str = "domjudge-problem.ini";

const KEYS: &str = "problem_format_version type name uuid version author credits source source_url license rights_owner
    embargo_until embargo-until limits validation validator_flags grading scoring keywords languages allow_file_writing constants";
const LIMIT_KEYS: &str =
    "time_multiplier time_safety_margin time_multipliers time_limit time_resolution memory output code
    compilation_time compilation_memory validation_time validation_memory validation_output validation_passes";
const TYPES: [&str; 7] = ["pass-fail", "scoring", "interactive", "multi-pass", "default", "custom", "score"];

struct Package<'a> {
    root: &'a Root,
    yaml: Yaml,
    is_legacy: bool,
    /// The words of `type` and of `validation`.
    kinds: Vec<String>,
    /// Each as it is written in a file, and its value.
    constants: BTreeMap<String, String>,
    has_pypy: bool,
    draft: Draft,
}

/// pansa's name for one of the format's languages.
fn language(code: &str) -> Option<&'static str> {
    Some(match code {
        "c" | "cgmp" => "c",
        "cpp" | "cppgmp" => "cpp",
        "python3" | "python3numpy" => "python",
        "java" => "java",
        "rust" => "rust",
        "go" => "go",
        "javascript" => "javascript",
        _ => return None,
    })
}

pub fn read(root: &Root, has_pypy: bool) -> Result<Draft> {
    let yaml = Yaml::read(root.find(SPEC)?.as_deref(), |text| text)?;
    let is_legacy = match yaml.text("problem_format_version")?.as_deref() {
        None | Some("legacy" | "legacy-icpc") => true,
        Some("2025-09" | "2025-09-draft" | "2023-07" | "2023-07-draft" | "draft") => false,
        Some(other) => {
            return Err(yaml.error("problem_format_version", unsupported(format!("the version {}", quote(other)))));
        }
    };
    let mut kinds = Vec::new();
    for key in ["type", "validation"] {
        kinds.extend(yaml.words(key)?.unwrap_or_default());
        if let Some(odd) = kinds.iter().find(|kind| !TYPES.contains(&kind.as_str())) {
            return Err(yaml.error(key, unsupported(format!("`{key}: {odd}`"))));
        }
    }
    let mut package =
        Package { root, constants: constants(&yaml)?, yaml, is_legacy, kinds, has_pypy, draft: Draft::default() };
    package.draft.warnings = package.yaml.unknown_keys(KEYS);
    if let Some(folder) =
        root.find("static_validator")?.filter(|folder| root.list(folder).is_ok_and(|all| !all.is_empty()))
    {
        return Err(Error::input(unsupported(folder.display())));
    }
    package.describe()?;
    package.limits()?;
    package.validators()?;
    let checker = package.checker()?;
    let tree = package.data(checker)?;
    package.scoring(&tree)?;
    package.included()?;
    package.submissions()?;
    Ok(package.draft)
}

fn constants(yaml: &Yaml) -> Result<BTreeMap<String, String>> {
    let mut constants = BTreeMap::new();
    for (name, value) in yaml.section("constants")?.entries {
        let variants =
            value.as_object().cloned().unwrap_or_else(|| [("value".to_owned(), value)].into_iter().collect());
        for (variant, text) in variants.iter().filter_map(|(variant, value)| Some((variant, scalar(value)?))) {
            constants.extend((variant == "value").then(|| (format!("{{{{{name}}}}}"), text.clone())));
            constants.insert(format!("{{{{{name}.{variant}}}}}"), text);
        }
    }
    Ok(constants)
}

fn with_constants(constants: &BTreeMap<String, String>, text: String) -> String {
    let Ok(pattern) = regex_lite::Regex::new(r"\{\{[\w.]+\}\}") else { return text };
    pattern
        .replace_all(&text, |found: &regex_lite::Captures<'_>| {
            constants.get(&found[0]).cloned().unwrap_or(found[0].to_owned())
        })
        .into_owned()
}

impl Package<'_> {
    fn is(&self, kind: &str) -> bool {
        self.kinds.iter().any(|own| own == kind)
    }

    fn program(&mut self, path: &Path, name: &str) -> Result<String> {
        let edit = |bytes: Vec<u8>| match String::from_utf8(bytes) {
            Ok(text) if self.constants.is_empty() => text.into_bytes(),
            Ok(text) => with_constants(&self.constants, text).into_bytes(),
            Err(error) => error.into_bytes(),
        };
        self.draft.copy(self.root, path, name, edit)
    }

    /// The programs in a folder. A header that lies beside them is no program, but is kept for them.
    fn programs_in(&mut self, folder: &str) -> Result<Vec<std::path::PathBuf>> {
        let is_header = |path: &std::path::PathBuf| ["h", "hpp"].iter().any(|extension| has_extension(path, extension));
        let (headers, mut programs): (Vec<_>, Vec<_>) = self.root.list_named(folder)?.into_iter().partition(is_header);
        for header in headers.iter().filter(|header| self.root.inside(header).is_ok()) {
            self.program(header, &self.root.relative(header))?;
        }
        programs.retain(|path| !name_of(path).to_lowercase().starts_with("readme"));
        Ok(programs)
    }

    fn describe(&mut self) -> Result<()> {
        let text = |value: &Value| {
            scalar(value)
                .or_else(|| scalar(value.get("en").or(value.get("url")).or(value.as_object()?.values().next())?))
        };
        let (title, source) = (
            self.yaml.get("name").and_then(text),
            self.yaml.get("source_url").or(self.yaml.get("source")).and_then(text),
        );
        self.draft.set(table! {"title": title, "source": source});
        let codes = self.yaml.words("languages")?.filter(|codes| codes != &["all"]).unwrap_or_default();
        let mut allowed: Vec<&str> = codes.iter().filter_map(|code| language(code)).collect();
        if allowed.is_empty() && !codes.is_empty() {
            return Err(self.yaml.error("languages", unsupported(format!("a problem for {} alone", codes.join(", ")))));
        }
        allowed.extend(allowed.contains(&"python").then_some("pypy"));
        self.draft.set(table! {"grading": table! {"languages": (!allowed.is_empty()).then_some(allowed)}});
        for name in ["statement/problem.en.md", "problem_statement/problem.en.md"] {
            self.root.find(name)?.map(|path| self.program(&path, "statement.md")).transpose()?;
        }
        Ok(())
    }

    fn limits(&mut self) -> Result<()> {
        let limits = self.yaml.section("limits")?;
        self.draft.warnings.extend(limits.unknown_keys(LIMIT_KEYS));
        let stored = self.domjudge_time_limit()?;
        let time = limits.positive("time_limit")?.or(stored);
        let multiplier =
            limits.section("time_multipliers")?.positive("ac_to_time_limit")?.or(limits.positive("time_multiplier")?);
        let resolution = limits.positive("time_resolution")?.unwrap_or(1.0);
        self.draft.timing = time.is_none().then(|| Timing {
            multiplier: multiplier.unwrap_or(if self.is_legacy { 5.0 } else { 2.0 }),
            resolution,
            solutions: Vec::new(),
        });
        let tools = table! {"time": limits.positive("validation_time")?.unwrap_or(60.0), "memory": limits.positive("validation_memory")?};
        self.draft.set(table! {"limits": table! {
            "time": time,
            "memory": limits.positive("memory")?.unwrap_or(2048.0),
            "output": limits.positive("output")?.unwrap_or(8.0),
            "source": limits.positive("code")?.map(|kib| format!("{kib} KiB")),
            "compile": limits.positive("compilation_time")?.unwrap_or(60.0),
            "tools": tools,
        }});
        Ok(())
    }

    fn domjudge_time_limit(&self) -> Result<Option<f64>> {
        let mut stated = None;
        if let Some(path) = self.root.find(DOMJUDGE)? {
            for (key, value) in read_text(&path, MIB)?.lines().filter_map(|line| line.split_once('=')) {
                match (key.trim().to_lowercase().as_str(), value.trim().trim_matches(['"', '\''])) {
                    ("timelimit", value) => stated = Some((path.clone(), value.to_owned())),
                    (key @ ("special_run" | "special_compare"), value)
                        if !value.is_empty() && !self.is("custom") && self.is_legacy =>
                    {
                        return Err(Error::input(unsupported(format!("`{key}` in {}", path.display()))));
                    }
                    _ => {}
                }
            }
        }
        if let Some(path) = self.root.find(".timelimit")? {
            stated = Some((path.clone(), read_text(&path, MIB)?.trim().to_owned()));
        }
        let seconds = |(path, text): (std::path::PathBuf, String)| {
            text.parse::<crate::units::Time>()
                .map(|time| time.0.as_secs_f64())
                .map_err(|why| Error::input(format!("{}: {why}", path.display())))
        };
        stated.map(seconds).transpose()
    }

    fn validators(&mut self) -> Result<()> {
        for path in [self.programs_in("input_validators")?, self.programs_in("input_format_validators")?].concat() {
            let name = self.root.relative(&path);
            let copied = match ["ctd", "viva"].iter().any(|extension| has_extension(&path, extension)) {
                true => Err(Error::input("pansa cannot run such a script")),
                false => self.program(&path, &name),
            };
            match copied {
                Ok(name) => self.draft.validators.push((name, "kattis")),
                Err(why) => self.draft.skipped.push(format!("{name}: {why}")),
            }
        }
        Ok(())
    }

    /// All of `[check]` but the arguments.
    fn checker(&mut self) -> Result<Table> {
        let mut found = self.programs_in("output_validators")?;
        if let Some(folder) = self.root.find("output_validator")? {
            match &self.root.list(&folder)?[..] {
                [] => {}
                [inner] if inner.is_dir() => found = vec![inner.clone()],
                _ => found = vec![folder],
            }
        }
        let is_needed = ["custom", "interactive", "multi-pass", "score"].iter().any(|kind| self.is(kind));
        let path = match &found[..] {
            [] if is_needed => {
                return Err(Error::input(format!(
                    "{} needs an output validator, and has none",
                    self.root.dir.display()
                )));
            }
            [first, ..] if self.is_legacy && !is_needed => {
                let message = format!("{} is there, but `validation` is not `custom`", first.display());
                return Err(self
                    .yaml
                    .error("validation", message)
                    .help("say which is meant: set `validation: custom`, or remove it"));
            }
            [] => return Ok(table! {"mode": "kattis"}),
            [only] => only,
            [_, second, ..] => {
                return Err(Error::input(unsupported(format!("a second output validator, {},", second.display()))));
            }
        };
        let program = self.program(path, &self.root.relative(path))?;
        let passes = self.yaml.section("limits")?.positive("validation_passes")?.unwrap_or(2.0) as u32;
        Ok(table! {
            "program": (!self.is("interactive")).then_some(&program),
            "interactor": self.is("interactive").then_some(&program),
            "protocol": "kattis",
            "passes": self.is("multi-pass").then_some(passes),
        })
    }

    fn included(&mut self) -> Result<()> {
        let mut folders = Table::new();
        for path in self.root.list_named("include")?.into_iter().filter(|path| path.is_dir()) {
            let code = name_of(&path);
            let Some(language) = language(&code).or((code == "default").then_some("default")) else { continue };
            let name = self.program(&path, &self.root.relative(&path))?;
            folders.extend((language == "python").then(|| ("pypy".to_owned(), name.clone().into())));
            folders.insert(language.to_owned(), name.into());
        }
        self.draft.set(table! {"grader": (!folders.is_empty()).then(|| table! {"folders": folders})});
        Ok(())
    }
}
