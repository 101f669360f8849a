//! Compares two tokens as numbers.

/// A longer token is text.
pub const LONGEST: u64 = 64 * 1024;

pub fn is_close(output: &[u8], answer: &[u8], tolerance: f64) -> bool {
    if let (Some(output), Some(answer)) = (integer(output), integer(answer)) {
        return output == answer;
    }
    let (Some(output), Some(answer)) = (decimal(output), decimal(answer)) else { return false };
    // The slack covers the rounding of both to binary, so that an error of exactly the tolerance passes.
    let slack = 2.0 * f64::EPSILON * answer.abs().max(output.abs());
    (output - answer).abs() <= tolerance * answer.abs().max(1.0) + slack
}

/// Whether it is negative, and its digits without leading zeros.
fn integer(token: &[u8]) -> Option<(bool, &[u8])> {
    let digits = token.strip_prefix(b"-").or(token.strip_prefix(b"+")).unwrap_or(token);
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let digits = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
    Some((token[0] == b'-' && !digits.is_empty(), digits))
}

pub fn decimal(token: &[u8]) -> Option<f64> {
    str::from_utf8(token).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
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
