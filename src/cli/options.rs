//! The options that every command shares.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::Output;
use super::config::{Color, Config, users_file};
use super::report_file::ReportFile;
use crate::batch::Event;
use crate::diagnostic::{IoResultExt, Result};
use crate::exec::{Host, Isolation};
use crate::locate::{Finder, FoundProblem};
use crate::problem::{Allowance, LimitOverrides, Problem};
use crate::program::{Languages, Toolchains};
use crate::store::Cache;
use crate::text::TomlFile;
use crate::units::{Size, Time};
use crate::workflow::{Context, package};

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct Options {
    /// Print one JSON document instead of text
    #[arg(long, global = true)]
    pub json: bool,
    /// Also write a report: json, junit, markdown, html, github, classroom or gradescope
    #[arg(long, global = true, value_name = "FORMAT=FILE")]
    pub report: Vec<ReportFile>,
    /// How many tests run at once [default: the number of cores]
    #[arg(short, long, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// CPU time for each test, like 2s or 500ms; overrides the problem's
    #[arg(long, global = true, value_name = "TIME")]
    time_limit: Option<Time>,
    /// Peak resident memory, like 256MiB; overrides the problem's
    #[arg(long, global = true, value_name = "SIZE")]
    memory_limit: Option<Size>,
    /// Give slower languages a judge's extra time and memory
    #[arg(long, global = true, value_name = "JUDGE")]
    limits: Option<Allowance>,
    /// How far programs are kept from files, the network and other processes
    #[arg(long, global = true, value_name = "MODE")]
    isolation: Option<IsolationFlag>,
    /// Let compilers and programs read this folder too
    #[arg(long, global = true, value_name = "DIR")]
    allow_read: Vec<PathBuf>,
    /// Add or change languages [default: ~/.config/pansa/languages.toml]
    #[arg(long, global = true, value_name = "FILE", env = "PANSA_LANGUAGES", hide_env_values = true)]
    languages: Option<PathBuf>,
    /// When to use colour [default: auto]
    #[arg(long, global = true, value_name = "WHEN")]
    color: Option<Color>,
    #[arg(skip)]
    pub config: Config,
}

#[derive(Clone, Copy, ValueEnum)]
enum IsolationFlag {
    Auto,
    Require,
    None,
}

impl Options {
    pub fn color(&self) -> Color {
        self.color.or(self.config.defaults.color).unwrap_or(Color::Auto)
    }

    /// For the commands with which a user judges their own work. No mark depends on a config file's limits.
    pub fn take_default_limits(&mut self) {
        self.limits.get_or_insert(self.config.defaults.limits);
    }

    pub fn jobs(&self) -> usize {
        // Each job holds a few descriptors and two helper processes.
        const MOST: usize = 64;
        self.jobs
            .or(self.config.defaults.jobs)
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, NonZeroUsize::get)
            .min(MOST)
    }

    pub fn toolchains(&self, usual: Isolation) -> Result<Toolchains> {
        self.toolchains_with(usual, Cache::open()?)
    }

    pub fn toolchains_with(&self, usual: Isolation, cache: Cache) -> Result<Toolchains> {
        let isolation = self.isolation.map_or(usual, |flag| match flag {
            IsolationFlag::Auto => Isolation::Auto,
            IsolationFlag::Require => Isolation::Require,
            IsolationFlag::None => Isolation::None,
        });
        let grant = |path: &PathBuf| path.metadata().and_then(|_| std::path::absolute(path)).cannot("grant", path);
        let granted = self.allow_read.iter().map(grant).collect::<Result<_>>()?;
        let own = self
            .languages
            .clone()
            .or_else(|| users_file("languages.toml"))
            .map(|path| TomlFile::read(&path))
            .transpose()?;
        Ok(Toolchains::new(
            Host::new(isolation),
            cache,
            Languages::load(self.config.file.as_ref(), own.as_ref())?,
            granted,
        ))
    }

    pub fn finder<'a>(&self, toolchains: &'a Toolchains) -> Finder<'a> {
        Finder {
            toolchains,
            flags: LimitOverrides { time: self.time_limit, memory: self.memory_limit, output: None },
            allowance: self.limits.unwrap_or_default(),
        }
    }

    /// Finds a problem and makes it ready to judge on.
    pub fn problem(
        &self,
        toolchains: &Toolchains,
        output: &Output,
        named: Option<&Path>,
        solution: Option<&Path>,
    ) -> Result<Problem> {
        let found = self.finder(toolchains).find(named, solution)?;
        self.ready(toolchains, output, found, false)
    }

    /// `validates` says that its validators will be used.
    pub fn ready(
        &self,
        toolchains: &Toolchains,
        output: &Output,
        mut found: FoundProblem,
        validates: bool,
    ) -> Result<Problem> {
        let listener = |event: Event<'_>| output.progress.follow(&event);
        package::complete(Context { toolchains, jobs: self.jobs(), listener: &listener }, &mut found, validates)?;
        let is_validator = |line: &&String| validates && line.contains("validator");
        let skipped = found.problem.skipped.iter().filter(is_validator).map(|line| format!("skipped {line}"));
        found.problem.warnings.iter().cloned().chain(skipped).for_each(|warning| output.warn(&warning));
        Ok(found.problem)
    }
}
