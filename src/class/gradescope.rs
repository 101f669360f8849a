//! A Gradescope export: numbered folders, and a YAML file that says whose they are.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::download::{Download, Item, Unread};
use super::{Attempt, Student};
use crate::diagnostic::{Error, Result};
use crate::units::MIB;

pub const METADATA: &str = "submission_metadata.yml";

#[derive(Deserialize)]
struct Submission {
    #[serde(rename = ":submitters", default)]
    submitters: Vec<Submitter>,
    #[serde(rename = ":created_at")]
    created_at: Option<String>,
}

#[derive(Deserialize)]
struct Submitter {
    #[serde(rename = ":name")]
    name: Option<String>,
    #[serde(rename = ":sid")]
    sid: Option<String>,
    #[serde(rename = ":email")]
    email: Option<String>,
}

/// `None` if this is no such export.
pub fn students(download: &Download, items: &[Item]) -> Result<Option<Vec<Student>>> {
    let Some(metadata) = items.iter().find(|item| item.path == [METADATA]) else { return Ok(None) };
    let broken = |why: String| Error::input(format!("cannot read {METADATA}: {why}"));
    let bytes =
        download.read(metadata, 256 * MIB).map_err(|(Unread::Refused(why) | Unread::Failed(why))| broken(why))?;
    let bytes = crate::text::clean_source(bytes).map_err(|error| broken(error.to_string()))?;
    let submissions: BTreeMap<String, Submission> =
        serde_saphyr::from_str(&needed_lines(&String::from_utf8_lossy(&bytes)))
            .map_err(|error| broken(error.to_string()))?;

    let mut folders = BTreeMap::<&str, Vec<Item>>::new();
    for item in items.iter().filter(|item| item.path.len() > 1) {
        folders
            .entry(&item.path[0])
            .or_default()
            .push(Item { path: item.path[1..].to_vec(), origin: item.origin.clone() });
    }
    let mut students = BTreeMap::<(String, String), Student>::new();
    for (folder, submission) in &submissions {
        let attempt = Attempt {
            date: submission.created_at.clone().unwrap_or_default(),
            items: folders.remove(folder.as_str()).unwrap_or_default(),
        };
        for Submitter { name, sid, email } in &submission.submitters {
            let id = [sid, email].into_iter().flatten().find(|id| !id.is_empty()).unwrap_or(folder).clone();
            let fresh = Student {
                id: id.clone(),
                name: name.clone().unwrap_or(id.clone()),
                aliases: email.iter().cloned().collect(),
                ..Student::default()
            };
            students.entry((id, email.clone().unwrap_or_default())).or_insert(fresh).attempts.push(attempt.clone());
        }
    }
    let unclaimed = folders.into_iter().map(|(folder, items)| Student {
        id: folder.into(),
        name: folder.into(),
        attempts: vec![Attempt { date: String::new(), items }],
        flags: vec![format!("{METADATA} does not say whose this is")],
        ..Student::default()
    });
    Ok(Some(students.into_values().chain(unclaimed).collect()))
}

/// Blanks each submission's `:results` and `:history`. They are most of the file, and hold whatever
/// students' programs printed, which must not be able to stop the whole class from being read.
fn needed_lines(yaml: &str) -> String {
    let mut is_needed = true;
    let blanked = yaml.lines().map(|line| {
        if line.starts_with("  :")
            || line.starts_with(|first: char| !first.is_whitespace() && !matches!(first, '\'' | '"'))
        {
            is_needed = !line.starts_with("  :results:") && !line.starts_with("  :history:");
        }
        if is_needed { line } else { "" }
    });
    blanked.collect::<Vec<_>>().join("\n")
}
