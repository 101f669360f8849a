//! Orders names as people count: 2 before 10.

use std::cmp::Ordering;

/// Compares numbers in the names by value, and letters without regard to case. Names that are equal
/// in that way, like `01` and `1`, are compared byte by byte.
pub fn natural_order(left: &str, right: &str) -> Ordering {
    pieces(left).cmp(pieces(right)).then_with(|| left.cmp(right))
}

/// A run of digits, or one other byte. Pieces are compared field by field, in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NamePiece<'a> {
    /// The byte that the piece sorts as. Every number sorts as `0`.
    rank: u8,
    /// Of two numbers without leading zeros, the longer is the greater.
    digit_count: usize,
    digits: &'a [u8],
}

impl<'a> NamePiece<'a> {
    fn of(bytes: &'a [u8]) -> Self {
        let first = bytes[0];
        if first.is_ascii_digit() {
            let leading_zeros = bytes.iter().take_while(|&&digit| digit == b'0').count();
            let digits = &bytes[leading_zeros..];
            return Self { rank: b'0', digit_count: digits.len(), digits };
        }
        // A slash comes before everything else, which keeps the files of a folder together.
        let rank = if first == b'/' { 0 } else { first.to_ascii_lowercase() };
        Self { rank, digit_count: 0, digits: &[] }
    }
}

fn pieces(name: &str) -> impl Iterator<Item = NamePiece<'_>> {
    name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(NamePiece::of)
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_sort_by_value() {
        let sorted = ["01", "1", "2", "10", "99999999999999999999999", "a/z", "a-2", "a-10", "B"];
        let mut names = sorted;
        names.reverse();
        names.sort_by(|a, b| super::natural_order(a, b));
        assert_eq!(names, sorted);
    }
}
