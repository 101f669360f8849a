//! Compares two tokens as numbers.

/// A token with more bytes than this is never read as a number.
pub const MAX_NUMBER_LENGTH: u64 = 64 * 1024;

/// Whether both tokens are numbers, and the output's absolute or relative error is within `tolerance`.
/// Two integers must be equal, whatever the tolerance.
pub fn is_close(output: &[u8], answer: &[u8], tolerance: f64) -> bool {
    if let Some(output) = IntegerToken::parse(output)
        && let Some(answer) = IntegerToken::parse(answer)
    {
        return output == answer;
    }
    let Some(output) = parse_decimal(output) else { return false };
    let Some(answer) = parse_decimal(answer) else { return false };
    // The slack covers the rounding of both to binary, so that an error of exactly the tolerance passes.
    let slack = 2.0 * f64::EPSILON * answer.abs().max(output.abs());
    (output - answer).abs() <= tolerance * answer.abs().max(1.0) + slack
}

/// An integer of any size, in a form that is the same however the integer was written.
#[derive(PartialEq, Eq)]
struct IntegerToken<'a> {
    is_negative: bool,
    /// The digits without leading zeros, so zero has none.
    digits: &'a [u8],
}

impl<'a> IntegerToken<'a> {
    fn parse(token: &'a [u8]) -> Option<Self> {
        let unsigned = match token {
            [b'-' | b'+', rest @ ..] => rest,
            _ => token,
        };
        if unsigned.is_empty() || !unsigned.iter().all(u8::is_ascii_digit) {
            return None;
        }
        let leading_zeros = unsigned.iter().take_while(|&&digit| digit == b'0').count();
        let digits = &unsigned[leading_zeros..];
        Some(Self { is_negative: token[0] == b'-' && !digits.is_empty(), digits })
    }
}

/// Parses a decimal number, which may have an exponent. Infinity and NaN are not numbers here.
pub fn parse_decimal(token: &[u8]) -> Option<f64> {
    let number: f64 = str::from_utf8(token).ok()?.parse().ok()?;
    number.is_finite().then_some(number)
}

#[cfg(test)]
mod tests {
    fn close(output: &str, answer: &str) -> bool {
        super::is_close(output.as_bytes(), answer.as_bytes(), 1e-6)
    }

    #[test]
    fn the_error_may_be_absolute_or_relative() {
        for (output, answer) in
            [("0.500001", "0.5"), ("1000001.0", "1000000"), ("1e-7", "0"), ("-0", "0"), (".5", "0.5")]
        {
            assert!(close(output, answer), "{output} {answer}");
        }
        for (output, answer) in
            [("0.5000011", "0.5"), ("1000001.1", "1000000"), ("0.5x", "0.5"), ("0x1", "1"), ("0,5", "0.5")]
        {
            assert!(!close(output, answer), "{output} {answer}");
        }
    }

    #[test]
    fn two_integers_must_be_equal() {
        assert!(!close("1000000001", "1000000000"));
        assert!(!close("99999999999999999999999998", "99999999999999999999999999"));
    }

    #[test]
    fn nan_and_infinity_are_no_numbers() {
        for odd in ["nan", "-nan", "NaN", "inf", "infinity", "1e999"] {
            assert!(!close(odd, "1.0") && !close("1.0", odd) && !close(odd, "1e998"), "{odd}");
        }
    }
}
