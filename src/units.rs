//! Amounts of time and memory, as people write and read them.

use serde::Serialize;

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

pub const KIB: u64 = 1024;
pub const MIB: u64 = 1024 * KIB;
pub const GIB: u64 = 1024 * MIB;

/// A time such as "2s" or "500ms". A bare number is seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, JsonSchema, Serialize)]
pub struct Time(#[schemars(schema_with = "quantity")] pub Duration);

/// A size such as "256MiB", held in bytes. A bare number is MiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, JsonSchema, Serialize)]
pub struct Size(#[schemars(schema_with = "quantity")] pub u64);

fn quantity(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"type": ["string", "number"]})
}

/// The number in `text` times the factor of its unit.
fn scaled(text: &str, factor: fn(&str) -> Option<f64>) -> Option<f64> {
    let text = text.trim();
    let unit_start = text.find(char::is_alphabetic).unwrap_or(text.len());
    let (number, unit) = text.split_at(unit_start);
    Some(number.trim().parse::<f64>().ok()? * factor(&unit.to_lowercase())?)
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let seconds = scaled(text, |unit| match unit {
            "" | "s" | "sec" | "secs" | "second" | "seconds" | "초" => Some(1.0),
            "ms" => Some(0.001),
            "min" => Some(60.0),
            _ => None,
        })
        .ok_or_else(|| format!("`{text}` is not a time; write it like 2s, 1.5 or 500ms"))?;
        if !(0.001..=3600.0).contains(&seconds) {
            return Err(format!("`{text}` is not between 1 ms and one hour; a bare number is seconds"));
        }
        Ok(Self(Duration::from_micros((seconds * 1e6).round() as u64)))
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bytes = scaled(text, |unit| match unit {
            "b" => Some(1.0),
            "k" | "kb" | "kib" => Some(KIB as f64),
            "" | "m" | "mb" | "mib" => Some(MIB as f64),
            "g" | "gb" | "gib" => Some(GIB as f64),
            _ => None,
        })
        .ok_or_else(|| format!("`{text}` is not a size; write it like 256MiB, 256 or 1GB"))?;
        if !(1.0..=(1024 * GIB) as f64).contains(&bytes) {
            return Err(format!("`{text}` is not between 1 B and 1024 GiB; a bare number is MiB"));
        }
        Ok(Self(bytes as u64))
    }
}

/// To two decimals, halves upwards. The nudge keeps 1.005 from being 1.00499….
pub fn rounded(points: f64) -> f64 {
    (points * 100.0 + 1e-7).round() / 100.0
}

/// JSON has `null` for a maximum without a bound.
pub fn maybe_infinite<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(source)?.unwrap_or(f64::INFINITY))
}

/// `value` with at most `decimals` decimals and no trailing zeros.
pub fn trimmed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if decimals == 0 {
        return text;
    }
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ms = self.0.as_secs_f64() * 1e3;
        f.pad(&match ms {
            ..10.0 => format!("{} ms", trimmed(ms, 1)),
            ..999.5 => format!("{ms:.0} ms"),
            _ => format!("{} s", trimmed(ms / 1e3, 3)),
        })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let in_unit = |unit: u64| trimmed(self.0 as f64 / unit as f64, 1);
        f.pad(&match self.0 {
            ..KIB => format!("{} B", self.0),
            KIB..MIB => format!("{} KiB", in_unit(KIB)),
            _ => format!("{} MiB", in_unit(MIB)),
        })
    }
}

/// Reads a quantity from a string or a bare number.
struct Quantity<T>(&'static str, fn(&str) -> Result<T, String>);

impl<T> de::Visitor<'_> for Quantity<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        self.1(text).map_err(E::custom)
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
        source.deserialize_any(Quantity("a time such as \"2s\"", Self::from_str))
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(Quantity("a size such as \"256MiB\"", Self::from_str))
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
