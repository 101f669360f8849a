//! Finds the lines at the start of a C++ source that can be compiled ahead, without changing what they mean.

/// The pragmas that set the compiler's options. A precompiled header does not carry those over faithfully.
const OPTION_PRAGMAS: [&str; 2] = ["GCC optimize", "GCC target"];
/// The pragmas of Microsoft's compiler that people paste, and that GCC ignores.
const IGNORED_PRAGMAS: [&str; 2] = ["comment", "warning"];

/// Each preamble holds a copy of the shorter ones' lines, so there must not be very many.
const MAX_DIRECTIVES: usize = 64;

/// One line of a preamble, without a comment at its end.
#[derive(Clone, Debug, PartialEq)]
enum Directive {
    /// `#include <NAME>`, with that name.
    Include(String),
    OptionPragma(String),
    /// A `#define`, or a pragma that is ignored.
    Other(String),
}

/// The first directives of a source, up to one that includes a header of the system.
#[derive(Clone, Debug, PartialEq)]
pub struct Preamble {
    directives: Vec<Directive>,
    /// How many bytes of the source it takes, with its comments and its last line end.
    length: usize,
}

impl Preamble {
    /// Every preamble that `text` begins with, from the shortest to the longest.
    pub fn all_of(text: &str) -> Vec<Self> {
        let mut preambles = Vec::new();
        let mut directives = Vec::new();
        let mut rest = text;
        while directives.len() < MAX_DIRECTIVES
            && let Some(code) = skip_comments(rest)
            && let Some((line, after)) = split_line(code)
            && let Some(directive) = Directive::read(line)
        {
            rest = after;
            let is_include = matches!(directive, Directive::Include(_));
            directives.push(directive);
            if is_include {
                preambles.push(Self { directives: directives.clone(), length: text.len() - rest.len() });
            }
        }
        preambles
    }

    /// The header that its last line includes.
    pub fn last_header(&self) -> &str {
        match self.directives.last() {
            Some(Directive::Include(name)) => name,
            _ => "",
        }
    }

    pub fn is_one_line(&self) -> bool {
        self.directives.len() == 1
    }

    pub fn sets_options(&self) -> bool {
        self.option_pragmas().next().is_some()
    }

    fn option_pragmas(&self) -> impl Iterator<Item = &Directive> {
        self.directives.iter().filter(|directive| matches!(directive, Directive::OptionPragma(_)))
    }

    /// The text of a header that stands for this preamble. It leaves the compiler's options as it found them.
    pub fn header(&self) -> String {
        let lines: String = self.directives.iter().map(Directive::line).collect();
        if self.sets_options() { format!("#pragma GCC push_options\n{lines}#pragma GCC pop_options\n") } else { lines }
    }

    /// `text`, which begins with this preamble, with the header `name` in the preamble's place. Every later line keeps its number.
    pub fn replace_in(&self, text: &str, name: &str) -> String {
        let (preamble, rest) = text.split_at(self.length);
        let mut replaced = format!("#include <{name}>\n");
        replaced.extend(self.option_pragmas().map(Directive::line));
        let missing_lines = preamble.lines().count() - replaced.lines().count();
        replaced + &"\n".repeat(missing_lines) + rest
    }
}

impl Directive {
    fn read(line: &str) -> Option<Self> {
        let body = line.strip_prefix('#')?.trim_ascii_start();
        if let Some(included) = body.strip_prefix("include") {
            let (name, rest) = included.trim_ascii_start().strip_prefix('<')?.split_once('>')?;
            let rest = rest.trim_ascii();
            return (rest.is_empty() || rest.starts_with("//")).then(|| Self::Include(name.to_owned()));
        }
        // Such a comment may go on in the next line.
        if body.contains("/*") {
            return None;
        }
        let text = body.trim_ascii_end().to_owned();
        let words = body.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        let is_pragma = |names: &[&str]| names.iter().any(|name| words.starts_with(&format!("pragma {name}")));
        if is_pragma(&OPTION_PRAGMAS) {
            Some(Self::OptionPragma(text))
        } else if is_pragma(&IGNORED_PRAGMAS) || words.starts_with("define ") {
            Some(Self::Other(text))
        } else {
            None
        }
    }

    fn line(&self) -> String {
        match self {
            Self::Include(name) => format!("#include <{name}>\n"),
            Self::OptionPragma(text) | Self::Other(text) => format!("#{text}\n"),
        }
    }
}

/// The first line of `text` and what follows it, unless the compiler may see that line's end elsewhere.
fn split_line(text: &str) -> Option<(&str, &str)> {
    let (line, rest) = text.split_once('\n')?;
    let content = line.trim_ascii_end();
    // `??/` is an old spelling of the backslash, and a carriage return ends a line by itself too.
    let is_plain = !content.ends_with('\\') && !content.ends_with("??/") && !content.contains('\r');
    is_plain.then_some((line, rest))
}

/// `text` without the white space and comments at its start, or `None` if a comment has no plain end.
fn skip_comments(mut text: &str) -> Option<&str> {
    loop {
        text = text.trim_ascii_start();
        if text.starts_with("//") {
            (_, text) = split_line(text)?;
        } else if let Some(opened) = text.strip_prefix("/*") {
            let (comment, rest) = opened.split_once("*/")?;
            // A backslash could join a `*` and a `/` on two lines.
            if comment.lines().any(|line| line.trim_ascii_end().ends_with("*\\")) {
                return None;
            }
            text = rest;
        } else {
            return Some(text);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_preamble_ends_at_the_first_line_that_is_not_plain() {
        for (text, longest) in [
            ("// x\n/* y\n */ # include<a> // z\r\n", Some("#include <a>\n")),
            (
                "#define N 1\n#include <a>\n#include <b>\n#define M 2\n",
                Some("#define N 1\n#include <a>\n#include <b>\n"),
            ),
            ("#include <a>\n#include \"b\"\n#include <c>\n", Some("#include <a>\n")),
            ("#include <a>\nusing namespace std;\n#include <b>\n", Some("#include <a>\n")),
            ("// x \\\n#include <a>\n", None),
            ("// x\r#define N\n#include <a>\n", None),
            ("#define N \\\n#include <a>\n", None),
            ("#define N /*\n#include <a>\n*/\n", None),
            ("#ifdef N\n#include <a>\n#endif\n", None),
            ("#pragma pack(1)\n#include <a>\n", None),
            ("#include <a> int x;\n", None),
        ] {
            assert_eq!(Preamble::all_of(text).last().map(Preamble::header).as_deref(), longest, "{text}");
        }
    }

    #[test]
    fn a_very_long_preamble_is_cut_short() {
        assert_eq!(Preamble::all_of(&"#include <a>\n".repeat(10_000)).len(), MAX_DIRECTIVES);
    }

    #[test]
    fn options_are_set_again_after_the_header_and_lines_keep_their_numbers() {
        let text = "/* a\n b */\n#pragma GCC target(\"avx2\")\n#define N 1\n#include <a>\nint x;\n";
        let preamble = &Preamble::all_of(text)[0];
        assert_eq!(preamble.replace_in(text, "p.h"), "#include <p.h>\n#pragma GCC target(\"avx2\")\n\n\n\nint x;\n");
        assert!(preamble.header().ends_with("#include <a>\n#pragma GCC pop_options\n"));
    }
}
