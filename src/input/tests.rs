use std::collections::{BTreeMap, BTreeSet, HashMap};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::store::Digest;

#[derive(serde::Deserialize)]
struct Classic {
    input: String,
    good: String,
    bad: (String, String),
}

fn classics() -> BTreeMap<String, Classic> {
    toml::from_str(include_str!("classics.toml")).unwrap()
}

fn described(text: &str) -> Description {
    Description::parse(Script::named("input", text)).unwrap()
}

fn objection(description: &Description, input: &[u8]) -> Option<String> {
    description.objection(&input.into()).unwrap()
}

fn numbers(input: &[u8]) -> Vec<i128> {
    str::from_utf8(input).unwrap().split_whitespace().map(|word| word.parse().unwrap()).collect()
}

/// Every input that the shrinker offers must be valid.
fn shrunk(description: &Description, input: &[u8], mut fails: impl FnMut(&[u8]) -> bool) -> String {
    let mut smallest = input.to_vec();
    shrink(description, input, 1, &|| true, &mut |candidate| {
        assert_eq!(objection(description, candidate), None);
        fails(candidate).then(|| smallest = candidate.to_vec()).is_some()
    });
    String::from_utf8(smallest).unwrap()
}

#[test]
fn classic_inputs_are_accepted_or_refused_at_their_place() {
    assert!(classics().len() >= 20);
    for (name, classic) in classics() {
        let description = described(&classic.input);
        assert_eq!(objection(&description, classic.good.as_bytes()), None, "{name}");
        assert_eq!(objection(&description, classic.bad.0.as_bytes()), Some(classic.bad.1), "{name}");
    }
}

/// Users' tests are regenerated from seeds, so these hashes must never change.
#[test]
fn the_same_seeds_give_the_same_inputs_for_ever() {
    let hash = |(name, classic): (String, Classic)| {
        let (description, mut digest) = (described(&classic.input), Digest::default());
        for index in 0..14 {
            digest.add(
                description
                    .generate(index as u64, InputPlan::nth(index))
                    .unwrap_or_else(|error| panic!("{name} {index}: {error}")),
            );
        }
        format!("{} {name}\n", &digest.hex()[..12])
    };
    insta::assert_snapshot!(classics().into_iter().map(hash).collect::<String>(), @"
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
    let list = described("n: int 2..50; a: int -7..1e9 * n");
    let lists: Vec<Vec<i128>> =
        (0..10).map(|index| numbers(&list.generate(1, InputPlan::nth(index)).unwrap())).collect();
    assert_eq!((&lists[2], &lists[3]), (&vec![2, -7, -7], &[vec![50], vec![1_000_000_000; 50]].concat()));
    let kinds = |list: &[i128]| list[1..].iter().collect::<BTreeSet<_>>().len();
    assert_eq!([kinds(&lists[5]), kinds(&lists[6]), kinds(&lists[7])], [1, 50, 2]);
    assert!(lists[6][1..].is_sorted() && lists[8][1..].iter().rev().is_sorted());

    let tree = described("n: int 1..50; repeat n-1, tree: u: int 1..n, v: int 1..n");
    let widest = |shape| {
        let mut degrees = HashMap::<i128, usize>::new();
        numbers(&tree.generate(1, InputPlan { scale: Scale::Largest, shape }).unwrap())[1..]
            .iter()
            .for_each(|&end| *degrees.entry(end).or_default() += 1);
        degrees.into_values().max().unwrap()
    };
    assert_eq!([Shape::Path, Shape::Star, Shape::Sorted, Shape::Equal].map(widest), [2, 49, 2, 49]);
}

#[test]
fn a_bound_on_a_sum_is_reached_by_one_large_case_and_by_many_small() {
    let description = described("t: int 1..100; repeat t, sum n <= 1000: n: int 1..1000, a: int 0 * n");
    let sizes = |index| {
        numbers(&description.generate(1, InputPlan::nth(index)).unwrap())
            .into_iter()
            .filter(|&it| it > 0)
            .collect::<Vec<_>>()
    };
    assert_eq!((sizes(1), sizes(3)), ([vec![100], vec![10; 100]].concat(), vec![1, 1000]));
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
        ("n: int 1..1e9; a: int 1..9 * n", "a", "more than 10000000 values"),
        ("t: int 1..1e4; repeat t: a: int 1..9 * 1e5", "repeat t:", "more than 10000000 values"),
    ] {
        let error = Description::parse(Script::named("input", text))
            .and_then(|description| description.prove())
            .expect_err(text);
        assert_eq!(&text[error.place.as_ref().unwrap().span.clone()], marked, "{error}");
        assert!(error.to_string().contains(phrase), "{error}");
    }
}

#[test]
fn a_bug_that_needs_forty_equal_values_shrinks_to_those() {
    let mut values: Vec<u64> = (0..100_000).map(|index| 1_000_000 + index * 7919).collect();
    (0..40).for_each(|index| values[index * 2477 + 13] = 987_654_321);
    let input = format!("100000\n{}\n", values.iter().map(u64::to_string).collect::<Vec<_>>().join(" "));
    let has_forty = |input: &[u8]| {
        let mut values = numbers(input).split_off(1);
        values.sort_unstable();
        values.windows(40).any(|run| run[0] == run[39])
    };
    assert_eq!(
        shrunk(&described("n: int 1..1e5; a: int 1..1e9 * n"), input.as_bytes(), has_forty),
        format!("40\n{}\n", ["1"; 40].join(" "))
    );
}

#[test]
fn structures_shrink_to_their_core() {
    let classics = classics();
    let shrink = |name: &str, fails: &dyn Fn(&[i128]) -> bool| {
        let description = described(&classics[name].input);
        let inputs = (0..).map(|seed| {
            description.generate(seed, InputPlan { scale: Scale::UpTo(300), shape: Shape::Random }).unwrap()
        });
        let input = inputs.take(99).find(|input| input.len() > 500 && fails(&numbers(input))).expect(name);
        numbers(shrunk(&description, &input, |input| fails(&numbers(input))).as_bytes())
    };
    assert_eq!(
        shrink("inversions", &|input| input[1..].windows(3).any(|run| run[0] > run[1] && run[1] > run[2])),
        [3, 3, 2, 1]
    );
    let has_fork = |input: &[i128]| {
        (1..=input[0]).any(|vertex| input[1..].chunks(3).filter(|edge| edge[..2].contains(&vertex)).count() >= 3)
    };
    assert_eq!(shrink("tree-diameter", &has_fork)[0], 4);
    assert_eq!(shrink("spanning-tree", &|input| input[1] >= input[0])[..2], [3, 3]);
    assert_eq!(shrink("many-cases", &|input| input[1..].contains(&5))[..2], [1, 5]);
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn whatever_is_generated_or_shrunk_validates(which in 0..classics().len(), seed: u64, cap in 1..25u32, odds in 1..6u64) {
        let description = described(&classics().into_values().nth(which).unwrap().input);
        let input = description.generate(seed, InputPlan { scale: Scale::UpTo(cap), shape: Shape::Mixed }).unwrap();
        prop_assert_eq!(objection(&description, &input), None);
        let (mut random, mut offers) = (Random(seed), 0);
        let smallest = shrunk(&description, &input, |_| { offers += 1; offers < 30 && random.next() % odds == 0 });
        prop_assert!(smallest.lines().count() <= input.split(|&byte| byte == b'\n').count());
    }
}
