//! `pansa doctor`

use clap::Args;

use super::{Exit, Options, Output};
use crate::diagnostic::Result;
use crate::exec::Isolation;
use crate::report::{self, Page, json};
use crate::store::Cache;
use crate::workflow::{doctor, probe};

/// Try each protection and compiler, and say how to mend what fails
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa doctor
  pansa doctor --isolation require    # exits with 2 unless files and network are isolated")]
pub struct DoctorArgs {
    /// How the doctor runs itself inside the sandbox
    #[arg(long, hide = true, num_args = 2)]
    probe: Vec<String>,
}

impl DoctorArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        if let [name, target] = self.probe.as_slice() {
            return Ok(if probe::attempt(name, target) { Exit::Accepted } else { Exit::Rejected });
        }
        // With an empty cache, each compiler really runs.
        let toolchains = options.toolchains_with(Isolation::Auto, Cache::temporary()?)?;
        let listener = output.listener();
        let diagnosis = doctor::diagnose(options.context(&toolchains, &listener))?;
        let mut page = Page::new();
        report::doctor::show(&mut page, &diagnosis);
        output.progress.clear();
        output.show(&mut page);
        output.export_json(|| json::doctor(&diagnosis))?;
        Ok(if diagnosis.is_contradicted { Exit::JudgeFailed } else { Exit::Accepted })
    }
}
