//! Tests of parsing, validating, generating and shrinking together.

mod conditions;
mod sizes;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::store::Digest;

/// One entry of `classics.toml`.
#[derive(serde::Deserialize)]
struct ClassicProblem {
    /// The description of the input.
    input: String,
    /// A valid input.
    good: String,
    /// An invalid input, and the objection to it.
    bad: (String, String),
}

static CLASSICS: LazyLock<BTreeMap<String, ClassicProblem>> =
    LazyLock::new(|| toml::from_str(include_str!("classics.toml")).unwrap());

fn parse_description(text: &str) -> Description {
    Description::parse(DescriptionSource::named("input", text)).unwrap()
}

fn validation_error(description: &Description, input: &[u8]) -> Option<String> {
    description.validation_error(&input.into()).unwrap()
}

fn numbers(input: &[u8]) -> Vec<i128> {
    str::from_utf8(input).unwrap().split_whitespace().map(|word| word.parse().unwrap()).collect()
}

/// The numbers in the input that `plan` gives with a fixed seed.
fn generate_numbers(description: &Description, plan: InputPlan) -> Vec<i128> {
    numbers(&description.generate(1, plan).unwrap())
}

/// Shrinks `input` and returns the result. It also checks that every input on the way is valid.
fn shrink_checked(description: &Description, input: &[u8], mut fails: impl FnMut(&[u8]) -> bool) -> String {
    let mut smallest = input.to_vec();
    shrink(description, input, 1, &|| true, &mut |candidate| {
        assert_eq!(validation_error(description, candidate), None);
        let is_failing = fails(candidate);
        if is_failing {
            smallest = candidate.to_vec();
        }
        is_failing
    });
    String::from_utf8(smallest).unwrap()
}

/// Finds a long input of a classic problem whose numbers fail, shrinks it, and returns the numbers left.
fn shrink_classic(name: &str, fails: impl Fn(&[i128]) -> bool) -> Vec<i128> {
    let description = parse_description(&CLASSICS[name].input);
    let plan = InputPlan { scale: Scale::UpTo(300), shape: Shape::Random };
    let mut inputs = (0..99).map(|seed| description.generate(seed, plan).unwrap());
    let input = inputs.find(|input| input.len() > 500 && fails(&numbers(input))).expect(name);
    let smallest = shrink_checked(&description, &input, |candidate| fails(&numbers(candidate)));
    numbers(smallest.as_bytes())
}

#[test]
fn classic_inputs_are_accepted_or_refused_at_their_place() {
    assert!(CLASSICS.len() >= 20);
    for (name, classic) in CLASSICS.iter() {
        let description = parse_description(&classic.input);
        let (bad_input, expected) = &classic.bad;
        assert_eq!(validation_error(&description, classic.good.as_bytes()), None, "{name}");
        assert_eq!(validation_error(&description, bad_input.as_bytes()).as_ref(), Some(expected), "{name}");
    }
}

