//! A progress bar on stderr, when that is a terminal.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::batch::Event;
use crate::text::{clip, visible};

const SPINNER_TEMPLATE: &str = "{spinner} {wide_msg}";
const BAR_TEMPLATE: &str = "{spinner} [{bar:20}] {pos}/{len}, {eta} left {wide_msg}";

/// Shows what pansa is working on, and how far it has come. The bar disappears when this is dropped.
pub struct Progress {
    /// There is no bar unless stderr is a terminal.
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new() -> Self {
        let bar = if io::stderr().is_terminal() { Some(ProgressBar::no_length()) } else { None };
        Self { bar }
    }

    /// Updates the bar for `event`.
    pub fn update(&self, event: &Event<'_>) {
        let Some(bar) = &self.bar else { return };
        match *event {
            Event::Working(label) => begin_stage(bar, SPINNER_TEMPLATE, label),
            Event::Started(label, steps) => {
                bar.reset();
                bar.set_length(steps as u64);
                begin_stage(bar, BAR_TEMPLATE, label);
            }
            Event::Advanced => bar.inc(1),
            Event::Judged(_) | Event::Restarted => {}
        }
    }

    /// Writes `text` to stdout, above the bar.
    pub fn print(&self, text: &str) -> io::Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        self.suspend(|| anstream::stdout().write_all(text.as_bytes()))
    }

    /// Hides the bar while `print` runs, so that the two do not write over each other.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    /// Removes the bar from the terminal.
    pub fn clear(&self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}

/// Gives the bar the look and the label of the next stage of the work, and keeps its spinner turning.
fn begin_stage(bar: &ProgressBar, template: &str, label: &str) {
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style.progress_chars("=> "));
    }
    bar.set_message(clip(&visible(label), 200));
    bar.enable_steady_tick(Duration::from_millis(100));
}
