//! `pansa check --watch`. Each round is a process of its own, which a save simply kills: a killed
//! judge leaves nothing behind.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Exit, Options, Output};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::own_binary;
use crate::locate::{self, Finder};
use crate::problem::ProblemOrigin;
use crate::program::{AllowedFiles, Source, Toolchains};
use crate::report::style;
use crate::workflow::watch::{GAP, Watcher};

const IN_ROUND: &str = "PANSA_WATCH_ROUND";

/// A round's stdin, through which it learns the test that failed last and tells the next.
pub struct Round(File);

impl Round {
    pub fn current() -> Option<Self> {
        std::env::var_os(IN_ROUND).and_then(|_| io::stdin().as_fd().try_clone_to_owned().ok()).map(|fd| Self(fd.into()))
    }

    pub fn last_failure(&self) -> String {
        let mut name = [0; 4096];
        let length = self.0.read_at(&mut name, 0).unwrap_or(0);
        String::from_utf8_lossy(&name[..length]).into_owned()
    }

    pub fn note_failure(&self, test: &str) {
        let _ = self.0.set_len(0).and_then(|()| self.0.write_all_at(test.as_bytes(), 0));
    }
}

/// What cannot be read just now is for the round to report.
fn watched(finder: &Finder<'_>, solution: Option<&Path>, named: Option<&Path>) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(solution.map(Path::to_owned));
    let source =
        solution.and_then(|path| Source::load(path, None, &finder.toolchains.languages, &AllowedFiles::default()).ok());
    paths.extend(source.into_iter().flat_map(|source| source.origins));
    match finder.find(named, solution).map(|found| found.problem) {
        Ok(problem) if problem.origin == ProblemOrigin::Folder => {
            let programs = problem.check.programs().chain(&problem.reference).chain(problem.grader.folders.values());
            paths.extend(programs.filter_map(|program| program.path.clone().ok()).chain(problem.folders().cloned()));
            paths.extend(
                problem
                    .tests
                    .iter()
                    .filter_map(|test| test.options.files.as_deref())
                    .flat_map(|folder| folder.read_dir())
                    .flatten()
                    .flatten()
                    .map(|it| it.path()),
            );
        }
        Ok(problem) => paths.extend(problem.package().cloned()),
        Err(_) => {
            paths.push(named.map(Path::to_owned).or_else(|| locate::nearest(solution).ok()?).unwrap_or(".".into()))
        }
    }
    paths.retain(|path| path.exists() || Some(path.as_path()) == solution);
    paths
}

/// Ends only with an error, or a signal.
pub fn watch(
    options: &Options,
    output: &Output,
    toolchains: &Toolchains,
    solution: Option<&Path>,
    named: Option<&Path>,
) -> Result<Exit> {
    if options.json {
        return Err(
            Error::input("`--json` prints one document, and `--watch` has no end").help("use `--report json=FILE`")
        );
    }
    let notes = tempfile::tempfile().failed_to("make a temporary file")?;
    loop {
        let mut watcher = Watcher::of(watched(&options.finder(toolchains), solution, named), &toolchains.languages);
        if io::stdout().is_terminal() {
            let _ = io::stdout().write_all(b"\x1b[2J\x1b[H").and_then(|()| io::stdout().flush());
        }
        let start = || {
            Command::new(own_binary()?)
                .args(std::env::args_os().skip(1))
                .env(IN_ROUND, "1")
                .stdin(notes.try_clone()?)
                .spawn()
        };
        let mut round = Some(start().failed_to("start pansa again")?);
        while !watcher.has_changed() {
            if round.take_if(|round| !matches!(round.try_wait(), Ok(None))).is_some() {
                output.tell(|page| page.line(&[(style::DIM, "waiting for a save; Ctrl-C stops")]));
            }
            std::thread::sleep(GAP);
        }
        if let Some(mut outdated) = round {
            outdated.kill().and_then(|()| outdated.wait()).failed_to("stop the run")?;
            output.tell(|page| page.line(&[(style::DIM, "cancelled by a save")]));
        }
        watcher.wait_until_settled();
    }
}
