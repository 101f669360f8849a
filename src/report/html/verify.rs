//! The page of `pansa verify --report html=FILE`.

use maud::{Markup, html};

use super::document::document;
use crate::report::matrix::{self, MatrixCell};
use crate::text::visible;
use crate::units::{Size, Time};
use crate::verdict::Verdict;
use crate::workflow::verify::Verification;

pub fn verifications(verifications: &[Verification]) -> String {
    let content = html! {
        @for verification in verifications {
            h2 { (visible(&verification.problem)) }
            ul {
                (findings("fault", "bad", &verification.faults))
                (findings("warning", "warn", &verification.warnings))
                (findings("proved", "good", &verification.proved))
            }
            div.matrix { (table(verification)) } "\n"
        }
    };
    document("pansa verify", content).into_string() + "\n"
}

fn findings(word: &str, class: &str, sentences: &[String]) -> Markup {
    html! {
        @for sentence in sentences {
            li { span.bold.(class) { (word) ": " } (visible(sentence)) } "\n"
        }
    }
}

fn table(verification: &Verification) -> Markup {
    html! {
        table {
            thead { tr {
                td {}
                @for solution in &verification.rows { th scope="col" { (visible(&solution.report.solution)) } }
            } }
            tbody {
                tr.bold {
                    th scope="row" { "Verdict" }
                    @for solution in &verification.rows {
                        td.(class_of(solution.report.verdict)) {
                            (solution.report.verdict.to_string()) (if solution.faults.is_empty() { " ✓" } else { " ✗" })
                        }
                    }
                }
                tr.bold {
                    th scope="row" { "Score" }
                    @for scores in &verification.scores { td { (matrix::score_text(scores.total)) } }
                }
                @for row in matrix::rows(verification) {
                    "\n" tr.bold[row.is_group] {
                        th scope="row" { ("\u{2003}".repeat(row.depth)) (visible(&row.label)) }
                        @for cell in &row.cells { td.(class_of(cell.verdict)) title=[usage(cell)] { (cell.text) } }
                    }
                }
            }
        }
    }
}

fn usage(cell: &MatrixCell) -> Option<String> {
    cell.measured.map(|measured| format!("{}, {}", Time(measured.cpu), Size(measured.memory)))
}

fn class_of(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Ac => "full",
        Verdict::Skip => "dim",
        Verdict::Tle | Verdict::Mle | Verdict::Ole => "part",
        Verdict::Je => "empty",
        _ => "none",
    }
}
