//! Reads a date and a time as a teacher, a spreadsheet or Moodle writes them. It never guesses the order of a day
//! and a month. `jiff` knows only English names, so the words are read here and the calendar is left to it.

use std::str::FromStr;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use regex_lite::{Captures, Regex};
use serde::{Deserialize, Serialize};

use super::date::{AFTERNOON, FILLERS, MORNING, is_year, month_number};
use super::zone::Zone;
use crate::text::{numbers_in, quote};

/// This matches `23:59`, `23:59:00.5` and `23h59`, and the hour in `11 pm`.
static CLOCK: LazyLock<Result<Regex, regex_lite::Error>> = LazyLock::new(|| {
    Regex::new(r"(?i)T?(?<hour>\d{1,2})(?:(?::| ?h ?)(?<minute>\d\d)(?::[0-5]\d(?:[.,]\d+)?)?|(?<half> ?[ap]m\b))")
});
const FIRST_MINUTE: Time = Time::midnight();
const LAST_MINUTE: Time = Time::constant(23, 59, 0, 0);

/// A date, with a time of day and a zone if the text has them. Seconds are dropped, so all of 23:59 is 23:59.
#[derive(Clone, Debug)]
pub struct WrittenTime {
    /// The text that it was read from.
    pub text: String,
    date: Date,
    clock: Option<Time>,
    pub zone: Option<Zone>,
}

/// The instants that a written time may mean. They differ if it has no time of day, or if the clocks changed then.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeRange {
    pub earliest: Timestamp,
    pub latest: Timestamp,
}

/// Why a text is not a time.
enum DateFault {
    Unreadable,
    Ambiguous,
    Impossible,
    UnknownZone(String),
}

impl WrittenTime {
    /// Reads the date in a sentence like `Extension granted until: Friday, 6 March 2026, 11:59 PM`.
    pub fn in_sentence(sentence: &str) -> Result<Self, String> {
        let after_colon = sentence.rsplit_once(": ").or(sentence.rsplit_once('：'));
        after_colon.map_or(sentence, |(_, date)| date).parse()
    }

    /// What the text may mean as a record of an event. `zone` holds unless the text names another.
    pub fn range(&self, zone: &Zone) -> Result<TimeRange, String> {
        let earliest = self.range_at(self.clock.unwrap_or(FIRST_MINUTE), zone)?.earliest;
        let latest = self.range_at(self.clock.unwrap_or(LAST_MINUTE), zone)?.latest;
        Ok(TimeRange { earliest, latest })
    }

    /// What the text means as a deadline. A date alone means the last minute of that day.
    pub fn deadline(&self, zone: &Zone) -> Result<Timestamp, String> {
        let TimeRange { earliest, latest } = self.range_at(self.clock.unwrap_or(LAST_MINUTE), zone)?;
        if earliest != latest && self.clock.is_some() {
            let zone = self.zone.as_ref().unwrap_or(zone);
            return Err(format!(
                "the clocks change at {} in {zone}, so it is not one instant; add an offset, like -05:00",
                quote(&self.text)
            ));
        }
        Ok(latest)
    }

    fn range_at(&self, clock: Time, zone: &Zone) -> Result<TimeRange, String> {
        let rules = &self.zone.as_ref().unwrap_or(zone).rules;
        let instants = rules.to_ambiguous_timestamp(self.date.to_datetime(clock));
        match (instants.earlier(), instants.later()) {
            (Ok(earliest), Ok(latest)) => Ok(TimeRange { earliest, latest }),
            _ => Err(format!("{} is out of range", quote(&self.text))),
        }
    }
}

impl FromStr for WrittenTime {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let cause = match parse(text) {
            Ok(time) => return Ok(time),
            Err(DateFault::UnknownZone(message)) => return Err(message),
            Err(DateFault::Unreadable) => "is not a date that pansa can read",
            Err(DateFault::Ambiguous) => "may have the day or the month first",
            Err(DateFault::Impossible) => "is not on the calendar or the clock",
        };
        Err(format!("{} {cause}; write it like 2026-03-02 23:59", quote(text)))
    }
}

