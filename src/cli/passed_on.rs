//! Carries the shared options of `pansa setup` into the commands that it writes.

use clap::ValueEnum;

use super::Options;
use super::config::users_file;
use crate::diagnostic::{IoResultExt, Result};
use crate::units::MIB;
use crate::workflow::setup::shell_quote;

/// Where the written commands will run.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    /// On machines that see this one's folders.
    Cluster,
    Elsewhere,
}

/// The options that can change a verdict, as words for a shell.
#[derive(Default)]
pub struct PassedOn {
    pub words: Vec<String>,
    /// One for each setting that holds here, and will not hold there.
    pub warnings: Vec<String>,
}

impl PassedOn {
    /// `--languages` is not among the words, since its file is copied, to a place that depends on the service.
    pub fn of(options: &Options, destination: Destination) -> Result<Self> {
        let mut passed = Self::default();
        if let Some(time) = options.time_limit {
            passed.words.push(format!("--time-limit {}s", time.0.as_secs_f64()));
        }
        if let Some(size) = options.memory_limit {
            let amount =
                if size.0.is_multiple_of(MIB) { format!("{}MiB", size.0 / MIB) } else { format!("{}B", size.0) };
            passed.words.push(format!("--memory-limit {amount}"));
        }
        passed.add_choice("--limits", options.limits);
        passed.add_choice("--isolation", options.isolation);
        if options.cold {
            passed.words.push("--cold".into());
        }
        if let Some(label) = options.encoding.and_then(|encoding| encoding.key()) {
            passed.words.push(format!("--encoding {}", shell_quote(label.to_lowercase())?));
        }
        for folder in &options.allow_read {
            if destination == Destination::Cluster {
                let absolute = std::path::absolute(folder).cannot("grant", folder)?;
                passed.words.push(format!("--allow-read {}", shell_quote(absolute)?));
            } else {
                let folder = folder.display();
                passed
                    .warnings
                    .push(format!("`--allow-read {folder}` is not passed on: the service has no such folder"));
            }
        }
        if options.jobs.is_some() {
            passed.warnings.push("`--jobs` is not passed on: the service's number of cores decides".into());
        }
        if destination == Destination::Elsewhere {
            passed.warn_of_users_languages(options);
        }
        Ok(passed)
    }

    fn add_choice(&mut self, flag: &str, choice: Option<impl ValueEnum>) {
        if let Some(value) = choice.and_then(|choice| choice.to_possible_value()) {
            self.words.push(format!("{flag} {}", value.get_name()));
        }
    }

    /// The user's own settings may name compilers that only this machine has, so they are not copied unasked.
    fn warn_of_users_languages(&mut self, options: &Options) {
        let mut files = Vec::new();
        if options.languages.is_none() {
            files.extend(users_file("languages.toml"));
        }
        if options.config.has_languages() {
            files.extend(options.config.file.as_ref().map(|file| file.path.clone()));
        }
        for file in files {
            self.warnings.push(format!(
                "the languages in {} are not passed on; put those that the service needs in a file for `--languages`",
                file.display()
            ));
        }
    }
}
