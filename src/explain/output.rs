//! Hints from comparing a wrong output with its answer.

use super::numbers;
use crate::compare::tokens;
use crate::hint::{Hint, HintKind};
use crate::judge::RunData;
use crate::text::quote;
use crate::units::MIB;
use crate::verdict::Verdict;

/// A larger output or answer gets no hint, because a claim about all of it needs all of it in memory.
const MAX_BYTES: u64 = 4 * MIB;

/// Whether the integers of the solution's language can overflow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IntegerWidth {
    Fixed,
    Unbounded,
}

/// Looks for one common mistake that accounts for the difference between the output and the answer.
pub fn explain(data: &RunData, verdict: Verdict, integers: IntegerWidth) -> Option<Hint> {
    if data.output.is_empty() && !data.answer.is_empty() {
        return Some(no_output());
    }
    if data.output.len() > MAX_BYTES || data.answer.len() > MAX_BYTES {
        return None;
    }
    let output = data.output.slice(0, usize::MAX).ok()?;
    let answer = data.answer.slice(0, usize::MAX).ok()?;
    explain_texts(&String::from_utf8_lossy(&output), &String::from_utf8_lossy(&answer), verdict, integers)
}

/// Tries each kind of hint in turn, and returns the first that applies.
fn explain_texts(output: &str, answer: &str, verdict: Verdict, integers: IntegerWidth) -> Option<Hint> {
    let texts = ComparedTexts::new(output, answer);
    if texts.output_words == 0 && texts.answer_words > 0 {
        return Some(no_output());
    }
    if let Some(hint) = whitespace(&texts, verdict) {
        return Some(hint);
    }
    if let Some(hint) = letter_case(&texts) {
        return Some(hint);
    }
    if let Some(hint) = precision(&texts) {
        return Some(hint);
    }
    if integers == IntegerWidth::Fixed
        && let Some(hint) = overflow(&texts)
    {
        return Some(hint);
    }
    if let Some(hint) = prompt(output, answer) {
        return Some(hint);
    }
    debug_output(output, answer)
}

/// An output and its answer, with the number of words in each.
struct ComparedTexts<'a> {
    output: &'a str,
    answer: &'a str,
    output_words: usize,
    answer_words: usize,
}

/// A word of the output, and the word at the same position in the answer.
struct WordPair<'a> {
    got: &'a str,
    expected: &'a str,
}

impl<'a> ComparedTexts<'a> {
    fn new(output: &'a str, answer: &'a str) -> Self {
        Self { output, answer, output_words: words(output).count(), answer_words: words(answer).count() }
    }

    /// Returns the pairs of words that differ, until the shorter text ends.
    fn differences(&self) -> impl Iterator<Item = WordPair<'a>> {
        let pairs = words(self.output).zip(words(self.answer));
        pairs.filter(|(got, expected)| got != expected).map(|(got, expected)| WordPair { got, expected })
    }

    /// Returns the first difference, provided that no word is missing or extra and every difference passes `test`.
    fn first_difference_if_all(&self, test: fn(&str, &str) -> bool) -> Option<WordPair<'a>> {
        if self.output_words != self.answer_words {
            return None;
        }
        if !self.differences().all(|pair| test(pair.got, pair.expected)) {
            return None;
        }
        self.differences().next()
    }
}

/// Splits `text` at whitespace, in the same way as the comparison that gave the verdict.
fn words(text: &str) -> impl Iterator<Item = &str> {
    tokens(text.as_bytes()).map(|token| str::from_utf8(token).unwrap_or_default())
}

fn no_output() -> Hint {
    Hint::new(
        HintKind::NoOutput,
        "The program printed nothing. Does it call its main function, write to stdout, and flush its buffer?",
    )
}

/// Recognises an output that would be right with other spaces or line breaks.
fn whitespace(texts: &ComparedTexts<'_>, verdict: Verdict) -> Option<Hint> {
    let only_whitespace_differs =
        has_joined_or_split_words(texts) || (verdict == Verdict::Pe && words(texts.output).eq(words(texts.answer)));
    if !only_whitespace_differs {
        return None;
    }
    Some(Hint::new(HintKind::Whitespace, "Only the spaces or line breaks differ from the answer."))
}

/// Whether the output has the answer's characters, but with several words run together or one taken apart.
fn has_joined_or_split_words(texts: &ComparedTexts<'_>) -> bool {
    // With as many words on both sides, as in `1 23` for `12 3`, the output is simply wrong.
    if texts.output_words == texts.answer_words {
        return false;
    }
    let one_is_a_single_word = texts.output_words.min(texts.answer_words) == 1;
    if !one_is_a_single_word && texts.output.lines().count() != texts.answer.lines().count() {
        return false;
    }
    let output_letters = words(texts.output).flat_map(str::chars);
    let answer_letters = words(texts.answer).flat_map(str::chars);
    output_letters.eq(answer_letters)
}

/// Recognises an output that differs from the answer only in letter case.
fn letter_case(texts: &ComparedTexts<'_>) -> Option<Hint> {
    let first = texts.first_difference_if_all(|got, expected| got.to_lowercase() == expected.to_lowercase())?;
    let text = format!("Only the letter case differs: print {}, not {}.", quote(first.expected), quote(first.got));
    Some(Hint::new(HintKind::Case, text))
}

