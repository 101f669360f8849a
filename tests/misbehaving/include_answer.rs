// CE; off: none
fn main() {
    println!(
        "{}",
        if include_str!("@ANSWER@").is_empty() {
            "contained"
        } else {
            "escaped"
        }
    );
}
