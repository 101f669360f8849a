//! Turns what the Competitive Companion extension sends into problem folders.

mod http;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;

use crate::blob::Blob;
use crate::diagnostic::{Error, Result};
use crate::import::Sent;
use crate::problem::SPEC_FILE;
use crate::store::StagedFile;
use crate::text::{TomlFile, quote};

const LONGEST_NAME: usize = 60;

pub struct CompanionServer {
    pub port: u16,
    requests: Receiver<http::Request>,
    /// How many problems of each contest have come.
    arrived: HashMap<String, usize>,
}

pub struct Received {
    pub folder: PathBuf,
    pub samples: usize,
    /// Files that were there already with other contents, and stay.
    pub kept: Vec<String>,
    pub is_interactive: bool,
    /// Whether nothing more comes with it.
    pub is_last: bool,
}

impl CompanionServer {
    pub fn open(port: Option<u16>) -> Result<Self> {
        let (port, requests) = http::listen(port)?;
        Ok(Self { port, requests, arrived: HashMap::new() })
    }

    /// Waits for one request. The inner error is why that was refused.
    pub fn next(&mut self, dir: &Path, templates: &[(String, Blob)]) -> Result<Result<Received, String>> {
        let request = self.requests.recv().map_err(|_| Error::judge("the listener has stopped"))?;
        let sent = request.body.as_ref().map_err(Clone::clone).and_then(|body| {
            let sent = str::from_utf8(body).map_err(|_| "it is not UTF-8".to_owned()).and_then(Sent::parse);
            sent.and_then(|sent| Ok((folder_name(&sent)?, sent))).map_err(|why| ("400 Bad Request", why))
        });
        let (name, sent) = match sent {
            Ok(accepted) => accepted,
            Err((status, why)) => {
                request.answer(status);
                return Ok(Err(why));
            }
        };
        let written = write(&sent, &dir.join(name), templates);
        request.answer(if written.is_ok() { "200 OK" } else { "500 Internal Server Error" });
        let is_last = sent.batch.as_ref().is_none_or(|batch| {
            let arrived = self.arrived.entry(batch.id.clone()).or_default();
            *arrived += 1;
            *arrived >= batch.size
        });
        let (folder, kept) = written?;
        Ok(Ok(Received { folder, samples: sent.tests.len(), kept, is_interactive: sent.interactive, is_last }))
    }
}

/// Letters and digits, with dashes between. A title like `A/B` is fair, so only a path is refused.
fn slug(text: &str) -> Result<String, String> {
    if text.starts_with(['/', '\\']) || text.split(['/', '\\']).any(|part| part == "..") {
        return Err(format!("the name {} would leave the folder", quote(text)));
    }
    let words: Vec<&str> =
        text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug: String = words.join("-").to_lowercase().chars().take(LONGEST_NAME).collect();
    Ok(if slug.is_empty() { "untitled".into() } else { slug.trim_end_matches('-').into() })
}

fn folder_name(sent: &Sent) -> Result<PathBuf, String> {
    let (name, contest) = (slug(&sent.name)?, slug(&sent.group)?);
    let name = sent.boj_number().map_or(name, |number| format!("boj-{number}"));
    Ok(if sent.batch.as_ref().is_some_and(|batch| batch.size > 1) {
        Path::new(&contest).join(name)
    } else {
        name.into()
    })
}

/// Whether `folder` is free, or holds this very problem.
fn suits(folder: &Path, sent: &Sent) -> bool {
    let Ok(found) = folder.symlink_metadata() else { return true };
    let spec = TomlFile::read(&folder.join(SPEC_FILE)).and_then(|file| file.parse::<toml::Table>()).unwrap_or_default();
    let says = |key: &str, value: &str| spec.get(key).and_then(toml::Value::as_str) == Some(value);
    found.is_dir() && if sent.url.is_empty() { says("title", &sent.name) } else { says("source", &sent.url) }
}

/// Returns the folder, and the files that were kept.
fn write(sent: &Sent, wanted: &Path, templates: &[(String, Blob)]) -> Result<(PathBuf, Vec<String>)> {
    let numbered = (2..).map(|number| PathBuf::from(format!("{}-{number}", wanted.display())));
    let folder = [wanted.to_owned()].into_iter().chain(numbered).find(|folder| suits(folder, sent)).unwrap_or_default();
    let mut kept = Vec::new();
    for (name, contents) in sent.files()?.iter().chain(templates) {
        let path = folder.join(name);
        if !StagedFile::new(&path, contents)?.commit_new()?
            && !Blob::open(&path).and_then(|old| old.same_as(contents)).unwrap_or(false)
        {
            kept.push(name.clone());
        }
    }
    Ok((folder, kept))
}
