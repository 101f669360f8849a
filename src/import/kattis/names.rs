//! The format allows few characters in a file's name, and has every other file treated as if it were not there.
//! This says which of those files seem to have been meant to count.

use std::path::Path;

use walkdir::WalkDir;

use super::package::KattisPackage;
use crate::diagnostic::Result;
use crate::import::root::{is_kattis_name, is_left_by_a_tool, name_of};
use crate::problem::has_extension;
use crate::text::{list_first, quote};

/// The folders whose files take part in judging any solution.
const JUDGING_FOLDERS: [&str; 4] = ["data", "output_validator", "output_validators", "include"];
/// The folders whose files only prove the problem.
const PROVING_FOLDERS: [&str; 3] = ["input_validators", "input_format_validators", "submissions"];

const REASON: &str = "a name may have only A-Z, a-z, 0-9, `_`, `.` and `-`, and may not begin with the last two";

/// A warning lists at most this many files.
const LISTED_NAMES: usize = 5;

impl KattisPackage<'_> {
    pub fn note_forbidden_names(&mut self) -> Result<()> {
        let mut ignored = Vec::new();
        for folder in JUDGING_FOLDERS {
            ignored.extend(self.forbidden_names_in(folder)?);
        }
        if !ignored.is_empty() {
            let warning = format!("{} is judged without {}: {REASON}", self.root.dir.display(), list_some(&ignored));
            self.draft.warnings.push(warning);
        }
        for folder in PROVING_FOLDERS {
            for name in self.forbidden_names_in(folder)? {
                self.draft.skipped.push(format!("{name}: {REASON}"));
            }
        }
        Ok(())
    }

    /// The paths of the files and folders below `folder` that would be used if they had other names.
    fn forbidden_names_in(&self, folder: &str) -> Result<Vec<String>> {
        let Some(top) = self.root.find(folder)? else { return Ok(Vec::new()) };
        let mut names = Vec::new();
        let mut walk = WalkDir::new(top).min_depth(1).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            // A folder that cannot be read is reported by the step that needs it.
            let Ok(entry) = entry else { continue };
            let path = entry.path();
            if is_kattis_name(&name_of(path)) && !is_left_by_a_tool(path) {
                continue;
            }
            if entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            let could_count = folder != "data" || path.is_dir() || is_input_or_settings(path);
            if could_count && !is_left_by_a_tool(path) && !is_editor_backup(path) {
                names.push(self.root.relative(path));
            }
        }
        Ok(names)
    }
}

fn is_input_or_settings(path: &Path) -> bool {
    let is_given_to_a_solution = path.ancestors().skip(1).any(|folder| has_extension(folder, "files"));
    has_extension(path, "in") || has_extension(path, "yaml") || is_given_to_a_solution
}

fn is_editor_backup(path: &Path) -> bool {
    name_of(path).ends_with(['~', '#'])
}

/// The first few of `names` in quotes, and how many more there are.
pub fn list_some(names: &[String]) -> String {
    let quoted: Vec<String> = names.iter().map(quote).collect();
    list_first(&quoted, LISTED_NAMES)
}
