//! Recognises primes, on which many programs take longest.

/// With these as witnesses, the test of Miller and Rabin is exact for all numbers of 64 bits.
const WITNESSES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];

pub fn is_prime(number: u64) -> bool {
    if number < 2 || WITNESSES.iter().any(|&small| number.is_multiple_of(small)) {
        return WITNESSES.contains(&number);
    }
    let product = |a: u64, b: u64| (u128::from(a) * u128::from(b) % u128::from(number)) as u64;
    let twos = (number - 1).trailing_zeros();
    let odd = (number - 1) >> twos;
    WITNESSES.iter().all(|&witness| {
        let mut power = 1;
        for bit in (0..=odd.ilog2()).rev() {
            power = product(power, power);
            if odd >> bit & 1 == 1 {
                power = product(power, witness);
            }
        }
        let mut squares = std::iter::successors(Some(power), |&value| Some(product(value, value))).take(twos as usize);
        power == 1 || squares.any(|square| square == number - 1)
    })
}

/// The greatest prime that is at most `number`.
pub fn prime_up_to(number: i128) -> Option<i128> {
    (2..=u64::try_from(number).ok()?).rev().find(|&candidate| is_prime(candidate)).map(i128::from)
}

#[cfg(test)]
mod tests {
    #[test]
    fn primes_are_told_from_numbers_that_pass_weaker_tests() {
        assert_eq!((0..10_000).filter(|&number| super::is_prime(number)).count(), 1229);
        assert!(!super::is_prime(3_215_031_751) && !super::is_prime(3_825_123_056_546_413_051));
        assert_eq!(super::prime_up_to(10i128.pow(18)), Some(10i128.pow(18) - 11));
    }
}
