//! `pansa new`

use std::path::{Path, PathBuf};

use clap::Args;

use super::{Exit, Options, Output, paste};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::import::PastedStatement;
use crate::report::{json, style};
use crate::text::{EncodingSetting, SmallText, count};
use crate::units::{MIB, Size};
use crate::workflow::scaffold::{self, StarterKind};

const MAX_STATEMENT_BYTES: u64 = MIB;

/// Start a problem, from a small example or from a pasted statement
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa new sum
  pansa new week1 --kind assignment
  pansa new my-copy --from boj-2342
  pansa new 1753 --statement")]
pub struct NewArgs {
    /// A folder that is empty or does not exist
    dir: PathBuf,
    /// What sort of problem to write
    #[arg(long, default_value = "contest", conflicts_with = "from")]
    kind: StarterKind,
    /// Copy this bundled problem instead
    #[arg(long, value_name = "ID")]
    from: Option<String>,
    /// Take the limits and samples from a statement, in this file or pasted
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-", conflicts_with_all = ["from", "kind"])]
    statement: Option<PathBuf>,
}

impl NewArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        if let Some(path) = &self.statement {
            return self.write_from_statement(path, options, output);
        }
        let files = scaffold::create(&self.dir, self.from.as_deref(), self.kind)?;
        output.say(style::GOOD.bold(), &format!("wrote {files} files to {}", self.dir.display()));
        let advice = if self.kind == StarterKind::Contest {
            "In that folder, `pansa gen` writes the tests after a change, and `pansa verify` proves them."
        } else {
            "The tests are in its problem.toml. After a change, `pansa verify` in that folder proves them."
        };
        output.say(style::PLAIN, advice);
        output.export_json(|| json::written(std::slice::from_ref(&self.dir), &[]))?;
        Ok(Exit::Accepted)
    }

    fn write_from_statement(&self, path: &Path, options: &Options, output: &Output) -> Result<Exit> {
        // Nobody should paste a statement only to hear that there is no place for it.
        scaffold::require_empty(&self.dir)?;
        let name = if path == "-" { Path::new("stdin") } else { path };
        let pasted = paste::read(Some(path), "the statement", output)?;
        if pasted.len() > MAX_STATEMENT_BYTES {
            let limit = Size(MAX_STATEMENT_BYTES);
            return Err(Error::input(format!("{} is over the limit of {limit} for a statement", name.display())));
        }
        let raw = pasted.slice(0, usize::MAX).cannot("read", name)?;
        let read = SmallText::new(&raw, options.encoding.unwrap_or_default()).cannot("read", name)?;
        if let Some(doubt) = read.doubt {
            output.warn(&format!("{} {}", name.display(), doubt.explain(EncodingSetting::Flag)));
        }
        let statement =
            PastedStatement::parse(&read.text).map_err(|why| Error::input(format!("{}: {why}", name.display())))?;
        scaffold::write_new_folder(&self.dir, &statement.files()?)?;

        let mut parts = vec![count(statement.samples.len(), "sample")];
        parts.extend(statement.time.map(|time| time.to_string()));
        parts.extend(statement.memory.map(|memory| memory.to_string()));
        output.say(style::GOOD.bold(), &format!("wrote {}: {}", self.dir.display(), parts.join(" · ")));
        for warning in &statement.warnings {
            output.warn(warning);
        }
        output.say(style::PLAIN, "Put your solution into that folder, and run `pansa check` on it.");
        output.export_json(|| json::written(std::slice::from_ref(&self.dir), &statement.warnings))?;
        Ok(Exit::Accepted)
    }
}
