//! Problems of Library Checker, whose tests are all generated.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::{Spanned, Table, Value};

use super::draft::{Case, Draft, outcomes, table};
use super::root::{Root, name_of};
use super::unsupported;
use crate::diagnostic::{Error, Result};
use crate::problem::{MAX_TESTS, has_extension};
use crate::text::{TomlFile, quote, read_text};
use crate::units::{MIB, Time};
use crate::verdict::Verdict;

pub const SPEC: &str = "info.toml";

const KEYS: [&str; 8] = ["title", "timelimit", "forum", "checker", "verifier", "tests", "solutions", "params"];
const SOLUTION_KEYS: [&str; 6] = ["name", "expect", "allow_wa", "allow_tle", "allow_re", "function"];
const REFERENCE: &str = "sol/correct.cpp";

#[derive(Deserialize)]
struct Info {
    title: Option<String>,
    timelimit: Time,
    checker: Option<String>,
    verifier: Option<String>,
    tests: Vec<Family>,
    #[serde(default)]
    solutions: Vec<Solution>,
    #[serde(default)]
    params: BTreeMap<String, Spanned<Value>>,
}

#[derive(Deserialize)]
struct Family {
    name: Spanned<String>,
    number: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Solution {
    name: String,
    expect: Option<Verdict>,
    allow_wa: bool,
    allow_tle: bool,
    allow_re: bool,
    function: bool,
}

pub fn read(root: &Root) -> Result<Draft> {
    let file = TomlFile::read(&root.require(SPEC)?)?;
    let (info, mut draft): (Info, _) = (file.parse()?, Draft::default());
    draft.warnings = unknown_keys(&file)?;
    let is_code = |path: &PathBuf| ["cpp", "hpp", "h", "py"].iter().any(|extension| has_extension(path, extension));
    let mut folders = BTreeSet::new();
    for path in root.files(&root.dir)?.into_iter().filter(is_code) {
        let name = draft.take(root, &path)?;
        folders.extend(has_extension(&path, "cpp").then(|| Path::new(&name).with_file_name("")));
    }
    draft.put("params.h", params(&info, &file)?.into_bytes())?;
    share_common_headers(root, &folders, &mut draft)?;
    root.find("task.md")?.map(|path| draft.copy(root, &path, "statement.md", |bytes| bytes)).transpose()?;
    let program = |name: &str| root.require(name).map(|path| root.relative(&path));
    let has_grader =
        info.solutions.iter().any(|solution| solution.function) || root.find("grader/grader.cpp")?.is_some();
    draft.set(table! {
        "title": &info.title,
        "reference": program(REFERENCE)?,
        "limits": table! {"time": info.timelimit.0.as_secs_f64(), "memory": 1024, "output": 512, "compile": 60, "tools": table! {"time": 120, "memory": 4096}},
        "check": table! {"program": program(info.checker.as_deref().unwrap_or("checker.cpp"))?, "protocol": "plain"},
        "grader": has_grader.then(|| table! {"folders": table! {"cpp": "grader"}, "optional": true}),
    });
    draft.validators.push((program(info.verifier.as_deref().unwrap_or("verifier.cpp"))?, "plain"));
    tests(root, &info, &file, &mut draft)?;
    draft.pass_or_fail(false);
    for solution in &info.solutions {
        let widened = |verdict| if verdict == Verdict::Re { vec![Verdict::Re, Verdict::Mle] } else { vec![verdict] };
        let allowed =
            [(solution.allow_wa, Verdict::Wa), (solution.allow_tle, Verdict::Tle), (solution.allow_re, Verdict::Re)];
        let allowed: Vec<Verdict> = allowed.into_iter().filter(|it| it.0).flat_map(|it| widened(it.1)).collect();
        let rule = outcomes(&allowed, &solution.expect.map(widened).unwrap_or_default());
        match program(&format!("sol/{}", solution.name)) {
            Ok(name) => draft.solutions.push((name, vec![rule])),
            Err(why) => draft.skipped.push(format!("{}: {why}", solution.name)),
        }
    }
    Ok(draft)
}

fn unknown_keys(file: &TomlFile) -> Result<Vec<String>> {
    let table = file.table()?;
    let entries = |key| {
        table
            .get(key)
            .and_then(|list| list.get_ref().as_array())
            .into_iter()
            .flatten()
            .filter_map(|it| it.get_ref().as_table())
    };
    let tables = [(&table, &KEYS[..])].into_iter().chain(entries("tests").map(|it| (it, &["name", "number"][..])));
    let tables = tables.chain(entries("solutions").map(|it| (it, &SOLUTION_KEYS[..])));
    let unknown = tables.flat_map(|(table, known)| table.keys().filter(|key| !known.contains(&key.get_ref().as_ref())));
    Ok(unknown
        .map(|key| {
            file.error(key.span(), format!("the unknown key {} is ignored", quote(key.get_ref().as_ref()))).to_string()
        })
        .collect())
}

fn params(info: &Info, file: &TomlFile) -> Result<String> {
    let definition = |(name, value): (&String, &Spanned<Value>)| match value.get_ref() {
        Value::Integer(number) => Ok(format!("#define {name} (long long){number}\n")),
        Value::Float(number) => Ok(format!("#define {name} {number:?}\n")),
        Value::String(text) => Ok(format!("#define {name} \"{text}\"\n")),
        _ => Err(file.error(value.span(), "a parameter is a number or a text")),
    };
    info.params.iter().map(definition).collect()
}

/// The repository keeps them above its problems. Only headers are taken from there.
fn share_common_headers(root: &Root, folders: &BTreeSet<PathBuf>, draft: &mut Draft) -> Result<()> {
    let is_common = |folder: &PathBuf| !folder.is_symlink() && folder.join("testlib.h").exists();
    let Some(common) = root.real.ancestors().take(3).map(|above| above.join("common")).find(is_common) else {
        draft
            .warnings
            .push("found no folder `common` with testlib.h, in the problem or up to two folders above".into());
        return Ok(());
    };
    let common = Root::open(&common)?;
    for header in common.list(&common.dir)?.into_iter().filter(|path| has_extension(path, "h")) {
        for name in folders.iter().map(|folder| folder.join(name_of(&header)).to_string_lossy().into_owned()) {
            if !draft.has(&name) {
                draft.copy(&common, &header, &name, |bytes| bytes)?;
            }
        }
    }
    Ok(())
}

fn tests(root: &Root, info: &Info, file: &TomlFile, draft: &mut Draft) -> Result<()> {
    let read_hashes = |path: PathBuf| {
        serde_json::from_str(&read_text(&path, 16 * MIB)?)
            .map_err(|error| Error::input(format!("{} is not valid: {error}", path.display())))
    };
    let hashes: BTreeMap<String, String> = root.find("hash.json")?.map(read_hashes).transpose()?.unwrap_or_default();
    let mut recipes: Vec<Table> = Vec::new();
    for Family { name: written, number } in &info.tests {
        let path = Path::new(written.get_ref());
        if *number > MAX_TESTS - draft.cases.len() {
            return Err(file.error(written.span(), format!("a problem may have {MAX_TESTS} tests at most")));
        }
        let stem = name_of(&path.with_extension(""));
        for index in 0..*number {
            let base = format!("{stem}_{index:02}");
            let name = format!("{}/{base}", if stem == "example" { "sample" } else { "secret" });
            let mut input = None;
            if has_extension(path, "in") {
                input = Some(root.test_file(&root.require(&format!("gen/{base}.in"))?)?);
            } else if has_extension(path, "cpp") {
                let program = root.relative(&root.require(&format!("gen/{}", written.get_ref()))?);
                recipes.push(table! {"name": &name, "numbered": false, "program": program, "args": [index]});
            } else {
                return Err(file.error(written.span(), unsupported("a generator of this kind")));
            }
            for (ours, theirs) in [("in", "in"), ("ans", "out")] {
                draft.hashes.extend(
                    hashes.get(&format!("{base}.{theirs}")).map(|hash| (format!("{name}.{ours}"), hash.clone())),
                );
            }
            draft.cases.push(Case { name, input, ..Case::default() });
        }
    }
    draft.set(table! {"generate": recipes});
    Ok(())
}
