//! Helpers for writing the TOML tables of a spec.

use toml::Table;

use crate::verdict::Verdict;

/// Makes a TOML table from `"key": value` pairs, in the order given. A key whose value is `None` is left out.
macro_rules! table {
    ($($key:literal: $value:expr),* $(,)?) => {{
        let mut table = toml::Table::new();
        $(
            // TOML has no null, so `None` does not convert.
            if let Ok(value) = toml::Value::try_from($value) {
                table.insert($key.to_owned(), value);
            }
        )*
        table
    }};
}
pub(super) use table;

/// Turns an empty list into `None`, so that [`table!`] leaves its key out.
pub fn non_empty<T>(list: &[T]) -> Option<&[T]> {
    if list.is_empty() { None } else { Some(list) }
}

/// Turns `false` into `None`, so that [`table!`] leaves its key out.
pub fn only_if_true(flag: bool) -> Option<bool> {
    flag.then_some(true)
}

/// The rule for a solution that must get one of the `required` verdicts on some test, if any are listed.
/// Each of its tests must be accepted, or get a verdict from either list.
pub fn verdict_rule(allowed: &[Verdict], required: &[Verdict]) -> Table {
    let mut every = vec![Verdict::Ac];
    for verdict in allowed.iter().chain(required) {
        if !every.contains(verdict) {
            every.push(*verdict);
        }
    }
    if every == [Verdict::Ac] {
        return table! {"verdict": Verdict::Ac};
    }
    table! {"every": every, "some": non_empty(required)}
}
