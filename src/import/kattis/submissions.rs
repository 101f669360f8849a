//! The jury's solutions, and what their folders, comments and `submissions.yaml` expect of them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use serde_json::{Value, json};
use toml::Table;

use super::super::draft::{WHOLE, table};
use super::super::root::name_of;
use super::super::yaml::Yaml;
use super::{Package, language};
use crate::diagnostic::{Error, Result};
use crate::problem::has_extension;
use crate::text::{quote, read_text};
use crate::units::MIB;
use crate::verdict::Verdict::{self, Ac, Ce, Mle, Ole, Re, Tle, Wa};

const KEYS: [&str; 9] = [
    "language",
    "entrypoint",
    "authors",
    "model_solution",
    "permitted",
    "required",
    "score",
    "message",
    "use_for_time_limit",
];

/// pansa's verdicts for one of the format's, which has fewer.
fn verdicts(word: &str) -> Option<&'static [Verdict]> {
    Some(match word.trim().to_uppercase().replace('-', "_").as_str() {
        "AC" | "ACCEPTED" | "CORRECT" | "PARTIALLY_ACCEPTED" => &[Ac],
        "WA" | "WRONG_ANSWER" | "NO_OUTPUT" | "PRESENTATION_ERROR" => &[Wa, Ole],
        "TLE" | "TIME_LIMIT_EXCEEDED" | "TIMELIMIT" => &[Tle],
        "RTE" | "RUN_TIME_ERROR" | "RUN_ERROR" => &[Re, Mle, Ole],
        "OUTPUT_LIMIT" => &[Ole],
        "COMPILER_ERROR" => &[Ce],
        _ => return None,
    })
}

fn all_verdicts<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<Vec<Verdict>> {
    let mut all = Vec::new();
    for word in words {
        verdicts(word)?.iter().for_each(|verdict| all.extend((!all.contains(verdict)).then_some(*verdict)));
    }
    Some(all)
}

fn default_rules() -> Value {
    json!({
        "accepted": {"permitted": ["AC"]},
        "rejected": {"required": ["WA", "TLE", "RTE"]},
        "wrong_answer": {"permitted": ["AC", "WA"], "required": ["WA"]},
        "time_limit_exceeded": {"permitted": ["AC", "TLE"], "required": ["TLE"]},
        "run_time_error": {"permitted": ["AC", "RTE"], "required": ["RTE"]},
        "brute_force": {"permitted": ["AC", "TLE", "RTE"], "required": ["TLE", "RTE"]},
    })
}

/// Whether a path, or a folder above it, fits one of the format's globs.
fn matcher(glob: &str) -> impl Fn(&str) -> bool + use<> {
    let built = GlobBuilder::new(glob)
        .literal_separator(true)
        .empty_alternates(true)
        .build()
        .map(|glob| glob.compile_matcher());
    move |path| built.as_ref().is_ok_and(|glob| Path::new(path).ancestors().any(|path| glob.is_match(path)))
}

#[derive(Default)]
struct Expected {
    rules: Vec<Table>,
    /// The sets of tests on which it bounds the time limit from below.
    timed: Vec<Option<HashSet<String>>>,
    language: Option<String>,
    entry: Option<String>,
}