fn parse(text: &str) -> Result<WrittenTime, DateFault> {
    let plain = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let plain = plain.replace(". m.", "m").replace(".m.", "m").replace(".M.", "M");
    let pattern = CLOCK.as_ref().map_err(|_| DateFault::Unreadable)?;
    let found = pattern.captures(&plain);
    let (before, after) = match found.as_ref().and_then(|found| found.get(0)) {
        Some(clock) => (&plain[..clock.start()], &plain[clock.end()..]),
        None => plain.split_at(zone_start_without_clock(&plain)),
    };
    let (after, zone) = split_zone(after)?;
    let half = found.as_ref().and_then(|found| found.name("half")).map_or("", |half| half.as_str());
    let rest = format!("{before} {half} {after}").to_lowercase();

    let words = DateWords::read(&rest)?;
    let clock = found.map(|found| read_clock(&found, words.added_hours)).transpose()?;
    if clock.is_none() && words.added_hours.is_some() {
        return Err(DateFault::Unreadable);
    }
    Ok(WrittenTime { text: text.to_owned(), date: read_date(&rest, words.month)?, clock, zone })
}

/// Where the zone begins in `2026-03-02 Asia/Seoul`. It is the end of a text that has none.
fn zone_start_without_clock(text: &str) -> usize {
    match text.rsplit_once(' ') {
        Some((date, last)) if last.parse::<Zone>().is_ok() => date.len(),
        _ => text.len(),
    }
}

/// Takes the zone off the end of what follows the clock.
fn split_zone(after_clock: &str) -> Result<(&str, Option<Zone>), DateFault> {
    let (rest, last) = after_clock.rsplit_once(' ').unwrap_or(("", after_clock));
    // In `+09:00[Asia/Seoul]`, the offset decides the instant.
    let last = last.split('[').find(|part| !part.is_empty()).unwrap_or_default().trim_matches(['(', ')', ']']);
    let is_half_of_day = ["AM", "PM"].contains(&last);
    let is_abbreviation = !is_half_of_day && !last.is_empty() && last.chars().all(|letter| letter.is_ascii_uppercase());
    let is_name = last.starts_with(|first: char| first.is_ascii_alphabetic()) && last.contains(['/', '+', '-']);
    if is_abbreviation || is_name || last.starts_with(['+', '-']) {
        return Ok((rest, Some(last.parse().map_err(DateFault::UnknownZone)?)));
    }
    Ok((after_clock, None))
}

/// What the words of a date say.
#[derive(Default)]
struct DateWords {
    month: Option<i8>,
    /// It is 0 after `am` and 12 after `pm`.
    added_hours: Option<i8>,
}

impl DateWords {
    fn read(text: &str) -> Result<Self, DateFault> {
        let mut words = Self::default();
        let (start, rest) = text.split_at(text.find(|letter: char| letter.is_ascii_digit()).unwrap_or(0));
        // Before the first number, only a month matters. The rest is a weekday, in any language.
        words.month = words_in(start).last().and_then(named_month);
        let mut later_month = None;
        for word in words_in(rest) {
            if MORNING.iter().any(|mark| has_mark(word, mark)) {
                words.added_hours = Some(0);
            } else if AFTERNOON.iter().any(|mark| has_mark(word, mark)) {
                words.added_hours = Some(12);
            } else if !is_filler(word) {
                let month = named_month(word).ok_or(DateFault::Unreadable)?;
                if later_month.replace(month).is_some() {
                    return Err(DateFault::Unreadable);
                }
            }
        }
        // The `mar.` of `mar. 3 févr. 2026` is a weekday.
        words.month = later_month.or(words.month);
        Ok(words)
    }
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty())
}

fn named_month(word: &str) -> Option<i8> {
    if word.chars().count() < 3 { None } else { month_number(word) }
}

/// Chinese and Japanese put no space between a weekday and the half of the day.
fn has_mark(word: &str, mark: &str) -> bool {
    word == mark || (!mark.is_ascii() && word.ends_with(mark))
}

/// Chinese, Japanese and Korean write months as numbers, so none of their words names one.
fn is_filler(word: &str) -> bool {
    let is_east_asian = word.chars().all(|letter| letter >= '\u{3040}');
    is_east_asian || FILLERS.contains(&word) || ["st", "nd", "rd", "th", "er", "of", "d", "kl", "г"].contains(&word)
}

fn read_clock(found: &Captures<'_>, added_hours: Option<i8>) -> Result<Time, DateFault> {
    let number = |name| found.name(name).and_then(|digits| digits.as_str().parse::<i8>().ok()).unwrap_or(0);
    let hour = match (number("hour"), added_hours) {
        (hour @ 1..=12, Some(added)) => hour % 12 + added,
        (13.., Some(0)) | (0, Some(12)) => return Err(DateFault::Impossible),
        // Some of Moodle's languages write `23:59 PM`.
        (hour, _) => hour,
    };
    Time::new(hour, number("minute"), 0, 0).map_err(|_| DateFault::Impossible)
}

