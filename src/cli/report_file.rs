//! The value of `--report`.

use std::fs::OpenOptions;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::str::FromStr;

use clap::ValueEnum;

use crate::diagnostic::{Error, IoResultExt, Result};
use crate::store::StagedFile;
use crate::text::did_you_mean;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Json,
    Junit,
    Markdown,
    Html,
    Github,
    Classroom,
    Gradescope,
}

#[derive(Clone)]
pub struct ReportFile {
    pub format: ReportFormat,
    path: PathBuf,
}

impl FromStr for ReportFile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, path) = text.split_once('=').unwrap_or((text, ""));
        let known: Vec<_> = ReportFormat::value_variants().iter().filter_map(ValueEnum::to_possible_value).collect();
        let format = ReportFormat::from_str(name, true)
            .map_err(|_| format!("unknown format; {}", did_you_mean(name, known.iter().map(|it| it.get_name()))))?;
        let summary = || std::env::var_os("GITHUB_STEP_SUMMARY").filter(|_| format == ReportFormat::Github);
        let path = Some(path.into())
            .filter(|_| !path.is_empty())
            .or_else(summary)
            .ok_or(format!("write it like {name}=FILE"))?;
        Ok(Self { format, path: path.into() })
    }
}

impl ReportFile {
    /// A step's summary is added to; and a rename would replace the likes of /dev/stdout.
    fn is_in_place(&self) -> bool {
        self.format == ReportFormat::Github || self.path.symlink_metadata().is_ok_and(|file| !file.is_file())
    }

    fn is_an_input(&self) -> bool {
        let Some(real) = self.path.canonicalize().ok().filter(|real| real.is_file()) else { return false };
        let is_problems = real.ends_with(crate::problem::SPEC_FILE)
            || real.extension().is_some_and(|extension| extension == "in" || extension == "ans");
        is_problems
            || std::env::args_os()
                .skip(1)
                .any(|argument| std::fs::canonicalize(argument).is_ok_and(|named| named == real))
    }

    /// Finds out now, rather than after the work, whether it can be written.
    pub fn prepare(&self, formats: &[ReportFormat]) -> Result<()> {
        if !formats.contains(&self.format) {
            return Err(Error::input(format!("this command writes no {:?} report", self.format).to_lowercase())
                .help("use `--report json=FILE`"));
        }
        if self.is_an_input() {
            return Err(Error::input(format!(
                "the report would replace {}, which this command reads",
                self.path.display()
            )));
        }
        if self.path.is_dir() {
            return Err(Error::input(format!("cannot write {}: it is a folder", self.path.display())));
        }
        if self.is_in_place() { Ok(()) } else { StagedFile::filled(&self.path, |_| Ok(())).map(drop) }
    }

    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        if self.is_an_input() {
            return Ok(());
        }
        let buffered = |file: &mut std::fs::File| {
            let mut sink = BufWriter::new(file);
            fill(&mut sink).and_then(|()| sink.flush())
        };
        if !self.is_in_place() {
            return StagedFile::filled(&self.path, buffered)?.commit();
        }
        let appends = self.format == ReportFormat::Github || self.path.starts_with("/dev");
        let file = OpenOptions::new().create(true).write(true).append(appends).truncate(!appends).open(&self.path);
        file.and_then(|mut file| buffered(&mut file)).cannot("write", &self.path)
    }
}
