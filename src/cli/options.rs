//! The options that every command shares.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::config::{Color, Config, users_file};
use super::output::{Output, StdoutFormat};
use super::remembered::Remembered;
use super::report_file::ReportFile;
use crate::batch::Listener;
use crate::diagnostic::{IoResultExt, Result};
use crate::exec::{Host, Isolation, default_jobs};
use crate::locate::{self, Catalogue, FoundProblem, ProblemFinder, ProblemLibrary};
use crate::problem::{Allowance, LimitOverrides, Problem};
use crate::program::{Languages, StartPolicy, Toolchains};
use crate::report::style;
use crate::store::Cache;
use crate::text::{TextEncoding, TomlFile};
use crate::units::{Size, Time};
use crate::workflow::Context;
use crate::workflow::package::{self, ProgramsNeeded};

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct Options {
    /// Print one JSON document instead of text
    #[arg(long, global = true)]
    json: bool,
    /// Also write a report: json, junit, markdown, html, github, classroom, classroom50 or gradescope
    #[arg(long, global = true, value_name = "FORMAT=FILE")]
    report: Vec<ReportFile>,
    /// How many tests run at once [default: one for each core, as far as memory allows]
    #[arg(short, long, global = true, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// CPU time for each test, like 2s or 500ms; overrides the problem's
    #[arg(long, global = true, value_name = "TIME")]
    pub time_limit: Option<Time>,
    /// Peak resident memory, like 256MiB; overrides the problem's
    #[arg(long, global = true, value_name = "SIZE")]
    pub memory_limit: Option<Size>,
    /// Give slower languages a judge's extra time and memory
    #[arg(long, global = true, value_name = "JUDGE")]
    pub limits: Option<Allowance>,
    /// How far programs are kept from files, the network and other processes
    #[arg(long, global = true, value_name = "MODE")]
    pub isolation: Option<IsolationFlag>,
    /// Start every compiler and program from nothing, which is slower
    #[arg(long, global = true)]
    pub cold: bool,
    /// Let compilers and programs read this folder too
    #[arg(long, global = true, value_name = "DIR")]
    pub allow_read: Vec<PathBuf>,
    /// Add or change languages [default: ~/.config/pansa/languages.toml]
    #[arg(long, global = true, value_name = "FILE", env = "PANSA_LANGUAGES", hide_env_values = true)]
    pub languages: Option<PathBuf>,
    /// How sources and sheets that are not UTF-8 were saved, like gbk or windows-1252
    #[arg(long, global = true, value_name = "LABEL")]
    pub encoding: Option<TextEncoding>,
    /// When to use colour [default: auto]
    #[arg(long, global = true, value_name = "WHEN")]
    color: Option<Color>,
    #[arg(skip)]
    pub config: Config,
    #[arg(skip)]
    pub remembered: Remembered,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum IsolationFlag {
    Auto,
    Require,
    None,
}

/// Each job holds a few file descriptors and two helper processes.
const MOST_JOBS: usize = 64;

impl Options {
    pub fn output(&self) -> Output {
        let color = self.color.or(self.config.defaults.color).unwrap_or(Color::Auto);
        let stdout = if self.json { StdoutFormat::Json } else { StdoutFormat::Text };
        Output::new(color, stdout, self.report.clone())
    }

    /// Lets the config file choose the allowance for slower languages. That is only for the commands
    /// with which users judge their own work, since a mark's limits must come from the problem or the command.
    pub fn take_default_limits(&mut self) {
        self.limits.get_or_insert(self.config.defaults.limits);
    }

    pub fn jobs(&self) -> usize {
        let chosen = self.jobs.or(self.config.defaults.jobs);
        chosen.map_or_else(default_jobs, NonZeroUsize::get).min(MOST_JOBS)
    }

    pub fn context<'a>(&self, toolchains: &'a Toolchains, listener: Listener<'a>) -> Context<'a> {
        Context { toolchains, jobs: self.jobs(), listener }
    }

    /// `default_isolation` holds unless `--isolation` is given.
    pub fn toolchains(&self, default_isolation: Isolation) -> Result<Toolchains> {
        self.toolchains_with(default_isolation, Cache::open()?)
    }

    pub fn toolchains_with(&self, default_isolation: Isolation, cache: Cache) -> Result<Toolchains> {
        let isolation = match self.isolation {
            None => default_isolation,
            Some(IsolationFlag::Auto) => Isolation::Auto,
            Some(IsolationFlag::Require) => Isolation::Require,
            Some(IsolationFlag::None) => Isolation::None,
        };
        let mut granted = Vec::new();
        for path in &self.allow_read {
            path.metadata().cannot("grant", path)?;
            granted.push(std::path::absolute(path).cannot("grant", path)?);
        }
        let languages_path = self.languages.clone().or_else(|| users_file("languages.toml"));
        let languages_file = languages_path.as_deref().map(TomlFile::read).transpose()?;
        let languages = Languages::load(self.config.file.as_ref(), languages_file.as_ref())?;
        let start_policy = if self.cold { StartPolicy::Cold } else { StartPolicy::Warm };
        Ok(Toolchains::new(Host::new(isolation), cache, languages, granted, start_policy))
    }

    pub fn libraries(&self) -> Vec<ProblemLibrary> {
        locate::known_libraries(&self.config.libraries())
    }

    pub fn finder<'a>(&self, toolchains: &'a Toolchains) -> ProblemFinder<'a> {
        ProblemFinder {
            toolchains,
            flags: LimitOverrides { time: self.time_limit, memory: self.memory_limit, output: None },
            allowance: self.limits.unwrap_or_default(),
            catalogue: Catalogue { libraries: self.libraries() },
        }
    }

    /// Finds a problem and makes it ready to judge somebody's solution on.
    pub fn problem(
        &self,
        toolchains: &Toolchains,
        output: &Output,
        named: Option<&Path>,
        solution: Option<&Path>,
    ) -> Result<Problem> {
        let found = self.finder(toolchains).find(named, solution)?;
        self.make_ready(toolchains, output, found, ProgramsNeeded::CheckerOnly)
    }

    /// Says which problem pansa has chosen, once, and applies `--encoding` to it.
    pub fn introduce(&self, output: &Output, found: &mut FoundProblem) {
        if let Some(explanation) = found.explanation.take() {
            output.show_on_stderr(|page| page.paragraph((style::PLAIN, ""), style::DIM, &explanation));
        }
        if let Some(encoding) = self.encoding {
            found.problem.encodings.apply_flag(encoding);
        }
    }

    /// Supplies what a package leaves out, and prints the problem's warnings.
    pub fn make_ready(
        &self,
        toolchains: &Toolchains,
        output: &Output,
        mut found: FoundProblem,
        needed: ProgramsNeeded,
    ) -> Result<Problem> {
        self.introduce(output, &mut found);
        let listener = output.listener();
        package::complete(self.context(toolchains, &listener), &mut found, needed)?;
        for warning in &found.problem.warnings {
            output.warn(warning);
        }
        if needed == ProgramsNeeded::All {
            for skipped in found.problem.skipped_validators() {
                output.warn(&format!("skipped {skipped}"));
            }
        }
        Ok(found.problem)
    }
}
