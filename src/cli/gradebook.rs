//! Writes a gradebook's files, for `grade` and `merge`.

use std::fs;
use std::io::{self, BufWriter, Write};

use super::{Exit, Output};
use crate::batch::Event;
use crate::diagnostic::Result;
use crate::report::{Page, csv, grade as view, html, results};
use crate::store::{StagedFile, write_atomically};
use crate::workflow::grade::{self, Gradebook, GradingFolder};

pub fn publish(book: &Gradebook, state: &GradingFolder, output: &Output) -> Result<Exit> {
    output.progress.follow(&Event::Working("writing the gradebook"));
    let stage = |name: &str, write: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
        StagedFile::filled(&state.out.join(name), |file| {
            let mut buffered = BufWriter::new(file);
            write(&mut buffered).and_then(|()| buffered.flush())
        })
    };
    // All three are complete before any replaces the last run's.
    let files = [
        stage("results.json", &|sink| results::write(book, None, sink))?,
        stage("grades.csv", &|sink| csv::write(book, sink))?,
        stage("index.html", &|sink| html::gradebook(book, sink))?,
    ];
    let (mut last_run, names, folder) = (state.last_run(), view::feedback_names(book), state.out.join("feedback"));
    for (student, name) in book.students.iter().zip(&names) {
        let (path, text) = (folder.join(name), view::feedback(book, student));
        if fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
            write_atomically(&path, &text.as_bytes().into())?;
        }
    }
    let current: std::collections::HashSet<&String> = names.iter().collect();
    last_run
        .feedback_files
        .iter()
        .filter(|old| !current.contains(old) && !old.contains('/'))
        .for_each(|old| drop(fs::remove_file(folder.join(old))));
    files.into_iter().try_for_each(StagedFile::commit)?;
    state.keep_book(book)?;

    let changes = grade::changes(&mut last_run, book);
    last_run.feedback_files = names;
    state.save_last_run(&last_run)?;
    let mut page = Page::new();
    view::show(&mut page, book, &changes, &state.out);
    output.progress.clear();
    output.show(&mut page);
    output.export_streamed(|sink| results::write(book, Some(&changes), sink))?;
    Ok(if book.empty_marks() > 0 { Exit::JudgeFailed } else { Exit::Accepted })
}
