//! Writes a statement as the LaTeX that a Kattis package needs.

use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};

use super::statement::Statement;

/// The name that the picture with this address has in the package.
pub fn image_name(statement: &Statement, address: &str) -> Option<String> {
    let (index, (_, image)) = statement.images.iter().enumerate().find(|(_, (known, _))| *known == address)?;
    Some(format!("picture{}.{}", index + 1, image.extension))
}

pub fn latex(statement: &Statement) -> String {
    let mut writer =
        LatexWriter { statement, text: String::new(), is_in_code: false, is_first_cell: false, closers: Vec::new() };
    writer.text = format!("\\problemname{{{}}}\n\n", escaped(&statement.title));
    for event in &statement.events {
        writer.event(event);
    }
    writer.text
}

struct LatexWriter<'a> {
    statement: &'a Statement,
    text: String,
    is_in_code: bool,
    is_first_cell: bool,
    /// What ends each element that is open, from the outermost to the innermost.
    closers: Vec<String>,
}

impl LatexWriter<'_> {
    fn event(&mut self, event: &Event<'_>) {
        let piece = match event {
            Event::Start(tag) => {
                let (opener, closer) = self.brackets_of(tag);
                self.closers.push(closer);
                opener
            }
            Event::End(tag) => {
                self.is_in_code &= *tag != TagEnd::CodeBlock;
                self.closers.pop().unwrap_or_default()
            }
            // The space keeps code from ending its own block.
            Event::Text(text) if self.is_in_code => text.replace("\\end{verbatim}", "\\end {verbatim}"),
            Event::Text(text) => escaped(text),
            Event::Code(code) => format!("\\texttt{{{}}}", escaped(code)),
            Event::InlineMath(formula) => format!("${formula}$"),
            Event::DisplayMath(formula) => format!("\\[{formula}\\]"),
            Event::HardBreak => "\\\\{}\n".into(),
            Event::Rule => "\\medskip\n\n".into(),
            _ => "\n".into(),
        };
        self.text += &piece;
    }

    /// What comes before an element's contents, and what after.
    fn brackets_of(&mut self, tag: &Tag<'_>) -> (String, String) {
        let pair = |opener: &str, closer: &str| (opener.to_owned(), closer.to_owned());
        let environment = |name: &str| (format!("\n\\begin{{{name}}}\n"), format!("\\end{{{name}}}\n\n"));
        match tag {
            Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. } => pair("\\section*{", "}\n\n"),
            Tag::Heading { .. } => pair("\\subsection*{", "}\n\n"),
            Tag::Emphasis => pair("\\emph{", "}"),
            Tag::Strong => pair("\\textbf{", "}"),
            Tag::Strikethrough => pair("\\sout{", "}"),
            Tag::BlockQuote(_) => environment("quote"),
            Tag::List(Some(_)) => environment("enumerate"),
            Tag::List(None) => environment("itemize"),
            Tag::Item => pair("\\item{} ", "\n"),
            Tag::CodeBlock(_) => {
                self.is_in_code = true;
                environment("verbatim")
            }
            Tag::Link { dest_url, .. } if dest_url.starts_with("http") => {
                (String::new(), format!(" (\\texttt{{{}}})", escaped(dest_url)))
            }
            Tag::Link { .. } => pair("", ""),
            Tag::Image { dest_url, .. } => match image_name(self.statement, dest_url) {
                Some(name) => (
                    format!("\n\\begin{{center}}\\includegraphics[width=0.6\\textwidth]{{{name}}}\n\n"),
                    "\\end{center}\n".into(),
                ),
                None => pair("", ""),
            },
            Tag::Table(columns) => (
                format!("\\begin{{tabular}}{{|{}}}\n\\hline\n", "l|".repeat(columns.len())),
                "\\end{tabular}\n\n".into(),
            ),
            Tag::TableHead | Tag::TableRow => {
                self.is_first_cell = true;
                pair("", " \\\\ \\hline\n")
            }
            Tag::TableCell => pair(if std::mem::take(&mut self.is_first_cell) { "" } else { " & " }, ""),
            _ => pair("", "\n\n"),
        }
    }
}

/// `text` with every character that LaTeX would obey made into one that it prints.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        match letter {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => escaped.extend(['\\', letter]),
            '\\' => escaped += "\\textbackslash{}",
            '^' => escaped += "\\textasciicircum{}",
            '~' => escaped += "\\textasciitilde{}",
            '<' | '>' | '|' => escaped.extend(['$', letter, '$']),
            '≤' => escaped += "$\\le$",
            '≥' => escaped += "$\\ge$",
            '≠' => escaped += "$\\ne$",
            _ if letter.is_control() && letter != '\n' => escaped.push(' '),
            _ => escaped.push(letter),
        }
    }
    escaped
}
