//! Tests of conditions, patterns, groups' shapes and bounds.

use super::*;

static EXAMPLES: LazyLock<BTreeMap<String, ClassicProblem>> =
    LazyLock::new(|| toml::from_str(include_str!("../conditions.toml")).unwrap());

fn narrowed(text: &str, kind: NarrowingKind, written: &str) -> crate::diagnostic::Result<Description> {
    parse_description(text).narrowed(&[Narrowing { kind, written: DescriptionSource::named("ranges", written) }])
}

#[test]
fn inputs_are_held_to_their_conditions() {
    for (name, example) in EXAMPLES.iter() {
        let description = parse_description(&example.input);
        let (bad_input, expected) = &example.bad;
        assert_eq!(validation_error(&description, example.good.as_bytes()), None, "{name}");
        assert_eq!(validation_error(&description, bad_input.as_bytes()).as_ref(), Some(expected), "{name}");
    }
}

/// Users' tests are regenerated from seeds, so these hashes must never change.
#[test]
fn conditions_are_met_at_full_size_and_alike_for_ever() {
    let mut hashes = String::new();
    for (name, example) in EXAMPLES.iter() {
        let description = parse_description(&example.input);
        let mut digest = Digest::default();
        for index in 0..5 {
            let plan = InputPlan::nth(index);
            let made =
                description.generate_in_detail(index as u64, plan).unwrap_or_else(|error| panic!("{name}: {error}"));
            assert!(index != 1 || made.plan == plan, "{name} has no largest input");
            shrink_checked(&description, if index == 4 { &made.text } else { b"" }, |input| input.len() % 3 == 0);
            digest.add(made.text);
        }
        hashes += &format!("{} {name}\n", &digest.hex()[..12]);
    }
    insta::assert_snapshot!(hashes, @"
    8798907596a9 cases-with-blank-lines
    b0c7f7eb05ad clock-times
    ea5d04830d8e coprime-lengths
    1d468329a65b different-numbers
    4b85b187262e distinct-fields
    6f72231a68af enough-peaks
    8ec2cddeef2c fixed-sum
    7d93392e90ea index-into-a-list
    d8648ba2c7f4 long-pattern
    b9d5fedf370c never-overdrawn
    e1210d91b70d no-equal-neighbours
    5b8df2d0b64c odd-values
    063eceb2bdc0 one-start
    e44bb9fdbccc symmetric-matrix
    ");
}

#[test]
fn faults_in_conditions_point_at_their_place() {
    for (text, marked, phrase) in [
        ("n: int 1..9 where n", "n", "expected a condition"),
        ("n: int 1..9 where n = 2", "=", "expected `==`"),
        ("n: int 1..9 where 1 < n < 5", "<", "`a < b and b < c`"),
        ("n: int 1..9 where n > 9", "n > 9", "could not be met"),
        ("a: int 1..9 * 3 where a > 2", "a", "many values here"),
        ("a: int 1..9 * 3 where a[1][2] > 2", "a[1][2]", "1 pair of square brackets"),
        ("a: int 1..9 * 3 where a[4] > 2", "a[4] > 2", "could not be met"),
        ("n: int 1..9 where sum(n) > 2", "n", "needs a list"),
        ("s: string a-z length 3 where count(s, 'A') == 1", "'A'", "no earlier letter"),
        ("n: int 1..9 where sum(j for j in 1..1e18) > n", "sum(j for j in 1..1e18) > n", "could not be met"),
        ("s: pattern '[a-z]+'", "'[a-z]+'", "no longest match"),
        ("s: pattern '(a'", "'(a'", "no regular expression"),
        ("s: pattern '[ab]*a[ab]{30}' length 40", "'[ab]*a[ab]{30}'", "too intricate"),
        ("repeat 2, distinct(y): x: int 1..9", "y", "the name of a field"),
    ] {
        let parsed = Description::parse(DescriptionSource::named("input", text));
        let error = parsed.and_then(|description| description.check_can_generate()).expect_err(text);
        assert_eq!(&text[error.place.as_ref().unwrap().span.clone()], marked, "{error}");
        assert!(error.to_string().contains(phrase), "{error}");
    }
}

#[test]
fn the_new_words_are_still_free_as_names_and_choices() {
    let text = "where: int 1..3, each: int 1..where, not: int 1..each, sum: int 1..not; blank: one of here where each";
    assert_eq!(validation_error(&parse_description(text), b"3 2 2 1\nwhere\n"), None);
}

#[test]
fn a_groups_shape_is_generated_and_demanded() {
    let graph = "n: int 7..40, m: int 0..99; repeat m, simple: u: int 1..n, v: int 1..n";
    let list = "n: int 3..40; a: int 1..1e9 * n";
    let spider = "7 6\n1 2\n2 3\n1 4\n4 5\n1 6\n6 7\n";
    for (text, shape, other) in [
        (graph, Shape::Path, spider),
        (graph, Shape::Star, spider),
        (graph, Shape::Caterpillar, spider),
        (list, Shape::Sorted, "3\n1 3 2\n"),
        (list, Shape::Reversed, "3\n1 3 2\n"),
        (list, Shape::Equal, "3\n1 1 2\n"),
    ] {
        let description = narrowed(text, NarrowingKind::Shape(shape), "").unwrap();
        assert_eq!(validation_error(&parse_description(text), other.as_bytes()), None);
        assert_ne!(validation_error(&description, other.as_bytes()), None, "{shape:?}");
        assert_eq!(generate_numbers(&description, InputPlan::nth(1))[0], 40, "{shape:?}");
    }
    let caterpillar = narrowed(graph, NarrowingKind::Shape(Shape::Caterpillar), "").unwrap();
    let path = narrowed(graph, NarrowingKind::Shape(Shape::Path), "").unwrap();
    assert_ne!(validation_error(&path, &caterpillar.generate(1, InputPlan::nth(1)).unwrap()), None);
    assert!(narrowed(list, NarrowingKind::Shape(Shape::Path), "").is_err());
}

#[test]
fn a_range_that_leaves_no_input_is_blamed_and_not_the_description() {
    let description = narrowed("n: int 1..9, k: int 1..n-1", NarrowingKind::Range("n".into()), "1").unwrap();
    assert_eq!(description.check_can_generate().unwrap_err().place.as_ref().unwrap().path.to_str(), Some("ranges"));
}

#[test]
fn an_input_is_made_for_each_bound_within_reach() {
    let description = parse_description(
        "t: int 1..50; repeat t, sum n <= 900:\n n: int 1..500 even, k: int 1..n\n a: int -5..1e9 * n distinct",
    );
    let reachable = description.bounds().into_iter().filter(|&bound| description.generate_at(bound, 1).is_some());
    let names: Vec<String> = reachable.map(|bound| description.describe(bound)).collect();
    let expected = "t = 1, t = 50, the sum of n = 900, n = 500, k = 1, k at its greatest, a = -5, a = 1000000000";
    assert_eq!(names.join(", "), expected);
}

#[test]
fn a_tiny_domain_is_listed_whole_and_a_larger_one_not_at_all() {
    let description = parse_description("n: int 1..3; s: string a-b length n where count(s, 'a') != 1");
    let inputs = String::from_utf8(description.all_inputs(8).unwrap().concat()).unwrap();
    assert_eq!(inputs.replace('\n', " "), "1 b 2 aa 2 bb 3 aaa 3 aab 3 aba 3 baa 3 bbb ");
    assert!(description.all_inputs(7).is_none());
    assert!(parse_description("n: int 1..1e9").all_inputs(1000).is_none());
}

/// The exported validator and pansa must agree on valid inputs, and on those with one byte changed.
#[test]
fn the_validator_in_python_agrees_with_the_description() {
    let mut script = String::from("import io, sys\ndef judge(code, text):\n");
    script += "    sys.stdin, sys.stderr = io.TextIOWrapper(io.BytesIO(bytes(text))), io.StringIO()\n";
    script += "    try: exec(code, {})\n    except SystemExit as end: print(end.code)\n";
    let mut cases = Vec::new();
    let mut random = Random(1);
    for (name, example) in CLASSICS.iter().chain(EXAMPLES.iter()) {
        let description = parse_description(&example.input);
        script += &format!("code = compile({}, 'v', 'exec')\n", serde_json::json!(python_validator(&description, &[])));
        let mut inputs = vec![example.good.clone().into_bytes(), example.bad.0.clone().into_bytes()];
        for seed in 0..20 {
            let mut input =
                description.generate(seed, InputPlan { scale: Scale::AllUpTo(4), shape: Shape::Mixed }).unwrap();
            inputs.push(input.clone());
            let (place, other) = (random.below(input.len()), random.pick(&[&input[..], b" \n01-"].concat()));
            input.splice(place..place + random.below(2), random.one_in(4).then_some(b' ').or(Some(other)));
            inputs.push(input);
        }
        for input in inputs {
            script += &format!("judge(code, {input:?})\n");
            let expected = if validation_error(&description, &input).is_none() { "42" } else { "43" };
            cases.push((name, String::from_utf8_lossy(&input).into_owned(), expected));
        }
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, script).unwrap();
    let Ok(output) = std::process::Command::new("python3").arg(file.path()).output() else {
        return assert!(std::env::var_os("CI").is_none(), "python3 is missing");
    };
    let codes: Vec<&str> = str::from_utf8(&output.stdout).unwrap().lines().collect();
    assert_eq!(codes.len(), cases.len(), "after {:?}", cases.get(codes.len()));
    for (code, (name, input, expected)) in codes.iter().zip(cases) {
        assert_eq!(*code, expected, "{name}: {input:?}");
    }
}
