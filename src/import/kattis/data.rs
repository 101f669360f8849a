//! The folder `data`: its tests, and the settings that they inherit.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use toml::Table;

use super::super::draft::{Case, table};
use super::super::root::name_of;
use super::super::unsupported;
use super::super::yaml::Yaml;
use super::{Package, with_constants};
use crate::compare::CompareRules;
use crate::diagnostic::{Error, Result};
use crate::problem::{MAX_TESTS, has_extension};

const KEYS: &str =
    "on_reject grading grader_flags accept_score reject_score range input_validator_flags output_validator_flags
    max_score score_aggregation require_pass args input_validator_args output_validator_args static_validator_args
    input_visualizer_args output_visualizer_args full_feedback hint description";
const REFUSED_KEYS: [&str; 2] = ["static_validation_score", "scoring"];
const DEEPEST: usize = 16;

/// A folder's own file, and then those of the folders above it.
#[derive(Clone)]
pub struct Settings(Vec<Rc<Yaml>>);

impl Settings {
    pub fn own(&self) -> &Yaml {
        &self.0[0]
    }

    /// The nearest file that has `key`.
    pub fn with(&self, key: &str) -> &Yaml {
        self.0.iter().find(|yaml| yaml.get(key).is_some()).unwrap_or(&self.0[0])
    }

    /// The nearest that has either of a key's two names, and that name.
    fn with_either(&self, keys: [&'static str; 2]) -> (&Yaml, &'static str) {
        let found =
            self.0.iter().find_map(|yaml| Some((&**yaml, keys.into_iter().find(|key| yaml.get(key).is_some())?)));
        found.unwrap_or((self.own(), keys[0]))
    }
}

pub struct Folder {
    /// Its path below `data`.
    pub name: String,
    pub settings: Settings,
    pub has_file: bool,
    /// Indexes into the draft's cases.
    pub cases: Vec<usize>,
    /// Those that hold a test.
    pub folders: Vec<Folder>,
}

impl Folder {
    pub fn all_cases(&self) -> Vec<usize> {
        self.cases.iter().copied().chain(self.folders.iter().flat_map(Self::all_cases)).collect()
    }

    pub fn sets(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.settings.own().get(key).is_some())
            || self.folders.iter().any(|folder| folder.sets(keys))
    }
}

/// The arguments that the output validator gets on most tests.
struct Checker {
    usual_args: Vec<String>,
    is_default: bool,
}

