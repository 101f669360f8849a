//! Pages that need no network: a class's gradebook, and one solution's report.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::grade::figure;
use super::{Page, check};
use crate::text::{count, visible};
use crate::units::trimmed;
use crate::verdict::Verdict;
use crate::workflow::grade::{Gradebook, GradedStudent};

const BARS: usize = 10;
const MOST_ROWS: usize = 10;

pub fn escape(text: &str) -> String {
    quick_xml::escape::escape(visible(text)).replace('[', "&#91;")
}

fn begin(sink: &mut dyn Write, title: &str) -> io::Result<()> {
    let (title, style) = (escape(title), include_str!("html/page.css"));
    let policy = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
    write!(
        sink,
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">"
    )?;
    writeln!(
        sink,
        "<meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\"><title>{title}</title>\n<style>{style}</style>\n<h1>{title}</h1>"
    )
}

pub fn single(title: &str, page: Page) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    begin(&mut bytes, title)?;
    writeln!(bytes, "<pre>{}</pre></html>", page.html())?;
    Ok(bytes)
}

pub fn gradebook(book: &Gradebook, sink: &mut dyn Write) -> io::Result<()> {
    begin(
        sink,
        &format!(
            "Gradebook: {}",
            book.problems.iter().map(|problem| problem.id.as_str()).collect::<Vec<_>>().join(", ")
        ),
    )?;
    let mut totals: Vec<f64> = book.students.iter().filter_map(|student| book.total(student)).collect();
    totals.sort_by(f64::total_cmp);
    let middle = totals
        .get(totals.len() / 2)
        .zip(totals.get(totals.len().saturating_sub(1) / 2))
        .map(|(upper, lower)| (upper + lower) / 2.0);
    let median = middle.map_or(String::new(), |median| {
        format!(" · median {} of {}", trimmed(median, 2), trimmed(book.max_total(), 2))
    });
    let (students, empty) = (count(book.students.len(), "student"), count(book.empty_marks(), "empty mark"));
    writeln!(
        sink,
        "<p>{students}{median} · {empty}. This page shows hidden tests: hand out only the files in feedback/.</p>"
    )?;
    book.warnings.iter().try_for_each(|warning| writeln!(sink, "<p class=\"warn\">{}</p>", escape(warning)))?;
    write!(sink, "<div class=\"panels\">")?;
    spread(sink, &totals, book.max_total())?;
    hardest_tests(sink, book)?;
    writeln!(sink, "</div>")?;
    like_failures(sink, book)?;
    grid(sink, book)?;
    book.students.iter().try_for_each(|student| details(sink, book, student))?;
    writeln!(sink, "<script>{}</script></html>", include_str!("html/sort.js"))
}

fn bar(part: usize, whole: usize) -> String {
    format!(
        "<td class=\"bar\"><span style=\"width:{}%\"></span></td><td class=\"n\">{part}</td>",
        100 * part / whole.max(1)
    )
}

fn spread(sink: &mut dyn Write, totals: &[f64], max: f64) -> io::Result<()> {
    let mut counts = [0; BARS];
    totals.iter().for_each(|total| counts[((total * BARS as f64 / max) as usize).min(BARS - 1)] += 1);
    write!(sink, "<section id=\"spread\"><h2>Spread of totals</h2><table>")?;
    for (index, &students) in counts.iter().enumerate().rev() {
        let from = trimmed(max * index as f64 / BARS as f64, 1);
        write!(
            sink,
            "<tr><td class=\"n\">from {from}</td>{}</tr>",
            bar(students, counts.into_iter().max().unwrap_or(0))
        )?;
    }
    writeln!(sink, "</table></section>")
}

fn hardest_tests(sink: &mut dyn Write, book: &Gradebook) -> io::Result<()> {
    let mut failures = BTreeMap::<(usize, usize, &str), usize>::new();
    for (problem, mark) in book.students.iter().flat_map(|student| student.marks.iter().enumerate()) {
        for (index, test) in mark.report.tests.iter().enumerate().filter(|(_, test)| test.verdict.is_failure()) {
            *failures.entry((problem, index, &test.name)).or_default() += 1;
        }
    }
    let mut failures = Vec::from_iter(failures);
    failures.sort_by_key(|(_, students)| std::cmp::Reverse(*students));
    write!(sink, "<section id=\"hardest\"><h2>Tests most often failed</h2><table>")?;
    for ((problem, _, test), students) in failures.iter().take(MOST_ROWS) {
        write!(
            sink,
            "<tr><td>{}</td><td>{}</td>{}</tr>",
            escape(&book.problems[*problem].id),
            escape(test),
            bar(*students, book.students.len())
        )?;
    }
    writeln!(sink, "</table>{}</section>", if failures.is_empty() { "<p>None.</p>" } else { "" })
}

