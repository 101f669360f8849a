//! HTML pages that need no network: a class's gradebook, one solution's report, a problem's matrix and its statement.
//!
//! All markup is made by `maud`, which escapes every value that is put into it. `PreEscaped` is only
//! for pansa's own style sheet and script, and for a statement, which its Markdown library escapes. Text from users also goes through `text::visible`, which
//! spells out characters that could hide or reorder what is shown.

mod attention;
mod code;
mod document;
mod gradebook;
mod identical;
mod links;
mod overview;
mod panel;
mod plot;
mod statement;
mod stream;
mod verify;

pub use document::single;
pub use gradebook::gradebook;
pub use statement::statement;
pub use verify::verifications;
