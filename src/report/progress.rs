//! A progress bar on stderr, when that is a terminal.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::batch::Event;
use crate::text::{clip, visible};

pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn new() -> Self {
        Self(std::io::stderr().is_terminal().then(ProgressBar::no_length))
    }

    pub fn follow(&self, event: &Event<'_>) {
        let Some(bar) = &self.0 else { return };
        let (label, template) = match *event {
            Event::Working(label) => (label, "{spinner} {wide_msg}"),
            Event::Started(label, length) => {
                bar.reset();
                bar.set_length(length as u64);
                (label, "{spinner} [{bar:20}] {pos}/{len}, {eta} left {wide_msg}")
            }
            Event::Advanced => return bar.inc(1),
            Event::Judged(_) => return,
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style.progress_chars("=> "));
        }
        bar.set_message(clip(&visible(label), 200));
        bar.enable_steady_tick(Duration::from_millis(100));
    }

    /// Writes to stdout, above the bar. A reader that has gone is no reason to change the exit code.
    pub fn print(&self, text: &str) {
        if !text.is_empty() {
            self.suspend(|| drop(anstream::stdout().write_all(text.as_bytes())));
        }
    }

    pub fn suspend(&self, print: impl FnOnce()) {
        match &self.0 {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    pub fn clear(&self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