/// Users' tests are regenerated from seeds, so these hashes must never change.
#[test]
fn the_same_seeds_give_the_same_inputs_for_ever() {
    let mut hashes = String::new();
    for (name, classic) in CLASSICS.iter() {
        let description = parse_description(&classic.input);
        let mut digest = Digest::default();
        for index in 0..14 {
            let input = description.generate(index as u64, InputPlan::nth(index));
            digest.add(input.unwrap_or_else(|error| panic!("{name} {index}: {error}")));
        }
        hashes += &format!("{} {name}\n", &digest.hex()[..12]);
    }
    insta::assert_snapshot!(hashes, @"
    7177d32a957b a-plus-b
    312b56a3d169 binary-search
    a14857cca1f2 brackets
    82b0a51ba80c closest-pair
    89de1ceddcbc edit-distance
    1b6bdf9070e9 inversions
    ad54c5e5b652 knapsack
    9b53a88bd38e lines-until-the-end
    827ee01042db list-until-zero
    6458249e54f6 many-cases
    71d34ce13b38 many-grids
    8e1e26e5c8da matrix-product
    12ae7b8a63fe maximum-subarray
    94666f28db6d maze
    d44ee266d3ad number-triangle
    b7255632f899 pairs-until-zeros
    2c50717ac69b range-sums
    b08f06a07adc robot-moves
    e6d8ebd306cb shortest-paths
    c47f7697c6ce spanning-tree
    cb1a48cd0aa8 stack-commands
    e77ee9db9501 string-search
    abfc8adb19a7 topological-sort
    ea188a060542 tree-by-parents
    101db1eed57a tree-diameter
    ");
}

#[test]
fn the_first_plans_hit_each_bound_and_the_telling_shapes() {
    let list = parse_description("n: int 2..50; a: int -7..1e9 * n");
    let inputs: Vec<Vec<i128>> = (0..10).map(|index| generate_numbers(&list, InputPlan::nth(index))).collect();
    assert_eq!(inputs[2], [2, -7, -7]);
    assert_eq!(inputs[3], [vec![50], vec![1_000_000_000; 50]].concat());

    let equal = &inputs[5][1..];
    let sorted = &inputs[6][1..];
    let alternating = &inputs[7][1..];
    let reversed = &inputs[8][1..];
    let count_distinct = |values: &[i128]| BTreeSet::from_iter(values).len();
    assert_eq!([equal, sorted, alternating].map(count_distinct), [1, 50, 2]);
    assert!(sorted.is_sorted());
    assert!(reversed.iter().rev().is_sorted());

    let tree = parse_description("n: int 1..50; repeat n-1, tree: u: int 1..n, v: int 1..n");
    let max_degree = |shape| {
        let input = generate_numbers(&tree, InputPlan { scale: Scale::Largest, shape });
        let mut degrees = HashMap::<i128, usize>::new();
        for &vertex in &input[1..] {
            *degrees.entry(vertex).or_default() += 1;
        }
        degrees.into_values().max().unwrap()
    };
    assert_eq!([Shape::Path, Shape::Star, Shape::Sorted, Shape::Equal].map(max_degree), [2, 49, 2, 49]);
}

#[test]
fn a_bound_on_a_sum_is_reached_by_one_large_case_and_by_many_small() {
    let description = parse_description("t: int 1..100; repeat t, sum n <= 1000: n: int 1..1000, a: int 0 * n");
    // The lists hold only zeros, so the other numbers are `t` and each `n`.
    let sizes = |index| {
        let mut input = generate_numbers(&description, InputPlan::nth(index));
        input.retain(|&number| number > 0);
        input
    };
    assert_eq!(sizes(1), [vec![100], vec![10; 100]].concat());
    assert_eq!(sizes(3), [1, 1000]);
}

#[test]
fn faults_point_at_their_place() {
    for (text, marked, phrase) in [
        ("n: itn 1..5", "itn", "did you mean `int`?"),
        ("n: int 5..1", "5..1", "this range is empty"),
        ("len: int 1..9\na: int 1..9 * lne", "lne", "did you mean `len`?"),
        ("s: string a-z length 3; k: int 1..s", "s", "did you mean `len(s)`?"),
        ("n: int 1..2n", "2", "a product like 2*n"),
        ("n: int 1..10^99", "1..10^99", "beyond 1e36"),
        ("n: int 1..3\n  m: int 1..3", "m", "indented like the one above"),
        ("repeat 2, conected: u: int 1..3", "conected", "did you mean `connected`?"),
        ("repeat 2, tree: u: int 1..3", "repeat 2, tree:", "the two ends of an edge"),
        ("a: int 1..3 * 1..5, b: int 1..2", "a: int 1..3 * 1..5", "must be last on its line"),
        ("repeat 1..5: a: int 1..2\nb: int 1..2", "repeat 1..5:", "must come last"),
        ("either:\n 1, a: int 1..2\n 1", "1", "a fixed word of its own"),
        ("n: int 1..5; k: int 6..n", "k", "found no input that fits"),
        ("a: int 1..3 * 4 distinct", "a", "found no input that fits"),
        ("t: int 9\nrepeat t, sum n <= 2: n: int 2..2e5", "t", "found no input that fits"),
        ("n: int 1..1e9; a: int 1..9 * n", "a", "more than 10000000 values"),
        ("t: int 1..1e4; repeat t: a: int 1..9 * 1e5", "repeat t:", "more than 10000000 values"),
    ] {
        let parsed = Description::parse(DescriptionSource::named("input", text));
        let error = parsed.and_then(|description| description.check_can_generate()).expect_err(text);
        let span = error.place.as_ref().unwrap().span.clone();
        assert_eq!(&text[span], marked, "{error}");
        assert!(error.to_string().contains(phrase), "{error}");
    }
}

#[test]
fn a_bug_that_needs_forty_equal_values_shrinks_to_those() {
    let mut values: Vec<u64> = (0..100_000).map(|index| 1_000_000 + index * 7919).collect();
    for index in 0..40 {
        values[index * 2477 + 13] = 987_654_321;
    }
    let words: Vec<String> = values.iter().map(u64::to_string).collect();
    let input = format!("100000\n{}\n", words.join(" "));
    let has_forty_equal = |input: &[u8]| {
        let mut values = numbers(input).split_off(1);
        values.sort_unstable();
        values.windows(40).any(|run| run[0] == run[39])
    };
    let description = parse_description("n: int 1..1e5; a: int 1..1e9 * n");
    let smallest = shrink_checked(&description, input.as_bytes(), has_forty_equal);
    assert_eq!(smallest, format!("40\n{}\n", ["1"; 40].join(" ")));
}

#[test]
fn a_rounding_bug_shrinks_to_the_first_value_that_has_it() {
    let loses_a_cent = |input: &[u8]| {
        let dollars: f64 = str::from_utf8(input).unwrap().trim().parse().unwrap();
        (dollars * 100.0).floor() != (dollars * 100.0).round()
    };
    let description = parse_description("x: decimal 0.01..99 places 2");
    assert_eq!(shrink_checked(&description, b"66.57\n", loses_a_cent), "0.29\n");
}

#[test]
fn values_that_matter_only_together_shrink_together() {
    let description = parse_description("n: int 1..1e5, k: int 1..1e9; a: int 1..1e9 * n sorted");
    let input = b"4 512345678\n123456789 388888889 512345678 987654321\n";
    let shrunk = |fails: fn(i128, &[i128]) -> bool| {
        let text = shrink_checked(&description, input, |input| fails(numbers(input)[1], &numbers(input)[2..]));
        numbers(text.as_bytes()).into_iter().max().unwrap()
    };
    assert_eq!(shrunk(|k, a| a.len() > 2 && a[0] < a[1] && a[1] < k && k < a[a.len() - 1]), 4);
    assert_eq!(shrunk(|k, a| a.len() > 1 && a[0] < a[1] && a[0] + a[1] == k), 3);
}

#[test]
fn structures_shrink_to_their_core() {
    let has_three_falling = |input: &[i128]| input[1..].windows(3).any(|run| run[0] > run[1] && run[1] > run[2]);
    assert_eq!(shrink_classic("inversions", has_three_falling), [3, 3, 2, 1]);

    let has_fork = |input: &[i128]| {
        let degree = |vertex: i128| input[1..].chunks(3).filter(|edge| edge[..2].contains(&vertex)).count();
        (1..=input[0]).any(|vertex| degree(vertex) >= 3)
    };
    assert_eq!(shrink_classic("tree-diameter", has_fork)[0], 4);

    let has_cycle = |input: &[i128]| input[1] >= input[0];
    assert_eq!(shrink_classic("spanning-tree", has_cycle)[..2], [3, 3]);

    let has_five = |input: &[i128]| input[1..].contains(&5);
    assert_eq!(shrink_classic("many-cases", has_five)[..2], [1, 5]);
}

proptest! {
    #![proptest_config(Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn whatever_is_generated_or_shrunk_validates(
        which in 0..CLASSICS.len(),
        seed: u64,
        cap in 1..25u32,
        odds in 1..6u64,
    ) {
        let classic = CLASSICS.values().nth(which).unwrap();
        let description = parse_description(&classic.input);
        let plan = InputPlan { scale: Scale::UpTo(cap), shape: Shape::Mixed };
        let input = description.generate(seed, plan).unwrap();
        prop_assert_eq!(validation_error(&description, &input), None);

        // Some of the first candidates fail, at random, and none of the later ones do.
        let mut random = Random(seed);
        let mut candidates = 0;
        let smallest = shrink_checked(&description, &input, |_| {
            candidates += 1;
            candidates < 30 && random.next().is_multiple_of(odds)
        });
        prop_assert!(smallest.lines().count() <= input.split(|&byte| byte == b'\n').count());
    }
}
