//! Where results go: text or JSON on stdout, report files, and errors on stderr.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::str::FromStr;

use anstream::ColorChoice;
use clap::ValueEnum;
use serde::Serialize;

use super::{Exit, Options};
use crate::diagnostic::{Context, Error, Result};
use crate::exec::Host;
use crate::report::{self, Page, Progress, json, junit};
use crate::store::{Staged, write_atomically};
use crate::text::did_you_mean;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Json,
    Junit,
}

#[derive(Clone)]
pub struct ReportFile {
    format: Format,
    path: PathBuf,
}

impl FromStr for ReportFile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, path) =
            text.split_once('=').filter(|(_, path)| !path.is_empty()).ok_or("write it like json=result.json")?;
        let known: Vec<_> = Format::value_variants().iter().filter_map(ValueEnum::to_possible_value).collect();
        let format = Format::from_str(name, true)
            .map_err(|_| format!("unknown format; {}", did_you_mean(name, known.iter().map(|it| it.get_name()))))?;
        Ok(Self { format, path: path.into() })
    }
}

impl ReportFile {
    /// Such as /dev/stdout, which a rename would replace.
    fn is_special(&self) -> bool {
        self.path.symlink_metadata().is_ok_and(|file| !file.is_file())
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        if self.is_special() {
            fs::write(&self.path, bytes).cannot("write", &self.path)
        } else {
            write_atomically(&self.path, &bytes.into())
        }
    }
}

pub struct Output {
    json: bool,
    files: Vec<ReportFile>,
    pub progress: Progress,
}

impl Output {
    pub fn new(options: &Options) -> Self {
        match options.color {
            clap::ColorChoice::Always => ColorChoice::Always.write_global(),
            clap::ColorChoice::Never => ColorChoice::Never.write_global(),
            clap::ColorChoice::Auto => {}
        }
        Self { json: options.json, files: options.report.clone(), progress: Progress::new() }
    }

    /// Finds out now, rather than after the work, whether each report can be written.
    pub fn prepare(&self, has_tests: bool) -> Result<()> {
        for file in &self.files {
            if file.format != Format::Json && !has_tests {
                return Err(Error::input("this command writes only `--report json=FILE`"));
            }
            if file.path.is_dir() {
                return Err(Error::input(format!("cannot write {}: it is a folder", file.path.display())));
            }
            if !file.is_special() {
                Staged::new(&file.path, &Default::default())?;
            }
        }
        Ok(())
    }

    /// Prints the page and empties it, unless stdout is for JSON.
    pub fn show(&self, page: &mut Page) {
        let text = page.take();
        if !self.json {
            self.progress.print(&text);
        }
    }

    pub fn tell(&self, describe: impl FnOnce(&mut Page)) {
        let mut page = Page::new();
        describe(&mut page);
        self.progress.clear();
        let _ = anstream::stderr().write_all(page.take().as_bytes());
    }

    pub fn warn_of_weak_isolation(&self, host: &Host) {
        let missing: Vec<&str> = host.missing().into_iter().map(|protection| protection.name()).collect();
        if !missing.is_empty() {
            self.tell(|page| {
                page.warning(&format!("not isolated here: {}; `pansa doctor` gives the remedy", missing.join(", ")))
            });
        }
    }

    /// Delivers a command's result in each form that was asked for.
    pub fn export<D: Serialize>(&self, document: impl Fn() -> D, suites: impl Fn() -> Vec<junit::Suite>) -> Result<()> {
        self.progress.clear();
        for file in &self.files {
            file.write(&match file.format {
                Format::Json => json::text(&document()).into_bytes(),
                Format::Junit => junit::text(&suites()).cannot("write", &file.path)?,
            })?;
        }
        if self.json { print_json(&document()) } else { Ok(()) }
    }

    /// Reports are written even now, so that none from an earlier run passes for this one's.
    pub fn fail(&self, error: &Error) -> Exit {
        self.tell(|page| report::error::show(page, error));
        if self.export(|| json::error(error), || vec![junit::error(error)]).is_err() && self.json {
            let _ = print_json(&json::error(error));
        }
        error.into()
    }
}

fn print_json(document: &impl Serialize) -> Result<()> {
    match io::stdout().write_all(json::text(document).as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.cannot("write", "stdout".as_ref()),
    }
}

pub fn usage_error(error: &clap::Error) -> Exit {
    let _ = error.print();
    if !error.use_stderr() {
        return Exit::Accepted;
    }
    if std::env::args_os().any(|argument| argument == "--json") {
        let text = error.to_string();
        let reason: Vec<&str> =
            text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
        let _ = print_json(&json::error(&Error::input(reason.join(" "))));
    }
    Exit::BadInput
}
