//! `grades.csv`, as Excel opens it: UTF-8 with a byte-order mark, and CRLF.

use std::io::{self, Write};

use super::grade::figure;
use crate::text::visible;
use crate::workflow::grade::Gradebook;

/// A cell that no spreadsheet takes for a formula, even one that splits at `;`.
fn text(cell: &str) -> String {
    let guarded = |part: &str| {
        if part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            format!("'{part}")
        } else {
            part.to_owned()
        }
    };
    visible(cell).split(';').map(guarded).collect::<Vec<_>>().join(";")
}

pub fn write(book: &Gradebook, sink: &mut dyn Write) -> io::Result<()> {
    sink.write_all("\u{FEFF}".as_bytes())?;
    let mut csv = ::csv::WriterBuilder::new().terminator(::csv::Terminator::CRLF).from_writer(sink);
    let problems = book.problems.iter().map(|problem| text(&problem.id));
    csv.write_record(["id".into(), "name".into()].into_iter().chain(problems).chain(["total".into(), "flags".into()]))?;
    for student in &book.students {
        let marks = student.marks.iter().map(|mark| figure(mark.points()));
        let ending = [figure(book.total(student)), text(&book.notes(student).join(" | "))];
        csv.write_record([text(&student.id), text(&student.name)].into_iter().chain(marks).chain(ending))?;
    }
    csv.flush()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_cell_begins_a_formula() {
        assert_eq!(
            ["=1+1", " @x", "a;-b", "\t=x", "O'Neil-박"].map(super::text),
            ["'=1+1", "' @x", "a;'-b", "\\t=x", "O'Neil-박"]
        );
    }
}