/// Recognises an output whose numbers are all right, but for their precision or notation.
fn precision(texts: &ComparedTexts<'_>) -> Option<Hint> {
    let first = texts.first_difference_if_all(numbers::differs_by_rounding)?;
    let text = format!(
        "The numbers differ only in precision or notation: {} for {}. Check how many digits you print.",
        quote(first.got),
        quote(first.expected)
    );
    Some(Hint::new(HintKind::Precision, text))
}

/// Recognises an output whose first wrong number is the right one after an integer overflow.
fn overflow(texts: &ComparedTexts<'_>) -> Option<Hint> {
    let first = texts.differences().next()?;
    let bits = numbers::overflowed_width(first.got, first.expected)?;
    let advice = if bits == 32 { "use a 64-bit integer, also for the steps between" } else { "use a wider integer" };
    let text = format!("{} is {} wrapped round at {bits} bits: {advice}.", quote(first.got), quote(first.expected));
    Some(Hint::new(HintKind::Overflow, text))
}

/// Recognises an output that begins with a prompt like `Enter n:`, or a label like `Sum:`.
fn prompt(output: &str, answer: &str) -> Option<Hint> {
    let prompt = find_prompt(output.trim_start(), answer)?;
    let text = format!(
        "The output begins with {}. A judge reads everything as the answer: print no prompt or label.",
        quote(prompt)
    );
    Some(Hint::new(HintKind::Prompt, text))
}

/// Returns the start of `output`, if that is a prompt or a label.
fn find_prompt<'a>(output: &'a str, answer: &str) -> Option<&'a str> {
    let first_line = output.lines().next()?;
    let label = find_label(first_line, answer);
    if let Some(label) = label
        && words(&output[label.len()..]).eq(words(answer))
    {
        return Some(label);
    }

    // Unless the right answer follows it, a text counts as a prompt only if its words ask for input.
    let looks_like_debugging = first_line.contains('=') || first_line.to_lowercase().contains("debug");
    if looks_like_debugging || !asks_for_input(first_line, answer) {
        return None;
    }
    match label {
        Some(label) => Some(label),
        None if first_line.contains(' ') => Some(first_line),
        None => None,
    }
}

/// Returns `line` up to its last `:`, `?`, `>` or `=`, if that part has letters and is not in the answer.
fn find_label<'a>(line: &'a str, answer: &str) -> Option<&'a str> {
    let end = line.rfind([':', '?', '>', '='])?;
    let label = &line[..=end];
    if !label.contains(char::is_alphabetic) || answer.contains(label) {
        return None;
    }
    Some(label)
}

/// Whether `line` asks for input, in English or Korean, with a word that the answer does not use.
fn asks_for_input(line: &str, answer: &str) -> bool {
    const ENGLISH_OPENINGS: [&str; 5] = ["enter ", "input ", "input:", "please ", "type "];
    const KOREAN_PHRASES: [&str; 3] = ["입력하", "입력:", "입력 :"];

    let lowercase_line = line.to_lowercase();
    let lowercase_answer = answer.to_lowercase();
    for opening in ENGLISH_OPENINGS {
        if lowercase_line.starts_with(opening) && !lowercase_answer.contains(opening.trim()) {
            return true;
        }
    }
    KOREAN_PHRASES.iter().any(|phrase| line.contains(phrase)) && !answer.contains("입력")
}

/// Recognises an output that holds the whole answer, among lines that were printed for debugging.
fn debug_output(output: &str, answer: &str) -> Option<Hint> {
    let extra = extra_lines(output, answer)?;
    let first = extra.first()?;
    if !all_look_like_debugging(&extra, answer) {
        return None;
    }
    let text =
        format!("The answer is there, among extra lines like {}. Remove them, or print them to stderr.", quote(first));
    Some(Hint::new(HintKind::DebugOutput, text))
}

/// Returns the lines that `output` has besides the answer's, or `None` if it does not have all of those in order.
fn extra_lines<'a>(output: &'a str, answer: &str) -> Option<Vec<&'a str>> {
    let mut unmatched = nonblank_lines(answer).peekable();
    let mut extra = Vec::new();
    for line in nonblank_lines(output) {
        if unmatched.peek() == Some(&line) {
            unmatched.next();
        } else {
            extra.push(line);
        }
    }
    if unmatched.peek().is_some() {
        return None;
    }
    Some(extra)
}

fn nonblank_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty())
}

/// Whether each of `lines` looks unlike any answer. A stray `NO` or `-1` does not: it is just a wrong answer.
fn all_look_like_debugging(lines: &[&str], answer: &str) -> bool {
    let answer_has_letters = answer.contains(char::is_alphabetic);
    let lowercase_answer = answer.to_lowercase();
    let mut debug_signs = vec!["debug", "dbg", "=", ":", "["];
    debug_signs.retain(|sign| !lowercase_answer.contains(sign));

    lines.iter().all(|line| {
        if !answer_has_letters && (is_labelled_number(line) || line.to_lowercase().starts_with("here")) {
            return true;
        }
        let lowercase_line = line.to_lowercase();
        debug_signs.iter().any(|sign| lowercase_line.contains(sign))
    })
}

/// Whether the line looks like `step 3`.
fn is_labelled_number(line: &str) -> bool {
    line.contains(char::is_alphabetic) && line.contains(char::is_numeric) && line.contains(' ')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hint::HintKind::*;

    fn kind(output: &str, answer: &str) -> Option<HintKind> {
        explain_texts(output, answer, Verdict::Wa, IntegerWidth::Fixed).map(|hint| hint.kind)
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
