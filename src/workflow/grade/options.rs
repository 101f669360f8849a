//! The options of the last `grade` or `merge`, as its output folder keeps them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::folder::GradingFolder;
use crate::diagnostic::{IoResultExt, Result};
use crate::store::{read_json, write_json};

const OPTIONS: &str = "state/options.json";

/// A command's options as text, so that a new flag is remembered without a change here.
#[derive(Default, Serialize, Deserialize)]
pub struct StoredOptions {
    /// It is `grade` or `merge`.
    pub command: String,
    /// The values by the option's long name, or by the name of a positional argument. Paths are absolute.
    pub values: BTreeMap<String, Vec<String>>,
}

impl StoredOptions {
    /// Reads the options that the output folder `out` keeps. A folder of the first release has none.
    pub fn read(out: &Path) -> Result<Option<Self>> {
        let path = out.join(OPTIONS);
        if !path.exists() {
            return Ok(None);
        }
        read_json(&path).cannot("read", &path).map(Some)
    }

    /// The file of overrides that `out` remembers. It is kept apart, where the first release put it.
    pub fn overrides(out: &Path) -> Option<PathBuf> {
        GradingFolder::read_last_run(out).overrides
    }

    pub fn save(&self, folder: &GradingFolder) -> Result<()> {
        write_json(&folder.out.join(OPTIONS), self)
    }
}
