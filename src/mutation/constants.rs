//! Mistakes in constants: one that is off by one, an array that is too short, or an infinity that is too small.

use super::code::{Code, Dialect};
use super::{Change, MistakeKind};

/// A constant from here on is more likely a size or an infinity than a part of the logic.
const LARGE: i128 = 50;
/// Names of the largest values of types.
const INFINITIES: [&str; 7] = ["INT_MAX", "LLONG_MAX", "LONG_MAX", "INT64_MAX", "Infinity", "MAX_VALUE", "MaxInt64"];
/// What a too small infinity is.
const SMALL_INFINITIES: [&str; 2] = ["1000000000", "1000000"];

/// The value of an integer like `10_000`, `0x3f`, `2e5` or `5LL`, and the letters that follow it.
pub fn integer(text: &str) -> Option<(i128, &str)> {
    let (radix, digits) = text.strip_prefix("0x").map_or((10, text), |digits| (16, digits));
    let end = digits.find(|letter: char| !letter.is_digit(radix) && !"_'".contains(letter)).unwrap_or(digits.len());
    let starts_with_digit = text.starts_with(|letter: char| letter.is_ascii_digit());
    let value = i128::from(u64::from_str_radix(&digits[..end].replace(['_', '\''], ""), radix).ok()?);
    let suffix = &digits[end..];
    if let Some(exponent) = suffix.strip_prefix(['e', 'E']) {
        let exponent = exponent.parse().ok().filter(|&exponent| exponent <= 18)?;
        return Some((value * 10i128.pow(exponent), ""));
    }
    (starts_with_digit && !suffix.starts_with(['.', 'b', 'o'])).then_some((value, suffix))
}

/// The mistakes in the token at `at`, if it is a constant.
pub fn at(code: &Code<'_>, at: usize) -> Vec<Change> {
    let text = code.text(at);
    if let Some(tokens) = infinity(code, at) {
        return SMALL_INFINITIES.map(|small| code.replaced(MistakeKind::SmallLimit, tokens.clone(), small)).into();
    }
    if let [quote @ (b'\'' | b'"'), letter @ (b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z'), _] = *text.as_bytes()
        && (quote == b'\'' || matches!(code.dialect, Dialect::Python | Dialect::JavaScript))
        && !matches!(code.before(at), "b" | "f" | "r")
    {
        let quoted = |letter: u8| String::from_utf8_lossy(&[quote, letter, quote]).into_owned();
        return [letter - 1, letter + 1]
            .map(|other| code.replaced(MistakeKind::Constant, at..at + 1, &quoted(other)))
            .into();
    }

    let Some((value, suffix)) = integer(text) else { return Vec::new() };
    // A field of a tuple is no constant, and a wrong exit code fails on any test.
    let is_exit_code = value == 0 && (code.before(at) == "return" || code.before(at.wrapping_sub(1)) == "exit");
    if code.before(at) == "." || (is_exit_code && code.dialect.is_c_or_cpp()) {
        return Vec::new();
    }
    let to = |kind: MistakeKind, other: i128| code.replaced(kind, at..at + 1, &format!("{other}{suffix}"));
    if value < LARGE {
        return vec![to(MistakeKind::Constant, value + 1), to(MistakeKind::Constant, value - 1)];
    }
    // People add a little to a size, as in 100005. This is the bound that they have added it to.
    let magnitude = 10i128.pow(value.ilog10());
    let round = value / magnitude * magnitude;
    let mut smaller = vec![value / 10, value / 2, round, round - 1];
    if matches!(code.before(at), "<" | "<=") {
        // A loop that runs "long enough" shows which inputs need it longest, if it ends ever sooner.
        smaller.extend((2..12).map(|step| value >> (2 * step)).take_while(|&other| other >= LARGE / 2));
    }
    smaller.retain(|&other| other < value);
    let mut changes: Vec<Change> = smaller.into_iter().map(|other| to(MistakeKind::SmallLimit, other)).collect();
    if code.before(at) != "[" {
        changes.extend([to(MistakeKind::Constant, value + 1), to(MistakeKind::Constant, value - 1)]);
    }
    changes
}

/// The tokens of the infinity whose last word is at `at`, like `Long.MAX_VALUE`, `i64::MAX` or `float("inf")`.
fn infinity(code: &Code<'_>, at: usize) -> Option<std::ops::Range<usize>> {
    let text = code.text(at);
    let is_qualified = matches!(code.before(at), "." | "::") && at >= 2;
    if matches!(text, "'inf'" | "\"inf\"") && at >= 2 && code.text(at + 1) == ")" {
        Some(at - 2..at + 2)
    } else if is_qualified && (INFINITIES.contains(&text) || matches!(text, "MAX" | "inf" | "maxsize")) {
        Some(at - 2..at + 1)
    } else {
        INFINITIES.contains(&text).then_some(at..at + 1)
    }
}
