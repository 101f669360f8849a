//! Tests of the mistakes that are proposed for each language.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const DIALECTS: [Dialect; 7] =
    [Dialect::C, Dialect::Cpp, Dialect::Java, Dialect::Rust, Dialect::Go, Dialect::JavaScript, Dialect::Python];

fn descriptions(code: &str, dialect: Dialect) -> Vec<String> {
    changes(code, dialect).into_iter().map(|change| change.description).collect()
}

#[test]
fn each_kind_of_mistake_is_made() {
    use Dialect::*;
    for (dialect, code, description, mutant) in [
        (C, "int main() { if (a>b) f(); }", "> to >=", "int main() { if (a>=b) f(); }"),
        (C, "int main() { if (a && b(1)) f(); }", "dropped && b(1)", "int main() { if (a) f(); }"),
        (C, "int main() { if (a) f(); else g(); }", "dropped f();", "int main() { if (a) {} else g(); }"),
        (C, "int a[100005];", "100005 to 99999", "int a[99999];"),
        (
            C,
            "int main() { while (i < 9999) f(i % n, i % m); }",
            "9999 to n * m",
            "int main() { while (i < n * m) f(i % n, i % m); }",
        ),
        (C, "long long int x = 1LL; f(\"%lld\");", "long long int to int everywhere", "int x = 1; f(\"%d\");"),
        (C, "int main() { int n, m; x = a < n; }", "n to m", "int main() { int n, m; x = a < m; }"),
        (Cpp, "using ll = long long; ll a;", "ll to int", "using ll = long long; int a;"),
        (Cpp, "int main() { x = std::max(a, b); }", "max to min", "int main() { x = std::min(a, b); }"),
        (Cpp, "void f() { set<int> s; } f();", "set<int> s; only once", "void f() { static set<int> s; } f();"),
        (Java, "{ while (t > u) { int s = 0; } }", "int s = 0; only once", "{ int s = 0; while (t > u) { } }"),
        (Java, "{ x = Long.MAX_VALUE; }", "Long.MAX_VALUE to 1000000000", "{ x = 1000000000; }"),
        (Rust, "fn main() { for i in 0..n { } }", ".. to ..=", "fn main() { for i in 0..=n { } }"),
        (Rust, "fn main() { let s: i64 = 0i64; }", "i64 to i32 everywhere", "fn main() { let s: i32 = 0i32; }"),
        (Go, "func main() {\n a++\n b++\n}", "dropped a++", "func main() {\n {}\n b++\n}"),
        (Go, "func main() { if a { } }", "a never holds", "func main() { if false && (a) { } }"),
        (JavaScript, "let s = BigInt(a) + 1n", "BigInt to Number everywhere", "let s = Number(a) + 1"),
        (Python, "for i in range(1, n):\n  f(i)", "range(1, n) ends one lower", "for i in range(1, n - 1):\n  f(i)"),
        (Python, "for i in a:\n  s = []\n  f(s)", "s = [] only once", "s = []\nfor i in a:\n  pass\n  f(s)"),
        (Python, "x = a // b % m", "dropped % m", "x = a // b"),
    ] {
        let all = changes(code, dialect);
        let change = all.iter().find(|change| change.description == description);
        let change = change.unwrap_or_else(|| panic!("{code}: {:?}", descriptions(code, dialect)));
        assert_eq!(dialect.syntax().tokens(&change.applied_to(code)), dialect.syntax().tokens(mutant), "{code}");
    }
}

#[test]
fn comments_strings_types_and_unused_code_are_left_alone() {
    let code = "#include <a.h>\n#define REP(i) for (i = 0; i < 9; i++)\nint unused(int a) { return a + 1; }\n\
                // a < b\nmap<int, vector<int>> m; auto s = \"1 + 2\";";
    assert_eq!(descriptions(code, Dialect::Cpp), [""; 0]);
    assert_eq!(descriptions("'''a < b'''\nimport a.b  # 1 + 2\n", Dialect::Python), [""; 0]);
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_can_be_mutated_and_a_change_names_its_line(
        dialect in prop::sample::select(DIALECTS.to_vec()),
        code in r#"(if|while|for|range|long|abs|Math|MAX|return|'inf'|n|m|가|0|99|1e|\.\.|::|&&|//|[-+*/%<>=!.,;:#'"(){}\[\]\\ \n]| ){0,25}"#,
    ) {
        for change in changes(&code, dialect) {
            let lines_before: Vec<&str> = code.lines().take(change.line - 1).collect();
            let mutant = change.applied_to(&code);
            prop_assert!(change.edits.len() > 1 || mutant.lines().take(change.line - 1).eq(lines_before));
        }
    }
}
