//! Where results go: text or JSON on stdout, report files, and errors on stderr.

use std::io::{self, BufWriter, Write};
use std::sync::OnceLock;

use anstream::ColorChoice;
use serde::Serialize;

use super::config::Color;
use super::exit::Exit;
use super::report_file::{ReportFile, ReportFormat};
use crate::batch::Event;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::{Host, InheritedLimit, LimitedResource};
use crate::report::{self, Page, Progress, html, json, junit, services};
use crate::workflow::last_failure::KeptFailure;
use crate::workflow::slowness::SlownessHelp;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StdoutFormat {
    Text,
    /// Stdout holds one JSON document and nothing else.
    Json,
}

pub struct Output {
    stdout: StdoutFormat,
    files: Vec<ReportFile>,
    pub progress: Progress,
    /// The first failure to print text. The command goes on, so that its files are still written.
    print_error: OnceLock<Error>,
}

impl Output {
    pub fn new(color: Color, stdout: StdoutFormat, files: Vec<ReportFile>) -> Self {
        match color {
            Color::Always => ColorChoice::Always.write_global(),
            Color::Never => ColorChoice::Never.write_global(),
            Color::Auto => {}
        }
        Self { stdout, files, progress: Progress::new(), print_error: OnceLock::new() }
    }

    pub fn is_json(&self) -> bool {
        self.stdout == StdoutFormat::Json
    }

    /// Fails now, rather than after the work, if a report cannot be written. `formats` are the command's own.
    pub fn prepare(&self, formats: &[ReportFormat]) -> Result<()> {
        self.files.iter().try_for_each(|file| file.prepare(formats))
    }

    /// A listener that shows a workflow's events on the progress bar.
    pub fn listener(&self) -> impl Fn(Event<'_>) + Sync {
        |event| self.progress.update(&event)
    }

    /// Prints the page on stdout and empties it, unless stdout is for JSON.
    pub fn show(&self, page: &mut Page) {
        let text = page.take();
        if !self.is_json() {
            self.note_printed(self.progress.print(&text));
        }
    }

    fn note_printed(&self, written: io::Result<()>) {
        if let Err(error) = unless_reader_left(written) {
            self.print_error.get_or_init(|| error);
        }
    }

    /// The exit code of a command that has ended with `exit`. It is another if some of its text was lost.
    pub fn finish(&self, exit: Exit) -> Exit {
        self.note_printed(io::stdout().flush());
        let Some(error) = self.print_error.get() else { return exit };
        self.show_on_stderr(|page| report::error::show(page, error));
        exit.max(error.into())
    }

    /// Shows one paragraph of results.
    pub fn say(&self, style: anstyle::Style, text: &str) {
        let mut page = Page::new();
        page.paragraph((report::style::PLAIN, ""), style, text);
        self.progress.clear();
        self.show(&mut page);
    }

    /// Prints on stderr whatever `fill` puts on a page.
    pub fn show_on_stderr(&self, fill: impl FnOnce(&mut Page)) {
        let mut page = Page::new();
        fill(&mut page);
        self.progress.clear();
        let _ = anstream::stderr().write_all(page.take().as_bytes());
    }

    /// As [`Self::show_on_stderr`], but the progress bar goes on.
    pub fn note(&self, fill: impl FnOnce(&mut Page)) {
        let mut page = Page::new();
        fill(&mut page);
        self.progress.suspend(|| {
            let _ = anstream::stderr().write_all(page.take().as_bytes());
        });
    }

    pub fn warn(&self, warning: &str) {
        self.note(|page| page.warning(warning));
    }

    /// Says where a failing input is kept. That is no part of the result, so it goes to stderr.
    pub fn show_kept(&self, kept: Option<&KeptFailure>) {
        if let Some(kept) = kept
            && !self.is_json()
        {
            self.show_on_stderr(|page| report::check::kept_failure(page, kept));
        }
    }

    pub fn show_slowness(&self, help: &SlownessHelp) {
        let mut page = Page::new();
        report::failure::show_slowness(&mut page, help);
        self.progress.clear();
        self.show(&mut page);
    }

    /// Says what about this machine could make a result less certain.
    pub fn warn_of_machine(&self, host: &Host) {
        for limit in InheritedLimit::all() {
            // A run that meets one of these two shows it, and its own message then names the limit.
            if !matches!(limit.resource, LimitedResource::Stack | LimitedResource::CpuTime) {
                self.show_on_stderr(|page| page.warning(&format!("{limit}, which can make a right program fail")));
            }
        }
        self.warn_of_weak_isolation(host);
    }

    fn warn_of_weak_isolation(&self, host: &Host) {
        let missing: Vec<&str> = host.missing().into_iter().map(|protection| protection.name()).collect();
        if missing.is_empty() {
            return;
        }
        let remedy =
            if Host::is_portable() { "this system has limits only" } else { "`pansa doctor` gives the remedy" };
        self.show_on_stderr(|page| page.warning(&format!("not isolated here: {}; {remedy}", missing.join(", "))));
    }

    fn files(&self, format: ReportFormat) -> impl Iterator<Item = &ReportFile> {
        self.files.iter().filter(move |file| file.format == format)
    }

    /// Writes the JUnit reports, if any were asked for.
    pub fn export_junit(&self, suites: impl Fn() -> Vec<junit::Suite>) -> Result<()> {
        for file in self.files(ReportFormat::Junit) {
            file.write(|sink| sink.write_all(&junit::text(&suites())?))?;
        }
        Ok(())
    }

