//! Modes of comparison, and test files as people save them.

use crate::stage::{CAT, SUM, Stage, verdicts};

#[test]
fn each_mode_forgives_its_own() {
    let tests = [
        ("1 2\n", "1 2\n"),
        ("1 2 \n\n", "1 2\n"),
        (" 1\n2\n", "1 2\n"),
        ("1 2.0000001\n", "1 2\n"),
        ("1 nan\n", "1 2\n"),
    ];
    for (check, expected) in [
        ("", "AC AC PE WA WA"),
        ("mode = 'tokens'", "AC AC AC WA WA"),
        ("mode = 'exact'", "AC PE PE WA WA"),
        ("tolerance = 1e-6", "AC AC PE AC WA"),
    ] {
        assert_eq!(
            verdicts(&Stage::with(&format!("[check]\n{check}"), &tests).write("cat", CAT).check("cat")),
            expected,
            "{check}"
        );
    }
}

#[test]
fn test_files_mean_the_same_however_they_were_saved() {
    let text = "1 2\n가나\n";
    let utf16: Vec<u8> = "\u{FEFF}1 2\r\n가나\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [&[u8]; 5] = [
        "\u{FEFF}1 2\n가나\n".as_bytes(),
        "1 2\r\n가나".as_bytes(),
        "1 2\r가나\r".as_bytes(),
        &utf16,
        b"1 2\r\n\xb0\xa1\xb3\xaa\r\n",
    ];
    let stage = Stage::new();
    for (index, form) in forms.into_iter().enumerate() {
        stage.test(&format!("p/input{index}"), form, text).test(&format!("p/answer{index}"), text, form);
    }
    stage.write("p/Other.IN", text).write("p/other.Out", text).write("p/._junk.in", "");
    stage.script(
        "strict",
        "read -r a b && [ $((a + b)) = 3 ] && read -r word && [ \"$word\" = 가나 ] && printf '1 2\\n가나\\n'",
    );
    assert_eq!(verdicts(&stage.check("strict")), ["AC"; 11].join(" "));
}

#[test]
fn an_input_without_an_answer_or_with_two_is_an_error() {
    let stage = Stage::with("", &[("1 2", "3")]);
    stage
        .write("sum", SUM)
        .write("p/tests/2.in", "")
        .pansa("check sum -p p")
        .ends(2, &["p/tests/2.in has no answer file"]);
    stage
        .write("p/tests/2.ans", "0")
        .write("p/tests/2.out", "1")
        .pansa("check sum -p p")
        .ends(2, &["2.ans and p/tests/2.out are different answers"]);
    stage.write("p/tests/2.out", "0\r\n").expect("sum", "AC");
}
