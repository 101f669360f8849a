//! Orders names as people count: 2 before 10.

use std::cmp::Ordering;

pub fn natural_order(left: &str, right: &str) -> Ordering {
    pieces(left).cmp(pieces(right)).then_with(|| left.cmp(right))
}

/// Each byte, or each run of digits as its length and its digits without leading zeros.
fn pieces(name: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
    name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|piece| match piece[0] {
        b'0'..=b'9' => {
            let digits = &piece[piece.iter().take_while(|&&digit| digit == b'0').count()..];
            (b'0', digits.len(), digits)
        }
        b'/' => (0, 0, &[][..]),
        byte => (byte.to_ascii_lowercase(), 0, &[][..]),
    })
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
