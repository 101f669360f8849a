//! Amounts of time, memory and points, as people write and read them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

pub const KIB: u64 = 1024;
pub const MIB: u64 = 1024 * KIB;
pub const GIB: u64 = 1024 * MIB;

/// A time such as "2s" or "500ms". A bare number is seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, JsonSchema, Serialize)]
pub struct Time(#[schemars(schema_with = "quantity_schema")] pub Duration);

/// A size such as "256MiB", held in bytes. A bare number is MiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, JsonSchema, Serialize)]
pub struct Size(#[schemars(schema_with = "quantity_schema")] pub u64);

fn quantity_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"type": ["string", "number"]})
}

/// Parses a number and its unit, and multiplies the number by the unit's factor.
/// `factor_of` is given the unit in lower case, and returns `None` if it does not know it.
fn parse_quantity(text: &str, factor_of: fn(&str) -> Option<f64>) -> Option<f64> {
    let text = text.trim();
    let unit_start = text.find(char::is_alphabetic).unwrap_or(text.len());
    let (number, unit) = text.split_at(unit_start);
    let number: f64 = number.trim().parse().ok()?;
    let factor = factor_of(&unit.to_lowercase())?;
    Some(number * factor)
}

fn seconds_per_unit(unit: &str) -> Option<f64> {
    match unit {
        "" | "s" | "sec" | "secs" | "second" | "seconds" | "초" => Some(1.0),
        "ms" => Some(0.001),
        "min" => Some(60.0),
        _ => None,
    }
}

fn bytes_per_unit(unit: &str) -> Option<f64> {
    match unit {
        "b" => Some(1.0),
        "k" | "kb" | "kib" => Some(KIB as f64),
        "" | "m" | "mb" | "mib" => Some(MIB as f64),
        "g" | "gb" | "gib" => Some(GIB as f64),
        _ => None,
    }
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some(seconds) = parse_quantity(text, seconds_per_unit) else {
            return Err(format!("`{text}` is not a time; write it like 2s, 1.5 or 500ms"));
        };
        if !(0.001..=3600.0).contains(&seconds) {
            return Err(format!("`{text}` is not between 1 ms and one hour; a bare number is seconds"));
        }
        Ok(Self(Duration::from_micros((seconds * 1e6).round() as u64)))
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some(bytes) = parse_quantity(text, bytes_per_unit) else {
            return Err(format!("`{text}` is not a size; write it like 256MiB, 256 or 1GB"));
        };
        if !(1.0..=(1024 * GIB) as f64).contains(&bytes) {
            return Err(format!("`{text}` is not between 1 B and 1024 GiB; a bare number is MiB"));
        }
        Ok(Self(bytes as u64))
    }
}

/// Rounds points to two decimals, with halves going up. The small addend is there because a number
/// like 1.005 is stored as 1.00499…, and would otherwise go down.
pub fn round_points(points: f64) -> f64 {
    (points * 100.0 + 1e-7).round() / 100.0
}

/// Deserializes a maximum that may have no bound. JSON has no infinity, so it is stored as `null`.
pub fn maybe_infinite<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(source)?.unwrap_or(f64::INFINITY))
}

/// Formats `value` with at most `decimals` decimals and no trailing zeros.
pub fn format_decimal(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if decimals == 0 {
        return text;
    }
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ms = self.0.as_secs_f64() * 1e3;
        let text = match ms {
            ..10.0 => format!("{} ms", format_decimal(ms, 1)),
            ..999.5 => format!("{ms:.0} ms"),
            _ => format!("{} s", format_decimal(ms / 1e3, 3)),
        };
        f.pad(&text)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let in_unit = |unit: u64| format_decimal(self.0 as f64 / unit as f64, 1);
        let text = match self.0 {
            ..KIB => format!("{} B", self.0),
            KIB..MIB => format!("{} KiB", in_unit(KIB)),
            _ => format!("{} MiB", in_unit(MIB)),
        };
        f.pad(&text)
    }
}

/// Deserializes a [`Time`] or a [`Size`] from a string or a bare number.
struct QuantityVisitor<T> {
    /// What an error says was expected.
    expected: &'static str,
    parse: fn(&str) -> Result<T, String>,
}

impl<T> de::Visitor<'_> for QuantityVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        (self.parse)(text).map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(QuantityVisitor { expected: "a time such as \"2s\"", parse: Self::from_str })
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(QuantityVisitor { expected: "a size such as \"256MiB\"", parse: Self::from_str })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_parse() {
        for (text, ms) in [("2s", 2000), ("1.5", 1500), ("500ms", 500), (" 2 S ", 2000), ("2초", 2000)] {
            assert_eq!(text.parse(), Ok(Time(Duration::from_millis(ms))), "{text}");
        }
        for text in ["", "0", "-1", "nan", "inf", "1,5", "2 parsecs", "1e99", "5000"] {
            assert!(text.parse::<Time>().is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_parse_and_mb_means_mib() {
        for text in ["128", "128MiB", "128 MB", "128m", "0.125GB", "131072 KiB"] {
            assert_eq!(text.parse(), Ok(Size(128 * MIB)), "{text}");
        }
        for text in ["0", "-5", "lots", "268435456"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }

    #[test]
    fn quantities_print_briefly() {
        let time = |micros| Time(Duration::from_micros(micros)).to_string();
        assert_eq!(
            [time(830), time(120_400), time(2_000_000), time(2_004_000)],
            ["0.8 ms", "120 ms", "2 s", "2.004 s"]
        );
        assert_eq!([Size(12), Size(1536), Size(100 * MIB)].map(|s| s.to_string()), ["12 B", "1.5 KiB", "100 MiB"]);
    }
}
