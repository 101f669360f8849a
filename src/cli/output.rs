//! Where results go: text or JSON on stdout, report files, and errors on stderr.

use std::io::{self, BufWriter, Write};

use anstream::ColorChoice;
use serde::Serialize;

use super::config::Color;
use super::report_file::{ReportFile, ReportFormat};
use super::{Exit, Options};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::Host;
use crate::report::{self, Page, Progress, html, json, junit, services};

pub struct Output {
    json: bool,
    files: Vec<ReportFile>,
    pub progress: Progress,
}

impl Output {
    pub fn new(options: &Options) -> Self {
        match options.color() {
            Color::Always => ColorChoice::Always.write_global(),
            Color::Never => ColorChoice::Never.write_global(),
            Color::Auto => {}
        }
        Self { json: options.json, files: options.report.clone(), progress: Progress::new() }
    }

    pub fn prepare(&self, formats: &[ReportFormat]) -> Result<()> {
        self.files.iter().try_for_each(|file| file.prepare(formats))
    }

    /// Prints the page and empties it, unless stdout is for JSON.
    pub fn show(&self, page: &mut Page) {
        let text = page.take();
        if !self.json {
            self.progress.print(&text);
        }
    }

    /// One paragraph of results.
    pub fn say(&self, style: anstyle::Style, text: &str) {
        let mut page = Page::new();
        page.paragraph((report::style::PLAIN, ""), style, text);
        self.progress.clear();
        self.show(&mut page);
    }

    pub fn tell(&self, describe: impl FnOnce(&mut Page)) {
        let mut page = Page::new();
        describe(&mut page);
        self.progress.clear();
        let _ = anstream::stderr().write_all(page.take().as_bytes());
    }

    pub fn warn(&self, warning: &str) {
        let mut page = Page::new();
        page.warning(warning);
        self.progress.suspend(|| drop(anstream::stderr().write_all(page.take().as_bytes())));
    }

    pub fn warn_of_weak_isolation(&self, host: &Host) {
        let missing: Vec<&str> = host.missing().into_iter().map(|protection| protection.name()).collect();
        if !missing.is_empty() {
            self.tell(|page| {
                let remedy =
                    if Host::is_portable() { "this system has limits only" } else { "`pansa doctor` gives the remedy" };
                page.warning(&format!("not isolated here: {}; {remedy}", missing.join(", ")))
            });
        }
    }

    fn files(&self, format: ReportFormat) -> impl Iterator<Item = &ReportFile> {
        self.files.iter().filter(move |file| file.format == format)
    }

    /// Delivers a command's result as JSON and as JUnit, where they were asked for.
    pub fn export<D: Serialize>(&self, document: impl Fn() -> D, suites: impl Fn() -> Vec<junit::Suite>) -> Result<()> {
        self.files(ReportFormat::Junit)
            .try_for_each(|file| file.write(|sink| sink.write_all(&junit::text(&suites())?)))?;
        self.export_streamed(|sink| sink.write_all(json::text(&document()).as_bytes()))
    }

    pub fn export_streamed(&self, write_json: impl Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.progress.clear();
        self.files(ReportFormat::Json).try_for_each(|file| file.write(&write_json))?;
        let mut stdout = BufWriter::new(io::stdout());
        match self.json.then(|| write_json(&mut stdout).and_then(|()| stdout.flush())) {
            Some(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(error).cannot("write", "stdout".as_ref())
            }
            _ => Ok(()),
        }
    }

    /// The formats that only one solution's result has.
    pub fn export_to_services(&self, outcome: services::Outcome<'_>) -> Result<()> {
        for file in &self.files {
            let bytes = match file.format {
                ReportFormat::Json | ReportFormat::Junit => continue,
                ReportFormat::Markdown | ReportFormat::Github => Ok(services::markdown(outcome).into_bytes()),
                ReportFormat::Html => html::single(&services::title(outcome), services::page(outcome)),
                ReportFormat::Classroom => Ok(services::classroom(outcome).into_bytes()),
                ReportFormat::Gradescope => Ok(services::gradescope(outcome).into_bytes()),
            };
            file.write(|sink| sink.write_all(&bytes?))?;
            if file.format == ReportFormat::Github {
                // The runner reads both streams, and with `--json` stdout is taken.
                let line = services::annotation(outcome);
                let _ = if self.json {
                    io::stderr().write_all(line.as_bytes())
                } else {
                    io::stdout().write_all(line.as_bytes())
                };
            }
        }
        Ok(())
    }

    /// Reports are written even now, so that none from an earlier run passes for this one's.
    pub fn fail(&self, error: &Error) -> Exit {
        self.tell(|page| report::error::show(page, error));
        let _ = self.export_to_services(Err(error));
        if self.export(|| json::error(error), || vec![junit::error(error)]).is_err() && self.json {
            print_json_error(error);
        }
        error.into()
    }
}

fn print_json_error(error: &Error) {
    let _ = io::stdout().write_all(json::text(&json::error(error)).as_bytes());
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
        print_json_error(&Error::input(reason.join(" ")));
    }
    Exit::BadInput
}
