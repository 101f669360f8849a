//! A problem as the Competitive Companion extension sends it, and as the cph extension stores it.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::draft::{Case, Draft, table};
use super::root::name_of;
use super::unsupported;
use crate::blob::Blob;
use crate::diagnostic::{Error, Result};
use crate::store::{Cache, CacheEntry};
use crate::text::{quote, read_text};
use crate::units::{MIB, Size, Time};

const MOST_TESTS: usize = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sent {
    pub name: String,
    #[serde(default)]
    pub group: String,
    #[serde(default)]
    pub url: String,
    #[serde(default)]
    pub interactive: bool,
    /// In ms and in MB.
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
    pub tests: Vec<Sample>,
    input: Option<Stream>,
    output: Option<Stream>,
    pub batch: Option<Batch>,
    src_path: Option<PathBuf>,
    custom_checker_path: Option<String>,
}

#[derive(Deserialize)]
pub struct Sample {
    input: String,
    output: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    r#type: String,
    file_name: Option<String>,
}

#[derive(Deserialize)]
pub struct Batch {
    pub id: String,
    pub size: usize,
}

impl Sent {
    pub fn parse(json: &str) -> Result<Self, String> {
        let sent: Self =
            serde_json::from_str(json).map_err(|error| format!("this is not a problem in JSON: {error}"))?;
        match sent.tests.len() {
            0..=MOST_TESTS => sent.draft().map(|_| sent),
            _ => Err(format!("it has more than {MOST_TESTS} tests")),
        }
    }

    /// Its number, if it is one of Baekjoon's.
    pub fn boj_number(&self) -> Option<u32> {
        self.url.split_once("acmicpc.net/problem/")?.1.split(['/', '?', '#']).next()?.parse().ok()
    }

    fn draft(&self) -> Result<Draft, String> {
        let stated =
            |limit: Option<f64>, unit: &str| limit.filter(|&limit| limit != 0.0).map(|limit| format!("{limit}{unit}"));
        let (time, memory) = (stated(self.time_limit, "ms"), stated(self.memory_limit, "MiB"));
        time.iter().try_for_each(|time| time.parse::<Time>().map(drop))?;
        memory.iter().try_for_each(|memory| memory.parse::<Size>().map(drop))?;
        let file = |stream: &Option<Stream>| match stream
            .as_ref()
            .filter(|it| it.r#type == "file" && !self.interactive)
            .and_then(|it| it.file_name.clone())
        {
            Some(name) if name_of(name.as_ref()) != name || name.is_empty() || name.contains(['\\', '\0']) => {
                Err(format!("the file name {} would leave the folder", quote(name)))
            }
            name => Ok(name),
        };
        // Naming an interactor that is not there yet keeps the samples from giving wrong verdicts.
        let check = match self.interactive {
            true => table! {"interactor": "interactor.py"},
            false => table! {"mode": if self.boj_number().is_some() { "lines" } else { "tokens" }},
        };
        let mut draft = Draft::default();
        draft.set(table! {
            "title": &self.name,
            "source": (!self.url.is_empty()).then_some(&self.url),
            "limits": table! {"time": time, "memory": memory},
            "check": check,
            "files": table! {"input": file(&self.input)?, "output": file(&self.output)?},
        });
        Ok(draft)
    }

    fn test_files(&self) -> Vec<(String, Blob)> {
        let pair = |(test, number): (&Sample, u32)| {
            [("in", &test.input), ("ans", &test.output)]
                .map(|(extension, text)| (format!("tests/sample/{number}.{extension}"), text.as_bytes().into()))
        };
        self.tests.iter().zip(1..).flat_map(pair).collect()
    }

    /// All of a problem's folder.
    pub fn files(&self) -> Result<Vec<(String, Blob)>> {
        let draft = self.draft().map_err(Error::input)?;
        Ok(draft
            .files()?
            .into_iter()
            .map(|(name, bytes)| (name.to_owned(), Blob::Memory(bytes)))
            .chain(self.test_files())
            .collect())
    }
}

fn read_saved(path: &Path) -> Result<Sent> {
    Sent::parse(&read_text(path, 64 * MIB)?).map_err(|why| Error::input(format!("{}: {why}", path.display())))
}

/// A `.prob` file, with the entry that holds its tests.
pub fn read_cph(path: &Path, cache: &Cache) -> Result<(Draft, CacheEntry)> {
    let sent = read_saved(path)?;
    if sent.interactive || sent.custom_checker_path.as_ref().is_some_and(|checker| !checker.trim().is_empty()) {
        let what = if sent.interactive { "an interactive problem" } else { "cph's custom checker" };
        return Err(Error::input(unsupported(format!("in {}, {what}", path.display()))));
    }
    let (mut draft, entry) = (sent.draft().map_err(Error::input)?, cache.hold(&sent.test_files())?);
    for name in (1..=sent.tests.len()).map(|number| format!("sample/{number}")) {
        let file = |extension| Some(entry.path.join(format!("tests/{name}.{extension}")));
        draft.cases.push(Case { input: file("in"), answer: file("ans"), name, ..Case::default() });
    }
    Ok((draft, entry))
}

/// What cph has stored for a source file. The hash in its name is of a path that may have changed since.
pub fn cph_file(solution: &Path) -> Result<Option<PathBuf>> {
    let start = format!(".{}_", name_of(solution));
    let is_its = |path: &PathBuf| {
        name_of(path)
            .strip_prefix(&start)
            .and_then(|rest| rest.strip_suffix(".prob"))
            .is_some_and(|hash| hash.len() == 32)
    };
    let entries = std::fs::read_dir(solution.with_file_name(".cph")).into_iter().flatten().flatten();
    let mut found: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(is_its).collect();
    found.sort();
    let is_current = |path: &&PathBuf| {
        read_saved(path)
            .is_ok_and(|sent| sent.src_path.and_then(|it| it.canonicalize().ok()) == solution.canonicalize().ok())
    };
    match &found[..] {
        [first, second, ..] => found.iter().find(is_current).cloned().map(Some).ok_or_else(|| {
            Error::input(format!(
                "{} and {} both hold tests for {}",
                first.display(),
                second.display(),
                solution.display()
            ))
            .help("name one with `-p`")
        }),
        _ => Ok(found.pop()),
    }
}
