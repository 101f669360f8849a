//! Hints from comparing a wrong output with its answer.

use crate::compare::{decimal, tokens};
use crate::hint::{Hint, HintKind};
use crate::judge::RunData;
use crate::text::quote;
use crate::units::MIB;
use crate::verdict::Verdict;

/// Larger outputs get no hint: a claim about all of one needs all of it in memory.
const LARGEST: u64 = 4 * MIB;

pub fn explain(case: &RunData, verdict: Verdict, may_wrap: bool) -> Option<Hint> {
    if case.output.is_empty() && !case.answer.is_empty() {
        return Some(no_output());
    }
    let read = |blob: &crate::blob::Blob| blob.slice(0, usize::MAX).ok();
    let (output, answer) =
        (case.output.len().max(case.answer.len()) <= LARGEST).then(|| read(&case.output).zip(read(&case.answer)))??;
    of_texts(&String::from_utf8_lossy(&output), &String::from_utf8_lossy(&answer), verdict, may_wrap)
}

fn no_output() -> Hint {
    HintKind::NoOutput
        .says("The program printed nothing. Does it call its main function, write to stdout, and flush its buffer?")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    tokens(text.as_bytes()).map(|token| str::from_utf8(token).unwrap_or_default())
}

fn of_texts(output: &str, answer: &str, verdict: Verdict, may_wrap: bool) -> Option<Hint> {
    let (got, expected) = (words(output).count(), words(answer).count());
    let differing = || words(output).zip(words(answer)).filter(|(ours, theirs)| ours != theirs);
    let all = |test: fn(&str, &str) -> bool| {
        differing().next().filter(|_| got == expected && differing().all(|(ours, theirs)| test(ours, theirs)))
    };
    let letters = |text| words(text).flat_map(str::chars);

    if got == 0 && expected > 0 {
        return Some(no_output());
    }
    // Several tokens run together, or one spelled out; `1 23` for `12 3` is just wrong.
    let is_respaced = (got.min(expected) == 1 || output.lines().count() == answer.lines().count())
        && got != expected
        && letters(output).eq(letters(answer));
    if is_respaced || (verdict == Verdict::Pe && words(output).eq(words(answer))) {
        return Some(HintKind::Whitespace.says("Only the spaces or line breaks differ from the answer."));
    }
    if let Some((ours, theirs)) = all(|ours, theirs| ours.to_lowercase() == theirs.to_lowercase()) {
        return Some(HintKind::Case.says(format!(
            "Only the letter case differs: print {}, not {}.",
            quote(theirs),
            quote(ours)
        )));
    }
    if let Some((ours, theirs)) = all(is_rounding) {
        return Some(HintKind::Precision.says(format!(
            "The numbers differ only in precision or notation: {} for {}. Check how many digits you print.",
            quote(ours),
            quote(theirs)
        )));
    }
    let wrapped = differing()
        .next()
        .filter(|_| may_wrap)
        .and_then(|(ours, theirs)| Some((ours, theirs, wrapped_at(ours, theirs)?)));
    if let Some((ours, theirs, bits)) = wrapped {
        let remedy =
            if bits == 32 { "use a 64-bit integer, also for the steps between" } else { "use a wider integer" };
        return Some(HintKind::Overflow.says(format!(
            "{} is {} wrapped round at {bits} bits: {remedy}.",
            quote(ours),
            quote(theirs)
        )));
    }
    prompt(output, answer).or_else(|| debug_lines(output, answer))
}

/// What its last digit is worth.
fn last_place(number: &str) -> f64 {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let decimals = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    10f64.powf(exponent.parse::<f64>().unwrap_or(0.0) - decimals as f64)
}

fn is_rounding(ours: &str, theirs: &str) -> bool {
    let (Some(a), Some(b)) = (decimal(ours.as_bytes()), decimal(theirs.as_bytes())) else { return false };
    let is_real = |number: &str| number.contains(['.', 'e', 'E']);
    let (error, places) = ((a - b).abs(), [last_place(ours), last_place(theirs)]);
    let coarse = places[0].max(places[1]);
    let is_both_real = is_real(ours) && is_real(theirs);
    match () {
        () if !is_real(ours) && !is_real(theirs) => false,
        () if error == 0.0 => true,
        // Rounded to fewer digits, of which enough are left to mean something.
        () if places[0] != places[1] && error <= coarse * 0.5001 && error <= b.abs() / 20.0 => {
            is_both_real || error <= b.abs() * 1e-5
        }
        // As far off as single precision would be.
        () => b.fract() != 0.0 && is_both_real && coarse <= 1e-6 * b.abs() && error <= b.abs() * 1e-6,
    }
}

fn wrapped_at(ours: &str, theirs: &str) -> Option<u32> {
    let (ours, digits) = (ours.parse::<i128>().ok()?, theirs.strip_prefix('-').unwrap_or(theirs));
    let low = digits
        .chars()
        .try_fold(0u64, |low, digit| Some(low.wrapping_mul(10).wrapping_add(digit.to_digit(10)?.into())))?;
    let low = if digits.len() < theirs.len() { low.wrapping_neg() } else { low };
    let forms = [
        (32, i128::from(low as i32)),
        (32, i128::from(low as u32)),
        (64, i128::from(low as i64)),
        (64, i128::from(low)),
    ];
    forms.into_iter().find(|&(_, form)| form == ours && theirs.parse() != Ok(ours)).map(|(bits, _)| bits)
}

