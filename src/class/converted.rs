//! Turns files that hold a program in another form into source files: notebooks, and sources that were saved as text.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::problem::has_any_extension;
use crate::program::Languages;
use crate::text::text_of;

/// The parts of a Jupyter notebook that say what it runs.
#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
    #[serde(default)]
    metadata: NotebookMetadata,
}

#[derive(Default, Deserialize)]
struct NotebookMetadata {
    language_info: Option<LanguageInfo>,
}

#[derive(Deserialize)]
struct LanguageInfo {
    name: String,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: CellText,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum CellText {
    Whole(String),
    Lines(Vec<String>),
}

/// The name of the source file that `path` can be turned into, if there is one.
pub fn source_name(path: &Path, languages: &Languages) -> Option<PathBuf> {
    if is_notebook(path) {
        return Some(path.with_extension("py"));
    }
    // Notepad adds `.txt` to a name, and some course sites accept nothing else.
    let shortened = path.with_extension("");
    let is_source = languages.rows.iter().any(|language| language.is_source_or_header(&shortened));
    if has_any_extension(path, &["txt"]) && is_source { Some(shortened) } else { None }
}

/// The source code in the file at `path`, which has a [`source_name`]. The error says why there is none.
pub fn source_code(path: &Path, bytes: Vec<u8>) -> Result<Vec<u8>, String> {
    if is_notebook(path) { code_cells(&text_of(&bytes)).map(String::into_bytes) } else { Ok(bytes) }
}

/// Tells the teacher how the file at `original` was read.
pub fn describe(original: &Path, source: &Path) -> String {
    let what = if is_notebook(original) { "the code cells of " } else { "" };
    format!("pansa read {what}{} as {}", original.display(), source.display())
}

fn is_notebook(path: &Path) -> bool {
    has_any_extension(path, &["ipynb"])
}

/// A notebook's code cells, one after another, as a Python program.
fn code_cells(json: &str) -> Result<String, String> {
    let notebook: Notebook = serde_json::from_str(json).map_err(|error| format!("it is a broken notebook: {error}"))?;
    if let Some(language) = notebook.metadata.language_info
        && !language.name.eq_ignore_ascii_case("python")
    {
        return Err("it is a notebook in another language than Python".into());
    }
    let mut program = String::new();
    for cell in notebook.cells.into_iter().filter(|cell| cell.cell_type == "code") {
        let text = match cell.source {
            CellText::Whole(text) => text,
            CellText::Lines(lines) => lines.concat(),
        };
        for line in text.lines() {
            // Such a line is a command to Jupyter, as in `%time` or `!pip install`, and is not Python.
            if line.starts_with(['%', '!']) {
                program.push_str("# ");
            }
            program.push_str(line);
            program.push('\n');
        }
    }
    Ok(program)
}

#[cfg(test)]
mod tests {
    use super::code_cells;

    #[test]
    fn a_notebook_gives_its_code_cells_without_jupyters_commands() {
        let json = r#"{"cells": [
            {"cell_type": "markdown", "source": ["Homework 1"]},
            {"cell_type": "code", "source": ["!pip install x\n", "a = 7 % 4"], "outputs": []},
            {"cell_type": "code", "source": "print(a)"}]}"#;
        assert_eq!(code_cells(json).unwrap(), "# !pip install x\na = 7 % 4\nprint(a)\n");
        assert!(code_cells(r#"{"cells": [], "metadata": {"language_info": {"name": "R"}}}"#).is_err());
        assert!(code_cells("<html>").unwrap_err().contains("broken notebook"));
    }
}
