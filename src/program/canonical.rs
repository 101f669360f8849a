//! A source file without its comments and its layout. Two files with the same tokens are the same program.

/// These are one token each, so that `a - -b` differs from `a--b`. `>>` is not, since templates may write `> >`.
const OPERATORS: [&str; 10] = ["++", "--", "&&", "||", "<<", "**", "//", "->", "==", "::"];

// These tokens stand for layout that has a meaning. No token of the code can be mistaken for one.
const LINE_END: &str = "\n";
const INDENT: &str = " >";
const DEDENT: &str = " <";

const PYTHON_TAB_COLUMNS: usize = 8;

/// The rules by which a language's comments, strings and layout are read.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// C, C++, Java, Rust and Go, where `'` encloses one character.
    LikeC,
    JavaScript,
    Python,
    /// Nothing is known of it, so only blank lines and the spaces at the end of a line are layout.
    Unknown,
}

impl Syntax {
    /// The syntax of a [family](super::Language::family) of languages.
    pub fn of(family: &str) -> Self {
        match family {
            "c" | "cpp" | "java" | "rust" | "go" => Self::LikeC,
            "javascript" => Self::JavaScript,
            "python" | "pypy" => Self::Python,
            _ => Self::Unknown,
        }
    }

    /// Splits `code` into tokens. Names and strings stay as they are written.
    pub fn tokens(self, code: &str) -> Vec<&str> {
        match self {
            Self::LikeC | Self::JavaScript => self.brace_tokens(code),
            Self::Python => python_tokens(code),
            Self::Unknown => line_tokens(code),
        }
    }

    /// Where each token of `code` is, leaving out those that stand for layout.
    pub fn token_ranges(self, code: &str) -> Vec<std::ops::Range<usize>> {
        let range_of = |token: &str| {
            let start = token.as_ptr().addr().checked_sub(code.as_ptr().addr())?;
            (start < code.len()).then_some(start..start + token.len())
        };
        self.tokens(code).into_iter().filter_map(range_of).collect()
    }

    fn brace_tokens(self, code: &str) -> Vec<&str> {
        let mut tokens = Vec::new();
        // A line for the preprocessor is the only kind whose end has a meaning.
        let mut is_in_directive = false;
        let mut rest = code;
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '/' if rest.starts_with("//") => line_length(rest),
                '/' if rest.starts_with("/*") => comment_length(rest, "*/"),
                '\\' if rest.starts_with("\\\n") => 2,
                '\n' if is_in_directive => {
                    tokens.push(LINE_END);
                    is_in_directive = false;
                    1
                }
                _ if first.is_whitespace() => first.len_utf8(),
                _ => {
                    is_in_directive |= self == Self::LikeC && first == '#' && !rest.starts_with("#[");
                    let length = self.token_length(rest, first);
                    tokens.push(&rest[..length]);
                    length
                }
            };
            rest = &rest[length..];
        }
        if is_in_directive {
            tokens.push(LINE_END);
        }
        tokens
    }

    /// The length in bytes of the token that `text` begins with, whose first letter is `first`.
    fn token_length(self, text: &str, first: char) -> usize {
        match first {
            // It is a lifetime in Rust, or a separator in a number.
            '\'' if self == Self::LikeC && !begins_character(text) => 1,
            '"' | '\'' | '`' => literal_length(text),
            _ if is_word_letter(first) => word_length(text),
            _ => OPERATORS.iter().find(|operator| text.starts_with(**operator)).map_or(first.len_utf8(), |it| it.len()),
        }
    }
}

pub fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

fn word_length(text: &str) -> usize {
    text.find(|letter| !is_word_letter(letter)).unwrap_or(text.len())
}

/// The length in bytes of the comment that `text` begins with, and that `closer` ends.
pub fn comment_length(text: &str, closer: &str) -> usize {
    const OPENER_LENGTH: usize = 2;
    match text[OPENER_LENGTH..].find(closer) {
        Some(offset) => OPENER_LENGTH + offset + closer.len(),
        None => text.len(),
    }
}

/// The length in bytes of the string, text block or character that `text` begins with.
pub fn literal_length(text: &str) -> usize {
    const MULTILINE_QUOTES: [&str; 3] = ["\"\"\"", "'''", "`"];
    let quote = MULTILINE_QUOTES.into_iter().find(|quote| text.starts_with(quote)).unwrap_or(&text[..1]);
    let mut letters = text.char_indices().skip(quote.len());
    while let Some((offset, letter)) = letters.next() {
        if letter == '\\' {
            letters.next();
        } else if text[offset..].starts_with(quote) {
            return offset + quote.len();
        } else if letter == '\n' && !MULTILINE_QUOTES.contains(&quote) {
            // A stray quote must not hide the lines that follow it.
            return offset;
        }
    }
    text.len()
}

/// Whether the `'` that `text` begins with opens a character, like `'a'` or `'\n'`.
pub fn begins_character(text: &str) -> bool {
    let mut letters = text.chars().skip(1);
    letters.next() == Some('\\') || letters.next() == Some('\'')
}

fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

fn line_tokens(code: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for line in code.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
        tokens.extend(line.split_inclusive(' '));
        tokens.push(LINE_END);
    }
    tokens
}

/// Of a line's indentation, only the block that it puts the line in counts, and not its width.
fn python_tokens(code: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut open_blocks: Vec<usize> = Vec::new();
    let mut rest = code;
    while !rest.is_empty() {
        let columns = indentation(rest);
        let statement;
        (statement, rest) = python_line(rest);
        // A string that stands alone is a docstring, which is a comment to whoever runs the program.
        let is_docstring = matches!(statement[..], [only] if only.starts_with(['"', '\'']));
        if statement.is_empty() || is_docstring {
            continue;
        }
        while open_blocks.pop_if(|block| *block > columns).is_some() {
            tokens.push(DEDENT);
        }
        if columns > open_blocks.last().copied().unwrap_or(0) {
            open_blocks.push(columns);
            tokens.push(INDENT);
        }
        tokens.extend(statement);
        tokens.push(LINE_END);
    }
    tokens
}

fn indentation(line: &str) -> usize {
    let mut columns = 0usize;
    for letter in line.chars() {
        match letter {
            ' ' => columns += 1,
            '\t' => columns = (columns + 1).next_multiple_of(PYTHON_TAB_COLUMNS),
            _ => break,
        }
    }
    columns
}

/// Returns the tokens of the first line, which goes on inside brackets and after a backslash, and the text after it.
fn python_line(code: &str) -> (Vec<&str>, &str) {
    let mut tokens = Vec::new();
    let mut open_brackets = 0usize;
    let mut rest = code;
    while let Some(first) = rest.chars().next() {
        match first {
            '(' | '[' | '{' => open_brackets += 1,
            ')' | ']' | '}' => open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }
        let length = match first {
            '\n' if open_brackets == 0 => return (tokens, &rest[1..]),
            '#' => line_length(rest),
            '\\' if rest.starts_with("\\\n") => 2,
            _ if first.is_whitespace() => first.len_utf8(),
            _ => {
                let length = Syntax::Python.token_length(rest, first);
                tokens.push(&rest[..length]);
                length
            }
        };
        rest = &rest[length..];
    }
    (tokens, rest)
}

#[cfg(test)]
mod tests {
    use super::Syntax::{self, JavaScript, LikeC, Python, Unknown};

    #[test]
    fn comments_and_layout_do_not_count() {
        for (syntax, first, second) in [
            (
                LikeC,
                "#include <a>\nint f(){return 1+2;}",
                "// me\n#include<a> // b\nint f ()\n{ /* ' */ return 1 + 2; }",
            ),
            (LikeC, "vector<vector<int>> a; c = '\"'; // x", "vector<vector<int> > a;\nc='\"';"),
            (LikeC, "fn f<'a>(x: &u8) {} // it's", "fn f<'a> (x : &u8) { }"),
            (Python, "if a:\n    f(1, 2)\ng()", "'''By me.\n'''\nif a : # it's\n\n\tf(1,\n  2)\n  # b\ng( )\n"),
            (Python, "a = 1 + 2", "a = 1 + \\\n  2"),
            (Unknown, "echo a\necho b", "echo a  \n\necho b\n"),
        ] {
            assert_eq!(syntax.tokens(first), syntax.tokens(second));
        }
    }

    #[test]
    fn strings_names_and_meaningful_layout_do_count() {
        for (syntax, first, second) in [
            (LikeC, "puts(\"a b\");", "puts(\"a  b\");"),
            (LikeC, "puts(\"// a\");", "puts(\"// b\");"),
            (LikeC, "c = ' ';", "c = '\t';"),
            (LikeC, "int a;", "int b;"),
            (LikeC, "a - -b", "a--b"),
            (LikeC, "#define A 1\n+2", "#define A 1 +2"),
            (JavaScript, "f('a // b')", "f('a // c')"),
            (JavaScript, "f(`\n a`)", "f(`\na`)"),
            (Python, "for a in b:\n  f()\n  g()", "for a in b:\n  f()\ng()"),
            (Python, "print(a // 2)", "print(a // 3)"),
            (Python, "print('# a')", "print('# b')"),
            (Python, "a = '''\n b'''", "a = '''\nb'''"),
            (Unknown, "echo $# a", "echo $# b"),
        ] {
            assert_ne!(syntax.tokens(first), syntax.tokens(second));
        }
    }

    proptest::proptest! {
        #[test]
        fn every_token_of_any_text_has_a_letter(code in "[ \t\n'\"`\\\\/*#(é가a)]{0,24}") {
            for syntax in [LikeC, JavaScript, Python, Unknown] {
                assert!(Syntax::tokens(syntax, &code).iter().all(|token| !token.is_empty()));
            }
        }
    }
}