fn read_date(text: &str, named_month: Option<i8>) -> Result<Date, DateFault> {
    let small = |digits: &str| digits.parse::<i8>().map_err(|_| DateFault::Unreadable);
    let (year, month, day) = match (numbers_in(text).as_slice(), named_month) {
        (&[year, month, day], _) if is_year(year) => (year, small(month)?, small(day)?),
        (&[day, year], Some(month)) if is_year(year) => (year, month, small(day)?),
        (&[year, day], Some(month)) if is_year(year) => (year, month, small(day)?),
        (&[first, second, year], _) if is_year(year) => {
            // Dots follow the day wherever they are used, and Korean marks its month.
            let is_day_first = text.contains(&format!("{first}.{second}.")) || text.contains(&format!(" {second}월"));
            match (small(first)?, small(second)?) {
                (day, month) if is_day_first || day > 12 || day == month => (year, month, day),
                (month, day) if day > 12 => (year, month, day),
                _ => return Err(DateFault::Ambiguous),
            }
        }
        _ => return Err(DateFault::Unreadable),
    };
    let year = year.parse().map_err(|_| DateFault::Unreadable)?;
    Date::new(year, month, day).map_err(|_| DateFault::Impossible)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_utc(text: &str) -> String {
        let utc: Zone = "UTC".parse().unwrap();
        match WrittenTime::in_sentence(text).and_then(|time| time.deadline(&utc)) {
            Ok(instant) => utc.show(instant),
            Err(message) => message,
        }
    }

    #[test]
    fn one_time_is_read_however_it_is_written() {
        for text in [
            "2026-03-02 23:59",
            "2026-03-02",
            "2026/3/2 23:59:59",
            "2026-03-02T23:59:30.250Z",
            "2026-03-03T08:59:00+09:00",
            "2026-03-02 15:59:00 -0800",
            "2026-03-03 08:59 Asia/Seoul",
            "2026-03-03T08:59+09:00[Asia/Seoul]",
            "2026-03-03 8:59 AM GMT+9",
            "2026-03-02 UTC",
            "02.03.2026 23:59",
            "2-Mar-2026 11:59pm",
            "March 2nd, 2026 at 11:59\u{202F}p.m.",
            "Monday, 2 March 2026, 11:59 PM",
            "Montag, 2. März 2026, 23:59",
            "lundi 2 mars 2026 à 23h59",
            "lunes, 2 de marzo de 2026, 23:59",
            "segunda-feira, 2 de março de 2026 às 23:59",
            "понедельник, 2 марта 2026, 23:59",
            "Pazartesi, 2 Mart 2026, 11:59 PM",
            "월요일, 2 3월 2026, 11:59 PM",
            "2026년 3월 2일 오후 11:59",
            "2026年 03月 2日(月曜日) 23:59",
            "2026年03月2日 星期一 下午11:59",
            "Extension granted until: Monday, 2 March 2026, 11:59 PM",
            "Prazo prolongado até segunda, 2 de março de 2026 às 23:59",
            "월요일, 2 3월 2026, 11:59 PM 까지 연장되었습니다.",
        ] {
            assert_eq!(in_utc(text), "2026-03-02 23:59 UTC", "{text}");
        }
        assert_eq!(in_utc("mar. 3 févr. 2026, 00:05"), "2026-02-03 00:05 UTC");
        assert_eq!(in_utc("3/13/2026 12:05 AM"), "2026-03-13 00:05 UTC");
        assert_eq!(in_utc("13/3/2026 5pm"), "2026-03-13 17:00 UTC");
    }

    #[test]
    fn a_doubtful_time_is_refused_with_its_cause() {
        for (text, cause) in [
            ("01/02/2026 10:00", "the day or the month first"),
            ("01-02-2026", "the day or the month first"),
            ("3/13/26", "not a date"),
            ("46083.5", "not a date"),
            ("tomorrow", "not a date"),
            ("2026-03-02 2359", "not a date"),
            ("2026-03-02 123:59", "not a date"),
            ("2026-03-02 noon", "not a date"),
            ("2026-02-30 10:00", "not on the calendar"),
            ("2026-03-02 24:30", "not on the calendar"),
            ("2026-03-02 23:59 EST", "not a time zone"),
            ("2026-03-02 23:59 Asia/Soul", "not a time zone"),
            ("2026-03-08 02:30 America/New_York", "the clocks change"),
            ("2026-11-01 01:30 America/New_York", "the clocks change"),
        ] {
            assert!(in_utc(text).contains(cause), "{text}: {}", in_utc(text));
        }
    }
}