fn prompt(output: &str, answer: &str) -> Option<Hint> {
    let (line, lower_answer) = (output.trim_start().lines().next()?, answer.to_lowercase());
    let lower = line.to_lowercase();
    let opens = ["enter ", "input ", "input:", "please ", "type "]
        .iter()
        .any(|word| lower.starts_with(word) && !lower_answer.contains(word.trim()));
    let asks =
        opens || (["입력하", "입력:", "입력 :"].iter().any(|word| line.contains(word)) && !answer.contains("입력"));
    // Without such a word, only a label that stands before the right answer counts.
    let label = line
        .rfind([':', '?', '>', '='])
        .map(|end| &line[..=end])
        .filter(|label| label.contains(char::is_alphabetic) && !answer.contains(*label));
    let is_rest_right = |label: &&str| words(&output.trim_start()[label.len()..]).eq(words(answer));
    let is_dump = line.contains('=') || line.to_lowercase().contains("debug");
    let shown = label
        .filter(is_rest_right)
        .or((asks && !is_dump && (label.is_some() || line.contains(' '))).then_some(label.unwrap_or(line)))?;
    Some(HintKind::Prompt.says(format!(
        "The output begins with {}. A judge reads everything as the answer: print no prompt or label.",
        quote(shown)
    )))
}

fn debug_lines(output: &str, answer: &str) -> Option<Hint> {
    let mut wanted = answer.lines().map(str::trim_end).filter(|line| !line.is_empty()).peekable();
    let extra: Vec<&str> = output
        .lines()
        .map(str::trim_end)
        .filter(|line| !line.is_empty() && wanted.next_if_eq(line).is_none())
        .collect();
    let has_words = answer.contains(char::is_alphabetic);
    let lower_answer = answer.to_lowercase();
    let marks: Vec<&str> =
        ["debug", "dbg", "=", ":", "["].into_iter().filter(|mark| !lower_answer.contains(mark)).collect();
    // A stray `NO` or `-1` is a wrong answer; a trace looks unlike any answer.
    let is_trace = |line: &&str| {
        let labels_a_number =
            !has_words && line.contains(char::is_alphabetic) && line.contains(char::is_numeric) && line.contains(' ');
        labels_a_number
            || (!has_words && line.to_lowercase().starts_with("here"))
            || marks.iter().any(|mark| line.to_lowercase().contains(mark))
    };
    let first = extra.first().filter(|_| wanted.peek().is_none() && extra.iter().all(is_trace))?;
    Some(HintKind::DebugOutput.says(format!(
        "The answer is there, among extra lines like {}. Remove them, or print them to stderr.",
        quote(first)
    )))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hint::HintKind::*;

    fn kind(output: &str, answer: &str) -> Option<HintKind> {
        of_texts(output, answer, Verdict::Wa, true).map(|hint| hint.kind)
    }

    #[test]
    fn each_kind_is_told_from_its_evidence() {
        for (output, answer, expected) in [
            ("\n", "3\n", NoOutput),
            ("123\n", "1 2 3\n", Whitespace),
            ("Yes 1\n", "YES 1\n", Case),
            ("0.33\n", "0.333333\n", Precision),
            ("3.0\n", "3\n", Precision),
            ("1.23457e+06\n", "1234567\n", Precision),
            ("1234.567871\n", "1234.567890\n", Precision),
            ("-294967296\n", "4000000000\n", Overflow),
            ("1 1410065408\n", "1 10000000000\n", Overflow),
            ("7766279631452241920\n", "100000000000000000000\n", Overflow),
            ("Enter n: 3\n", "3\n", Prompt),
            ("숫자를 입력하세요\n4\n", "3\n", Prompt),
            ("Sum:3\n", "3\n", Prompt),
            ("i = 1\ni = 2\n3\n", "3\n", DebugOutput),
            ("YES\n[1, 2]\n", "YES\n", DebugOutput),
            ("DEBUG: input 1 2\n3\n", "3\n", DebugOutput),
        ] {
            assert_eq!(kind(output, answer), Some(expected), "{output:?}");
        }
    }

    #[test]
    fn ordinary_wrong_answers_get_none() {
        for (output, answer) in [
            ("4\n", "3\n"),
            ("-3\n", "3\n"),
            ("0\n", "4000000000\n"),
            ("1000000001\n", "1000000000\n"),
            ("NO\n", "YES\n"),
            ("NO\nYES\n", "YES\n"),
            ("-1\n3\n", "3\n"),
            ("IMPOSSIBLE\n3\n", "3\n"),
            ("1 23\n", "12 3\n"),
            ("2\n", "2.5\n"),
            ("2.4\n", "2\n"),
            ("0.0\n", "0.04\n"),
            ("0.34\n", "0.33\n"),
            ("yes 2\n", "YES 1\n"),
            ("Case #1: 4\n", "Case #1: 3\n"),
            ("x = 1\n4\n", "3\n"),
            ("Invalid input\n", "Valid input\n"),
            ("007\n", "7\n"),
            ("Invalid input\n", "5\n"),
            ("The center is 3\n", "The middle is 4\n"),
            ("3\nThere is no solution\n", "3\n"),
            ("1234567890.0\n", "1234567891.0\n"),
        ] {
            assert_eq!(kind(output, answer), None, "{output:?}");
        }
    }
}
