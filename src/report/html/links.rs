//! Links within the gradebook. Each mark has a hidden panel with its details, which a link to it opens.

use maud::{Markup, html};

use crate::text::visible;
use crate::workflow::grade::GradedStudent;

/// Returns the HTML id of the panel for one student's mark on one problem.
pub fn panel_id(student: &GradedStudent, problem_index: usize) -> String {
    format!("m{}-{problem_index}", student.order)
}

pub fn link_to_panel(student: &GradedStudent, problem_index: usize, text: &str) -> Markup {
    html! { a href={ "#" (panel_id(student, problem_index)) } { (visible(text)) } }
}
