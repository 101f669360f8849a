//! Wrong: always moves the nearest burner, even when a later dish needs it where it is.

use std::io;

fn presses(from: usize, to: usize) -> usize {
    let gap = from.abs_diff(to);
    gap.min(10 - gap)
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let dishes = input
        .split_whitespace()
        .skip(1)
        .map(|token| token.parse::<usize>().unwrap());

    let mut burners = [0; 3];
    let mut total = 0;
    for dish in dishes {
        let nearest = burners
            .iter_mut()
            .min_by_key(|burner| presses(**burner, dish))
            .unwrap();
        total += presses(*nearest, dish);
        *nearest = dish;
    }
    println!("{total}");
}
