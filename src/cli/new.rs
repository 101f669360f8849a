//! `pansa new`

use std::path::PathBuf;

use clap::Args;

use super::{Exit, Output};
use crate::diagnostic::Result;
use crate::report::{json, style};
use crate::workflow::scaffold;

/// Write a small problem to start from
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa new sum
  pansa new my-copy --from boj-2342")]
pub struct NewArgs {
    /// A folder that is empty or does not exist
    dir: PathBuf,
    /// Copy this bundled problem instead
    #[arg(long, value_name = "ID")]
    from: Option<String>,
}

impl NewArgs {
    pub(super) fn run(&self, output: &Output) -> Result<Exit> {
        let files = scaffold::create(&self.dir, self.from.as_deref())?;
        output.say(style::GOOD.bold(), &format!("wrote {files} files to {}", self.dir.display()));
        let advice = "In that folder, `pansa gen` writes the tests after a change, and `pansa verify` proves them.";
        output.say(style::PLAIN, advice);
        output.export_json(|| json::written(std::slice::from_ref(&self.dir), &[]))?;
        Ok(Exit::Accepted)
    }
}
