//! `pansa merge`

use std::path::PathBuf;

use clap::Args;

use super::{Exit, Output, gradebook};
use crate::diagnostic::{Error, Result};
use crate::workflow::grade::{self, GradingFolder};

/// Join the shards of a grading into one gradebook
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa merge shard-* --out grades")]
pub struct MergeArgs {
    /// The `--out` folder of every shard
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// Where to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// As for `grade`; these come on top of the shards' own
    #[arg(long, value_name = "FILE")]
    overrides: Option<PathBuf>,
}

impl MergeArgs {
    pub(super) fn run(&self, output: &Output) -> Result<Exit> {
        let mut book = grade::merge(&self.shards)?;
        if self.out.exists()
            && self.shards.iter().any(|shard| shard.canonicalize().ok() == self.out.canonicalize().ok())
        {
            return Err(Error::input(format!("{} is one of the shards", self.out.display()))
                .help("name another folder for `--out`"));
        }
        let state = GradingFolder::open(&self.out)?;
        let ids: Vec<&str> = book.students.iter().map(|student| student.id.as_str()).collect();
        let overrides = grade::overrides(
            &state,
            self.overrides.as_deref(),
            &ids,
            &book.problems.iter().map(|it| it.id.as_str()).collect::<Vec<_>>(),
        )?;
        book.apply(&overrides);
        gradebook::publish(&book, &state, output)
    }
}