    /// Writes the HTML reports of a command other than `check`, if any were asked for.
    pub fn export_html(&self, document: impl Fn() -> String) -> Result<()> {
        self.files(ReportFormat::Html).try_for_each(|file| file.write(|sink| sink.write_all(document().as_bytes())))
    }

    /// Writes a command's JSON document to stdout and to report files, where it was asked for.
    pub fn export_json<D: Serialize>(&self, document: impl Fn() -> D) -> Result<()> {
        self.export_json_streamed(|sink| sink.write_all(json::text(&document()).as_bytes()))
    }

    /// Like [`Self::export_json`], for a document that is too large to hold in memory.
    pub fn export_json_streamed(&self, write_json: impl Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.progress.clear();
        for file in self.files(ReportFormat::Json) {
            file.write(&write_json)?;
        }
        if self.is_json() {
            let mut stdout = BufWriter::new(io::stdout());
            unless_reader_left(write_json(&mut stdout).and_then(|()| stdout.flush()))?;
        }
        Ok(())
    }

    /// Writes the reports in those formats that only `check` has.
    pub fn export_to_services(&self, outcome: services::CheckOutcome<'_>) -> Result<()> {
        for file in &self.files {
            let bytes = match file.format {
                ReportFormat::Json | ReportFormat::Junit => continue,
                ReportFormat::Markdown | ReportFormat::Github => Ok(services::markdown(outcome).into_bytes()),
                ReportFormat::Html => {
                    let hints = outcome.map_or(&[][..], |report| &report.hints);
                    html::single(&services::title(outcome), services::page(outcome), hints)
                }
                ReportFormat::Classroom => Ok(services::classroom(outcome).into_bytes()),
                ReportFormat::Classroom50 => Ok(services::classroom50(outcome).into_bytes()),
                ReportFormat::Gradescope => Ok(services::gradescope(outcome).into_bytes()),
            };
            file.write(|sink| sink.write_all(&bytes?))?;
            if file.format == ReportFormat::Github {
                self.print_for_github(&services::annotation(outcome));
            }
        }
        Ok(())
    }

    /// Fails now, rather than after the work, if a format was asked for that can hold only one problem.
    pub fn prepare_for_several_problems(&self) -> Result<()> {
        use ReportFormat::{Classroom50, Gradescope, Junit, Markdown};
        let mut formats = self.files.iter().map(|file| file.format).chain(self.is_json().then_some(ReportFormat::Json));
        match formats.find(|format| !matches!(format, Classroom50 | Gradescope | Junit | Markdown)) {
            Some(format) => Err(Error::input(format!("the {} report holds only one problem", format.name()))
                .help("use `--report` with gradescope, classroom50, markdown or junit")),
            None => Ok(()),
        }
    }

    /// Writes the reports on one student's solutions to several problems.
    pub fn export_several_problems(&self, parts: &[services::WeightedReport<'_>]) -> Result<()> {
        for file in &self.files {
            let text = match file.format {
                ReportFormat::Gradescope => services::gradescope_of_several(parts),
                ReportFormat::Classroom50 => services::classroom50_of_several(parts),
                ReportFormat::Markdown => services::markdown_of_several(parts),
                _ => continue,
            };
            file.write(|sink| sink.write_all(text.as_bytes()))?;
        }
        self.export_junit(|| parts.iter().map(|part| junit::check(part.report)).collect())
    }

    /// GitHub's runner looks for its commands in both streams, and with `--json` stdout is taken.
    fn print_for_github(&self, line: &str) {
        match self.stdout {
            StdoutFormat::Text => self.note_printed(io::stdout().write_all(line.as_bytes())),
            StdoutFormat::Json => {
                let _ = io::stderr().write_all(line.as_bytes());
            }
        }
    }

    /// Shows the error that ended a command. The reports are written even now, so that none from an
    /// earlier run passes for this one's.
    pub fn fail(&self, error: &Error) -> Exit {
        self.show_on_stderr(|page| report::error::show(page, error));
        let _ = self.export_to_services(Err(error));
        let exported =
            self.export_junit(|| vec![junit::error(error)]).and_then(|()| self.export_json(|| json::error(error)));
        // A report file that cannot be written must not cost a script its document on stdout.
        if exported.is_err() && self.is_json() {
            print_json_error(error);
        }
        error.into()
    }
}

/// The result of writing to stdout. A reader that has left early, as `head` does, is no error.
pub fn unless_reader_left(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.cannot("write", "stdout".as_ref()),
    }
}

fn print_json_error(error: &Error) {
    let _ = io::stdout().write_all(json::text(&json::error(error)).as_bytes());
}

/// Prints what clap has to say, which may also be the help or the version.
pub fn usage_error(error: &clap::Error) -> Exit {
    let printed = unless_reader_left(error.print());
    if !error.use_stderr() {
        return if printed.is_ok() { Exit::Accepted } else { Exit::BadInput };
    }
    // The arguments could not be parsed, so this is the only way to tell that a script expects JSON.
    if std::env::args_os().any(|argument| argument == "--json") {
        let text = error.to_string();
        let first_paragraph = text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
        let reason: Vec<&str> = first_paragraph.map(str::trim).collect();
        print_json_error(&Error::input(reason.join(" ")));
    }
    Exit::BadInput
}
