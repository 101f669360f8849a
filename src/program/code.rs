//! Reads source code in the style of C, such as Java, Go or Rust, without parsing it.

use std::collections::BTreeSet;

use super::canonical::{Syntax, is_word_letter};

/// The words after which a type's name is defined.
const TYPE_KEYWORDS: [&str; 7] = ["class", "struct", "union", "enum", "interface", "record", "type"];
/// These look like a function's name, since brackets and a block follow them.
const CONTROL_KEYWORDS: [&str; 7] = ["if", "for", "while", "switch", "catch", "func", "synchronized"];
/// A statement that has one of these words defines no variable.
const DECLARING_KEYWORDS: [&str; 6] = ["extern", "typedef", "using", "import", "package", "friend"];
/// A function's parameters, and what stands between them and its body, are searched this far.
const MAX_SIGNATURE_TOKENS: usize = 200;

/// The names in one file. Words in comments and strings do not count.
///
/// It serves only to choose which file to offer to a compiler, which has the last word.
#[derive(Default)]
pub struct Outline {
    pub mentions: BTreeSet<String>,
    /// The functions, types and global variables that the file seems to define.
    pub definitions: BTreeSet<String>,
}

impl Outline {
    pub fn of(code: &str) -> Self {
        let tokens = tokenize(code);
        let mut outline = Self::default();
        let mut open_braces = 0usize;
        let mut open_brackets = 0usize;
        let mut only_declares = false;
        for (index, &token) in tokens.iter().enumerate() {
            match token {
                "{" => open_braces += 1,
                "}" => open_braces = open_braces.saturating_sub(1),
                "(" | "[" => open_brackets += 1,
                ")" | "]" => open_brackets = open_brackets.saturating_sub(1),
                ";" => only_declares = false,
                _ => only_declares |= DECLARING_KEYWORDS.contains(&token),
            }
            let is_number = token.starts_with(|first: char| first.is_ascii_digit());
            if is_number || !token.starts_with(is_word_letter) {
                continue;
            }
            outline.mentions.insert(token.to_owned());

            let previous = if index > 0 { tokens[index - 1] } else { "" };
            let rest = &tokens[index + 1..];
            let is_global =
                !TYPE_KEYWORDS.contains(&previous) && open_braces == 0 && open_brackets == 0 && !only_declares;
            let is_variable =
                is_global && (matches!(rest, ["=" | ";" | "[" | ",", ..]) || matches!(previous, "var" | "const"));
            let is_type = TYPE_KEYWORDS.contains(&previous) && begins_body(rest);
            let is_function = !CONTROL_KEYWORDS.contains(&token) && is_parameters_and_body(rest);
            if is_variable || is_type || is_function {
                outline.definitions.insert(token.to_owned());
            }
        }
        outline
    }
}

/// Whether `tokens` are a list in brackets, after which a function's body begins.
fn is_parameters_and_body(tokens: &[&str]) -> bool {
    if tokens.first() != Some(&"(") {
        return false;
    }
    let mut depth = 0;
    for (index, &token) in tokens.iter().enumerate().take(MAX_SIGNATURE_TOKENS) {
        match token {
            "(" => depth += 1,
            ")" => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            // A word such as `const` or `throws` may come first, and so may a constructor's initialisers.
            return match &tokens[index + 1..] {
                ["{" | ":" | "(" | "->", ..] => begins_body(&tokens[index + 1..]),
                [word, rest @ ..] => word.starts_with(is_word_letter) && begins_body(rest),
                [] => false,
            };
        }
    }
    false
}

/// Whether a brace comes before the statement ends.
fn begins_body(tokens: &[&str]) -> bool {
    let mut searched = tokens.iter().take(MAX_SIGNATURE_TOKENS);
    searched.find(|token| matches!(**token, "{" | ";" | "}" | "=")) == Some(&"{")
}

/// The code with a space between its tokens, and without comments, strings and characters.
pub fn without_comments(code: &str) -> String {
    tokenize(code).join(" ")
}

/// Splits code into words and operators. Comments, strings, characters and the ends of lines are left out.
pub fn tokenize(code: &str) -> Vec<&str> {
    let mut tokens = Syntax::LikeC.tokens(code);
    tokens.retain(|token| !token.starts_with(['"', '\'', '`', '\n']));
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_told_from_uses_and_from_comments() {
        for (code, expected) in [
            ("int add(int a, int b) { return other(a) + b; } // int check() {}", "add"),
            ("int add(int, int); extern int count; int total = 1'000;\nint table[9];", "table total"),
            ("Stack::Stack(int n) : size(n) {} int Stack::top() const { if (size) { pop(); } }", "Stack size top"),
            ("int N = 1'000; int main() { return '{'; }", "N main"),
            ("fn first(text: &'static str) {} fn main() {}", "first main"),
            ("auto add(int a) -> int { return a; } int limit = 5;", "add limit"),
            ("struct Node; struct Tree { struct Node *root; };", "Tree"),
            ("import a.B; public class C extends D { void f() throws E { new G(); } }", "C f"),
            ("package main\nfunc (s Set) add(x int) (int, error) { return x }", "add"),
        ] {
            assert_eq!(Vec::from_iter(Outline::of(code).definitions).join(" "), expected, "{code}");
        }
        assert!(!Outline::of("puts(\"check\"); /* check */").mentions.contains("check"));
    }
}