impl Package<'_> {
    pub(super) fn submissions(&mut self) -> Result<()> {
        let mut file = Yaml::read(self.root.find("submissions/submissions.yaml")?.as_deref(), |text| text)?;
        for (folder, defaults) in default_rules().as_object().into_iter().flatten().filter(|_| !self.is_legacy) {
            let mut merged = defaults.as_object().cloned().unwrap_or_default();
            merged.extend(file.section(folder)?.entries);
            file.entries.insert(folder.clone(), merged.into());
        }
        let mut folders = self.root.list_named("submissions")?;
        folders.retain(|folder| folder.is_dir());
        for folder in folders {
            let paths = self.programs_in(&self.root.relative(&folder))?;
            for path in &paths {
                let expected =
                    self.expected(&format!("{}/{}", name_of(&folder).to_lowercase(), name_of(path)), &file)?;
                if let Err(why) = self.submission(path, &paths, expected) {
                    self.draft.skipped.push(format!("{}: {why}", self.root.relative(path)));
                }
            }
        }
        let accepts = |rule: &Table| {
            ["verdict", "every"].iter().any(|key| rule.get(*key) == toml::Value::try_from([Ac]).ok().as_ref())
        };
        let accepted = self
            .draft
            .solutions
            .iter()
            .filter(|(name, rules)| name.to_lowercase().contains("/accepted/") && rules.iter().any(accepts));
        let speed = |name: &&String| {
            ["cpp", "cc", "c", "rs", "java", "go", "py"].iter().position(|it| has_extension(name.as_ref(), it))
        };
        let reference = accepted.map(|(name, _)| name).min_by_key(|name| speed(name).unwrap_or(usize::MAX)).cloned();
        self.draft.set(table! {"reference": reference});
        Ok(())
    }

    /// `name` is its path below `submissions`.
    fn expected(&mut self, name: &str, file: &Yaml) -> Result<Expected> {
        let (mut expected, folder) = (Expected::default(), name.split('/').next().unwrap_or_default());
        // problemtools looks only at the verdict of the whole.
        if let Some(verdicts) = verdicts(folder).filter(|_| self.is_legacy || folder == "partially_accepted") {
            let group = self.draft.groups.iter().any(|group| group["name"].as_str() == Some(WHOLE)).then_some(WHOLE);
            expected
                .rules
                .extend((self.is_legacy || group.is_some()).then(|| table! {"group": group, "verdict": verdicts}));
            expected.timed.extend((folder == "accepted").then_some(None));
        }
        for glob in file.entries.keys().filter(|glob| matcher(glob)(name)) {
            let entry = file.section(glob)?;
            expected.language = entry.text("language")?.or(expected.language);
            expected.entry = entry.text("entrypoint")?.or(expected.entry);
            self.add_rule(&entry, None, &mut expected)?;
            for tests in entry.entries.keys().filter(|key| !KEYS.contains(&key.as_str())) {
                let fits = matcher(tests);
                let names: Vec<&str> =
                    self.draft.cases.iter().map(|case| case.name.as_str()).filter(|name| fits(name)).collect();
                if names.is_empty() {
                    let warning = entry
                        .warning(tests, &format!("{} is neither a known key nor a test, and is ignored", quote(tests)));
                    self.draft.warnings.extend((!self.draft.warnings.contains(&warning)).then_some(warning));
                } else {
                    self.add_rule(&entry.section(tests)?, Some((tests, &names)), &mut expected)?;
                }
            }
        }
        Ok(expected)
    }

    /// `scope` is a glob, and the tests that it matches.
    fn add_rule(&self, entry: &Yaml, scope: Option<(&str, &[&str])>, expected: &mut Expected) -> Result<()> {
        let list = |key: &str, words: Option<Vec<String>>| {
            let read = |words: Vec<String>| all_verdicts(words.iter().map(String::as_str));
            words
                .map(|words| read(words).ok_or_else(|| entry.error(key, "the verdicts are AC, WA, TLE and RTE")))
                .transpose()
        };
        let timing = entry.text("use_for_time_limit")?.unwrap_or_default().to_lowercase();
        let implied =
            |role: &str, words: &[&str]| (timing == role).then(|| words.iter().map(|word| word.to_string()).collect());
        let every = list("permitted", entry.words("permitted")?.or(implied("lower", &["AC", "WA", "RTE"])))?;
        let some = list("required", entry.words("required")?.or(implied("upper", &["TLE"])))?;
        if every.as_ref().is_some_and(|every| !every.contains(&Tle)) && !["false", "no"].contains(&timing.as_str()) {
            expected.timed.push(scope.map(|(_, names)| names.iter().map(|name| name.to_string()).collect()));
        }
        let mut rule = table! {"every": every, "some": some, "message": entry.text("message")?};
        if !rule.is_empty() {
            rule.extend(table! {"tests": scope.map(|(_, names)| self.draft.patterns(names))});
            expected.rules.push(rule);
        }
        if let Some(words) = entry.words("score")? {
            let score: Option<Vec<f64>> = words.iter().map(|word| word.parse().ok()).collect();
            let score = score.filter(|score| matches!(score[..], [_] | [_, _]) && score.is_sorted());
            let score = score
                .ok_or_else(|| entry.error("score", "a score is a number, or the least and the most in a list"))?;
            let groups = self.draft.groups.iter().filter_map(|group| group["name"].as_str());
            let meant: Vec<_> = scope.map_or(vec![None], |(glob, _)| {
                let fits = matcher(glob);
                groups
                    .filter(|name| fits(name) && !name.rsplit_once('/').is_some_and(|(above, _)| fits(above)))
                    .map(Some)
                    .collect()
            });
            expected.rules.extend(meant.into_iter().map(|group| table! {"group": group, "score": &score}));
        }
        Ok(())
    }

    /// The error says why it is skipped.
    fn submission(&mut self, path: &Path, siblings: &[PathBuf], mut expected: Expected) -> Result<()> {
        if has_extension(path, "disabled") {
            return Err(Error::input("it is disabled"));
        }
        let mut name = self.root.relative(path);
        // A neighbour called random.py must not become its module `random`.
        if has_extension(path, "py") && path.is_file() && self.root.inside(path).is_ok() {
            let text = read_text(path, 4 * MIB)?;
            let is_imported = |other: &PathBuf| {
                let module = name_of(&other.with_extension(""));
                let mentions = |line: &str| {
                    line.contains("import") && line.split([' ', ',', '.', '\t']).any(|word| word == module)
                };
                other != path && has_extension(other, "py") && text.lines().any(mentions)
            };
            if siblings.iter().any(is_imported) {
                name = format!("{}-alone/{}", name.trim_end_matches(".py"), name_of(path));
            }
        }
        let mut name = self.program(path, &name)?;
        let text = self.draft.text(&name);
        if let Some((_, rest)) = text.split_once("@EXPECTED_RESULTS@:") {
            let words = rest.lines().next().unwrap_or_default().trim_end_matches(['*', '/', ' ']).split(',');
            let verdicts = all_verdicts(words).ok_or_else(|| Error::input("its @EXPECTED_RESULTS@ are unknown"))?;
            expected.timed.retain(|_| !verdicts.contains(&Tle));
            expected.rules = vec![table! {"verdict": verdicts}];
        }
        if expected.rules.is_empty() && self.is_legacy {
            return Err(Error::input("its folder names no verdict"));
        }
        if let Some(entry) = expected.entry.filter(|_| path.is_dir()) {
            let files = [format!("{name}/{entry}"), format!("{name}/{}.java", entry.replace('.', "/"))];
            name = files.into_iter().find(|file| self.draft.has(file)).unwrap_or(name);
        }
        let is_python = || {
            self.root
                .files(path)
                .is_ok_and(|files| files.iter().any(|file| has_extension(file, "py") || has_extension(file, "py3")))
        };
        let chosen = match expected.language {
            Some(code) => Some(language(&code).map_or(code, String::from)),
            None if text.lines().next().is_some_and(|first| first.starts_with("#!") && first.contains("python2")) => {
                Some("python2".into())
            }
            None => is_python().then(|| "python".into()),
        };
        let chosen =
            chosen.map(|language| if language == "python" && self.has_pypy { "pypy".into() } else { language });
        expected.rules.extend(expected.rules.is_empty().then(Table::new));
        expected.rules[0].extend(table! {"language": chosen});
        let timed = expected.timed.into_iter().map(|tests| (name.clone(), tests));
        self.draft.timing.iter_mut().for_each(|timing| timing.solutions.extend(timed.clone()));
        self.draft.solutions.push((name, expected.rules));
        Ok(())
    }
}
