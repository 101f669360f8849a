//! Tests of smaller copies of an input, and of the classic worst cases.

use std::collections::HashSet;

use crate::input::{Description, DescriptionSource, InputPlan, ScalableInput, Scale, Shape, WorstCase};

fn described(text: &str) -> Description {
    Description::parse(DescriptionSource::named("test", text)).unwrap()
}

fn numbers(text: &[u8]) -> Vec<u64> {
    str::from_utf8(text).unwrap().split_whitespace().map(|word| word.parse().unwrap()).collect()
}

/// The numbers of a copy of `input` whose counts are a tenth as large.
fn tenth(description: &Description, input: &[u8]) -> Vec<u64> {
    let scalable = ScalableInput::new(description, input).unwrap();
    let factors: Vec<f64> = scalable.dimensions.iter().map(|it| if it.is_count { 0.1 } else { 1.0 }).collect();
    numbers(&scalable.scaled(&factors).unwrap().text)
}

fn largest(description: &Description, shape: Shape) -> Vec<u8> {
    description.generate(1, InputPlan { scale: Scale::Largest, shape }).unwrap()
}

#[test]
fn a_smaller_copy_is_valid_in_every_shape() {
    for text in [
        "n: int 1..500; p: int 1..n * n distinct",
        "n: int 1..500, q: int 1..500; a: int 1..99 * n sorted; repeat q: l: int 1..n, r: int l..n",
        "n: int 2..500; repeat n-1, tree: u: int 1..n, v: int 1..n",
        "n: int 2..500, m: int n-1..900; repeat m, simple connected: u: int 1..n-1, v: int u+1..n",
        "n: int 2..500, m: int 0..900; repeat m, directed acyclic simple: u: int 1..n, v: int 1..n",
        "n: int 2..500; repeat n-1: p: int 1..i",
        "n: int 1..500, k: int 1..n; s: string a-z length n",
    ] {
        let description = described(text);
        for shape in [Shape::Random, Shape::Sorted, Shape::Star, Shape::Max, Shape::Alternating] {
            let scalable = ScalableInput::new(&description, &largest(&description, shape)).unwrap();
            let factors: Vec<f64> = scalable.dimensions.iter().map(|it| if it.is_count { 0.1 } else { 1.0 }).collect();
            assert_eq!(scalable.scaled(&factors).map(|copy| copy.values[0]), Some(50), "{text} {shape:?}");
        }
    }
}

#[test]
fn a_smaller_copy_keeps_its_shape() {
    let list = described("n: int 1..1000; a: int 1..1e9 * n");
    assert!(tenth(&list, &largest(&list, Shape::Reversed))[1..].is_sorted_by(|a, b| a > b));

    let tree = described("n: int 2..1000; repeat n-1, tree: u: int 1..n, v: int 1..n");
    for (shape, greatest_degree) in [(Shape::Sorted, 2), (Shape::Star, 99)] {
        let ends = tenth(&tree, &largest(&tree, shape)).split_off(1);
        let degree = |vertex: &u64| ends.iter().filter(|end| *end == vertex).count();
        assert_eq!(ends.iter().map(degree).max(), Some(greatest_degree));
    }

    assert_eq!(tenth(&described("n: int 1..1e5, k: int 0..n; h: int 1..n * k"), b"1000 1\n501\n"), [100, 1, 51]);
    let of_digits = described("n: int 1..9999; a: int 0..9 * n");
    assert_eq!(tenth(&of_digits, &largest(&of_digits, Shape::Random))[0], 999, "an odd count stays odd");
    let number = described("n: int 1..1e18");
    let prime = ScalableInput::new(&number, b"1000000007\n").unwrap();
    assert_eq!(prime.scaled(&[0.001]).unwrap().text, b"999983\n");
}

#[test]
fn worst_cases_keep_the_rules_and_are_only_for_long_lists() {
    assert_eq!(described("n: int 1..100; a: int 1..1e9 * n").worst_cases(), []);
    assert_eq!(described("n: int 1..9000; a: int 1..4 * n").worst_cases(), []);

    let distinct = described("n: int 1..6000; a: int 1..1e9 * n distinct");
    assert_eq!(distinct.worst_input(WorstCase::Equal), None);
    let keys = numbers(&distinct.worst_input(WorstCase::GccHash).unwrap()).split_off(1);
    assert_eq!(HashSet::<&u64>::from_iter(&keys).len(), 6000);
    assert!(keys.iter().all(|key| key % 10_273 == 1));
}
