//! Reads the names that Java's tools must be told: a file's public class, and the class with `main`.

#[derive(Debug, Default, PartialEq)]
pub struct Names {
    pub public_class: Option<String>,
    /// As the launcher wants it, like `pack.Outer$Inner`.
    pub main_class: Option<String>,
}

/// Words and single symbols, without comments, strings and characters.
fn tokens(mut rest: &str) -> Vec<&str> {
    let is_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    let after =
        |text: &str, start: usize, end: &str| text[start..].find(end).map_or(text.len(), |at| start + at + end.len());
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '/' if rest.starts_with("//") => after(rest, 2, "\n"),
            '/' if rest.starts_with("/*") => after(rest, 2, "*/"),
            '"' | '\'' => literal_length(rest),
            _ if first.is_whitespace() => first.len_utf8(),
            _ => {
                let length = if is_word(first) {
                    rest.find(|letter| !is_word(letter)).unwrap_or(rest.len())
                } else {
                    first.len_utf8()
                };
                tokens.push(&rest[..length]);
                length
            }
        };
        rest = &rest[length..];
    }
    tokens
}

fn literal_length(text: &str) -> usize {
    let quote = if text.starts_with("\"\"\"") { "\"\"\"" } else { &text[..1] };
    let mut letters = text.char_indices().skip(quote.len());
    while let Some((at, letter)) = letters.next() {
        if letter == '\\' {
            letters.next();
        } else if text[at..].starts_with(quote) {
            return at + quote.len();
        }
    }
    text.len()
}

pub fn names(source: &str) -> Names {
    let tokens = tokens(source);
    let (mut package, mut public_class, mut mains) = (String::new(), None, Vec::new());
    // For each open brace, the class that it began, if it did.
    let (mut scopes, mut declared, mut is_public) = (Vec::<Option<&str>>::new(), None, false);
    for (index, &token) in tokens.iter().enumerate() {
        let rest = &tokens[index + 1..];
        match (token, rest) {
            ("package", _) if package.is_empty() => {
                package = rest.iter().take_while(|&&it| it != ";").copied().collect::<String>() + "."
            }
            ("public", _) => is_public = scopes.is_empty(),
            ("class" | "interface" | "enum", [name, ..]) | ("record", [name, "(" | "<", ..])
                if index == 0 || tokens[index - 1] != "." =>
            {
                declared = Some(*name);
                public_class = public_class.or(is_public.then_some(*name));
            }
            ("{", _) => {
                scopes.push(declared.take());
                is_public = false;
            }
            ("}", _) => drop(scopes.pop()),
            ("void", ["main", "(", parameters @ ..]) if !scopes.is_empty() => {
                let takes_strings = parameters.iter().take_while(|&&it| it != ")").take(20).any(|&it| it == "String");
                mains.extend(
                    scopes.iter().copied().collect::<Option<Vec<_>>>().map(|path| (takes_strings, path.join("$"))),
                );
            }
            _ => {}
        }
    }
    let best = mains
        .iter()
        .min_by_key(|(takes_strings, name)| (!takes_strings, Some(name.as_str()) != public_class, name != "Main"));
    Names { public_class: public_class.map(str::to_owned), main_class: best.map(|(_, name)| package + name) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_classes_whatever_surrounds_them() {
        let main = "public static void main(String[] a) {}";
        for (source, public, class) in [
            (format!("class A {{ {main} }}"), None, "A"),
            (format!("package a.b; public final class 풀이 {{ {main} }}"), Some("풀이"), "a.b.풀이"),
            (
                format!(
                    "// public class X\nclass H {{ char c = '{{'; String s = \"\\\"class Y {{\"; }} class B {{ {main} }}"
                ),
                None,
                "B",
            ),
            (format!("public class O {{ public static class I {{ Object o = O.class; {main} }} }}"), Some("O"), "O$I"),
            (format!("class T {{ {main} }} public class P {{ public class Q {{}} {main} }}"), Some("P"), "P"),
            (format!("class U {{ void main() {{}} }} class V {{ {main} }}"), None, "V"),
        ] {
            let names = super::names(&source);
            assert_eq!((names.public_class.as_deref(), names.main_class.as_deref()), (public, Some(class)), "{source}");
        }
    }
}