impl Package<'_> {
    pub(super) fn data(&mut self, mut check: Table) -> Result<Folder> {
        if self.root.find("generators/generators.yaml")?.is_some()
            && self.root.find("data/secret")?.is_none_or(|secret| {
                self.root.files(&secret).is_ok_and(|files| !files.iter().any(|it| has_extension(it, "in")))
            })
        {
            let advice = "pansa does not read generators.yaml; run `bt generate` of BAPCtools there";
            self.root.require("data").map_err(|error| error.help(advice))?;
            self.draft.warnings.push(format!("{} has no secret tests; {advice}", self.root.dir.display()));
        }
        let data = self.root.require("data")?;
        let warnings = self.draft.warnings.len();
        let (mut settings, _) = self.folder_settings(&data, &Settings(Vec::new()))?;
        if let Some(secret) = self.root.find("data/secret")? {
            settings = self.folder_settings(&secret, &settings)?.0;
        }
        // The walk below meets these files again.
        self.draft.warnings.truncate(warnings);
        let is_default = check.contains_key("mode");
        let checker = Checker { usual_args: self.checker_args(&settings, is_default)?, is_default };
        check.extend(table! {"args": (!checker.usual_args.is_empty()).then_some(&checker.usual_args)});
        self.draft.set(table! {"check": check});
        let tree = self.folder(&data, String::new(), &Settings(Vec::new()), &checker)?;
        if self.draft.cases.is_empty() {
            return Err(Error::input(format!("there are no tests in {}", data.display())));
        }
        Ok(tree)
    }

    fn settings(&mut self, file: Option<&Path>, above: &Settings) -> Result<Settings> {
        file.map(|file| self.root.inside(file)).transpose()?;
        let yaml = Yaml::read(file, |text| with_constants(&self.constants, text))?;
        if let Some(key) = REFUSED_KEYS.into_iter().find(|key| yaml.get(key).is_some()) {
            return Err(yaml.error(key, unsupported(format!("`{key}`"))));
        }
        self.draft.warnings.extend(yaml.unknown_keys(KEYS));
        Ok(Settings([Rc::new(yaml)].into_iter().chain(above.0.iter().cloned()).collect()))
    }

    /// And whether the folder has a file of its own.
    fn folder_settings(&mut self, dir: &Path, above: &Settings) -> Result<(Settings, bool)> {
        let find = |name| self.root.find(&self.root.relative(&dir.join(name)));
        let file = find("test_group.yaml")?.or(find("testdata.yaml")?);
        Ok((self.settings(file.as_deref(), above)?, file.is_some()))
    }

    fn folder(&mut self, dir: &Path, name: String, above: &Settings, checker: &Checker) -> Result<Folder> {
        if above.0.len() > DEEPEST || self.draft.cases.len() > MAX_TESTS {
            return Err(Error::input(format!(
                "{} lies too deep, or after too many tests; is it a link to itself?",
                dir.display()
            )));
        }
        let (settings, has_file) = self.folder_settings(dir, above)?;
        let mut folder = Folder { name, settings, has_file, cases: Vec::new(), folders: Vec::new() };
        let paths = self.root.list(dir)?;
        let by_name: BTreeMap<String, &PathBuf> =
            paths.iter().map(|path| (name_of(path).to_lowercase(), path)).collect();
        let is_input = |path: &Path| has_extension(path, "in") && !path.is_dir();
        let base = |path: &Path| name_of(&if is_input(path) { path.with_extension("") } else { path.to_owned() });
        let mut members: Vec<_> =
            paths.iter().filter(|path| is_input(path) || path.is_dir() && !has_extension(path, "files")).collect();
        members.sort_by_cached_key(|path| if folder.name.is_empty() { base(path).to_lowercase() } else { base(path) });
        for path in members {
            let name = if folder.name.is_empty() {
                base(path).to_lowercase()
            } else {
                format!("{}/{}", folder.name, base(path))
            };
            if folder.name.is_empty() && !(path.is_dir() && ["sample", "secret"].contains(&&*name)) {
                self.draft.skipped.push(format!("data/{}: only `sample` and `secret` are judged", name_of(path)));
            } else if path.is_dir() {
                let inner = self.folder(path, name, &folder.settings, checker)?;
                folder.folders.extend((!inner.cases.is_empty() || !inner.folders.is_empty()).then_some(inner));
            } else {
                let beside = |extension: &str| {
                    let exact = path.with_extension(extension);
                    let alike = || by_name.get(&name_of(&exact).to_lowercase()).map(|&path| path.clone());
                    paths.binary_search(&exact).map_or_else(|_| alike(), |at| Some(paths[at].clone()))
                };
                let case = self.case(path, name, beside, &folder.settings, checker)?;
                folder.cases.push(self.draft.cases.len());
                self.draft.cases.push(case);
            }
        }
        Ok(folder)
    }

    fn case(
        &mut self,
        input: &Path,
        name: String,
        beside: impl Fn(&str) -> Option<PathBuf>,
        above: &Settings,
        checker: &Checker,
    ) -> Result<Case> {
        let answer = beside("ans").map(|path| self.root.test_file(&path)).transpose()?;
        if answer.is_none() && !self.is("interactive") && !self.is("multi-pass") {
            return Err(Error::input(format!("{} has no answer file", input.display())));
        }
        let own =
            beside("yaml").filter(|_| !self.is_legacy).map(|file| self.settings(Some(&file), above)).transpose()?;
        let settings = own.as_ref().unwrap_or(above);
        let (args, checker_args) = (
            settings.with("args").words("args")?.unwrap_or_default(),
            self.checker_args(settings, checker.is_default)?,
        );
        let is_visible =
            settings.with("full_feedback").flag("full_feedback")?.filter(|&full| full && !name.starts_with("sample/"));
        let mut entries = vec![
            table! {"args": (!args.is_empty()).then_some(&args)},
            table! {"checker_args": (checker_args != checker.usual_args).then_some(checker_args)},
            table! {"visible": is_visible},
        ];
        entries.extend(self.validator_args(settings, &args)?);
        entries.retain(|entry| !entry.is_empty());
        let files = beside("files").map(|folder| self.root.files(&folder).map(|_| folder)).transpose()?;
        Ok(Case { name, input: Some(self.root.test_file(input)?), answer, files, settings: entries })
    }

    fn checker_args(&self, settings: &Settings, is_default: bool) -> Result<Vec<String>> {
        let (file, key) = settings.with_either(["output_validator_args", "output_validator_flags"]);
        let mut args = Vec::new();
        for (file, key) in [(&self.yaml, "validator_flags"), (file, key)] {
            args.extend(file.words(key)?.unwrap_or_default());
            is_default.then(|| CompareRules::kattis(&args)).transpose().map_err(|why| file.error(key, why))?;
        }
        Ok(args)
    }

    /// The solution's own arguments come after a validator's.
    fn validator_args(&self, settings: &Settings, solutions: &[String]) -> Result<Vec<Table>> {
        let (file, key) = settings.with_either(["input_validator_args", "input_validator_flags"]);
        let entry = |validator: Option<&String>, own: Option<Vec<String>>| {
            let args = [&own.unwrap_or_default()[..], solutions].concat();
            if args.is_empty() {
                Table::new()
            } else {
                table! {"validator": validator, "validator_args": args}
            }
        };
        if !file.get(key).is_some_and(|value| value.is_object()) {
            return Ok(vec![entry(None, file.words(key)?)]);
        }
        let by_validator = file.section(key)?;
        let of = |(validator, _): &(String, &str)| {
            let name = name_of(validator.as_ref());
            let stem = name.split('.').next().unwrap_or_default();
            let own = match by_validator.text("name").ok().flatten().filter(|_| by_validator.get("flags").is_some()) {
                Some(meant) => by_validator.words("flags")?.filter(|_| meant == name || meant == stem),
                None => by_validator.words(&name)?.or(by_validator.words(stem)?),
            };
            Ok(entry(Some(validator), own))
        };
        self.draft.validators.iter().map(of).collect()
    }
}