fn link(student: &GradedStudent, problem: usize, text: &str) -> String {
    format!("<a href=\"#m{}-{problem}\">{}</a>", student.order, escape(text))
}

/// Students whose first failure is the same test with the same message.
fn like_failures(sink: &mut dyn Write, book: &Gradebook) -> io::Result<()> {
    let mut groups = BTreeMap::<(usize, String), Vec<&GradedStudent>>::new();
    for student in &book.students {
        for (problem, mark) in student
            .marks
            .iter()
            .enumerate()
            .filter(|(_, mark)| !matches!(mark.report.verdict, Verdict::Ac | Verdict::Missing))
        {
            groups
                .entry((problem, format!("{}: {}", mark.report.verdict, mark.report.reason())))
                .or_default()
                .push(student);
        }
    }
    let mut groups: Vec<_> = groups.into_iter().filter(|(_, students)| students.len() > 1).collect();
    groups.sort_by_key(|(_, students)| std::cmp::Reverse(students.len()));
    write!(
        sink,
        "<section id=\"alike\"><h2>The same failure</h2>{}",
        if groups.is_empty() { "<p>No two students fail alike.</p>" } else { "" }
    )?;
    for ((problem, failure), students) in groups.iter().take(3 * MOST_ROWS) {
        let links: Vec<String> = students.iter().map(|student| link(student, *problem, &student.name)).collect();
        let (id, failure) = (escape(&book.problems[*problem].id), escape(failure));
        writeln!(
            sink,
            "<details><summary><b>{} students</b> · {id} · {failure}</summary><p>{}</p></details>",
            students.len(),
            links.join(", ")
        )?;
    }
    writeln!(sink, "</section>")
}

fn grid(sink: &mut dyn Write, book: &Gradebook) -> io::Result<()> {
    let heads = ["id", "name"]
        .into_iter()
        .chain(book.problems.iter().map(|problem| problem.id.as_str()))
        .chain(["total", "flags"]);
    let heads: String = heads.map(|head| format!("<th><button>{}</button></th>", escape(head))).collect();
    writeln!(
        sink,
        "<h2>Marks</h2><p>Sort by a heading; open a mark for its diffs.</p><table id=\"grid\"><thead><tr>{heads}</tr></thead><tbody>"
    )?;
    for student in &book.students {
        write!(sink, "<tr><td>{}</td><td>{}</td>", escape(&student.id), escape(&student.name))?;
        for (problem, mark) in student.marks.iter().enumerate() {
            let class = match mark.points() {
                None => "empty",
                Some(points) if points >= mark.report.score.max => "full",
                Some(points) => {
                    if points > 0.0 {
                        "part"
                    } else {
                        "none"
                    }
                }
            };
            let text = format!(
                "{} {}{}",
                figure(mark.points()),
                mark.report.verdict,
                if mark.overridden.is_some() { " *" } else { "" }
            );
            write!(
                sink,
                "<td class=\"{class}\" data-n=\"{}\">{}</td>",
                mark.points().unwrap_or(-1.0),
                link(student, problem, text.trim())
            )?;
        }
        let total = book.total(student);
        writeln!(
            sink,
            "<td class=\"n\" data-n=\"{}\">{}</td><td>{}</td></tr>",
            total.unwrap_or(-1.0),
            figure(total),
            escape(&book.notes(student).join(" | "))
        )?;
    }
    writeln!(sink, "</tbody></table>")
}

fn details(sink: &mut dyn Write, book: &Gradebook, student: &GradedStudent) -> io::Result<()> {
    for (index, (mark, problem)) in student.marks.iter().zip(&book.problems).enumerate() {
        let mut page = Page::of_width(110);
        check::whole(&mut page, &mark.report, true);
        let title = escape(&format!("{} · {} · {}", student.name, problem.id, figure(mark.points())));
        writeln!(
            sink,
            "<aside id=\"m{}-{index}\"><a class=\"close\" href=\"#closed\">Close</a><h2>{title}</h2><pre>{}</pre></aside>",
            student.order,
            page.html()
        )?;
    }
    Ok(())
}
