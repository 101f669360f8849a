//! Tries all 3^N ways to give each dish a burner: right, but only fast enough for tiny inputs.

use std::io;

fn fewest_presses(burners: [i32; 3], dishes: &[i32]) -> i32 {
    let Some((&dish, rest)) = dishes.split_first() else {
        return 0;
    };
    let mut fewest = i32::MAX;
    for chosen in 0..3 {
        let up = (dish - burners[chosen]).rem_euclid(10);
        let down = (burners[chosen] - dish).rem_euclid(10);
        let mut after = burners;
        after[chosen] = dish;
        fewest = fewest.min(up.min(down) + fewest_presses(after, rest));
    }
    fewest
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let numbers: Vec<i32> = input
        .split_whitespace()
        .map(|token| token.parse().unwrap())
        .collect();
    println!("{}", fewest_presses([0; 3], &numbers[1..]));
}
