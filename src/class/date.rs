//! Reads the dates in downloads, and writes them in the one form that an attempt's `date` has.

use jiff::Timestamp;
use jiff::civil::DateTime;

use crate::text::numbers_in;

/// The names of each month in English, French, Spanish, Portuguese, Dutch and German, and then in those of
/// Italian, Catalan, Swedish, Russian and Turkish that add a spelling.
const MONTHS: [&str; 12] = [
    "january janvier enero janeiro januari gennaio gener января январь ocak",
    "february février febrero fevereiro februari febbraio февраля февраль şubat",
    "march mars marzo março maart mrt märz марта mart",
    "april avril abril aprile апреля апрель nisan",
    "may mai mayo maio mei maggio maig maj мая май mayıs",
    "june juin junio junho juni giugno juny июня июнь haziran",
    "july juillet julio julho juli luglio juliol июля июль temmuz",
    "august août agosto augustus augusti августа ağustos",
    "september septembre septiembre setembro settembre setembre сентября сентябрь eylül",
    "october octobre octubre outubro oktober ottobre октября октябрь ekim",
    "november novembre noviembre novembro ноября ноябрь kasım",
    "december décembre diciembre dezembro dezember dicembre desembre декабря декабрь aralık",
];
/// The words that may stand between the parts of a date, and say nothing about it.
pub const FILLERS: [&str; 15] =
    ["de", "h", "u", "at", "à", "às", "om", "um", "uhr", "년", "월", "일", "年", "月", "日"];
pub const MORNING: [&str; 4] = ["am", "오전", "上午", "午前"];
pub const AFTERNOON: [&str; 4] = ["pm", "오후", "下午", "午後"];

/// Reads a date like `2024-12-05-13-05-00`.
pub fn of_blackboard(text: &str) -> Option<String> {
    DateTime::strptime("%Y-%m-%d-%H-%M-%S", text).ok().map(local_text)
}

/// Reads a date like `2024-12-05 13:05:00.123000000 Z`, which may have an offset like `-08:00` in place of the `Z`.
pub fn of_gradescope(text: &str) -> Option<String> {
    let joined = text.replacen(' ', "T", 1).replace(' ', "");
    let time: Timestamp = joined.parse().ok()?;
    Some(format!("{time:.3}"))
}

/// Whether `text` has a year and at least two more numbers, as Brightspace's dates do in every language.
pub fn looks_like_date(text: &str) -> bool {
    let numbers = numbers_in(text);
    numbers.len() >= 3 && numbers.iter().any(|number| is_year(number))
}

/// Reads a date like `Dec 5, 2024 105 PM` or `5 december 2024 1305`, whose colon a file's name could not hold.
/// There is no result if any part is in doubt, as the day and the month are in `05-12-2024`.
pub fn of_brightspace(text: &str) -> Option<String> {
    let lower = text.to_lowercase().replace(". m", "m").replace(".m", "m");
    let mut named_month = None;
    let mut added_hours = None;
    for word in lower.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()) {
        if MORNING.contains(&word) {
            added_hours = Some(0);
        } else if AFTERNOON.contains(&word) {
            added_hours = Some(12);
        } else if !FILLERS.contains(&word) && named_month.replace(month_number(word)?).is_some() {
            return None;
        }
    }

    let numbers = numbers_in(text);
    let (year, month, day, clock) = match (named_month, numbers.as_slice()) {
        (Some(month), [day, year, clock @ ..]) if is_year(year) => (year, month, day, clock),
        (None, [year, month, day, clock @ ..]) if is_year(year) => (year, month.parse().ok()?, day, clock),
        _ => return None,
    };
    let clock: u16 = clock.concat().parse().ok()?;
    let mut hour = i8::try_from(clock / 100).ok()?;
    let minute = i8::try_from(clock % 100).ok()?;
    if let Some(added_hours) = added_hours {
        hour = hour % 12 + added_hours;
    }
    DateTime::new(year.parse().ok()?, month, day.parse().ok()?, hour, minute, 0, 0).ok().map(local_text)
}

/// The one month that has `word` as its name, or as the start of its name.
pub fn month_number(word: &str) -> Option<i8> {
    let mut fitting = (1..).zip(MONTHS).filter(|(_, names)| names.split(' ').any(|name| name.starts_with(word)));
    let (number, _) = fitting.next()?;
    if fitting.next().is_some() { None } else { Some(number) }
}

pub fn is_year(number: &str) -> bool {
    number.len() == 4 && number.starts_with("20")
}

fn local_text(time: DateTime) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brightspace_dates_are_read_in_several_languages_or_not_at_all() {
        for (text, wanted) in [
            ("Dec 5, 2024 105 PM", Some("2024-12-05 13:05:00")),
            ("Dec 5, 2024 1205 AM", Some("2024-12-05 00:05:00")),
            ("Dec 5, 2024 1205\u{202F}PM", Some("2024-12-05 12:05:00")),
            ("05 March, 2024 9_30 p.m.", Some("2024-03-05 21:30:00")),
            ("5 maart 2024 2024", Some("2024-03-05 20:24:00")),
            ("5 juil. 2024 09 h 05", Some("2024-07-05 09:05:00")),
            ("5 de diciembre de 2024 105 p. m.", Some("2024-12-05 13:05:00")),
            ("2024년 12월 5일 오후 105", Some("2024-12-05 13:05:00")),
            ("05-12-2024 1305", None),
            ("5 marraskuuta 2024 1305", None),
            ("5 grudnia 2024 1305", None),
            ("Feb 30, 2024 105 PM", None),
            ("Dec 5, 2024 99999999 PM", None),
        ] {
            assert_eq!(of_brightspace(text).as_deref(), wanted, "{text}");
        }
    }

    #[test]
    fn every_date_can_be_parsed_again_and_a_zone_is_heeded() {
        let local = of_blackboard("2024-12-05-13-05-00").unwrap();
        assert_eq!(local.parse::<DateTime>().unwrap(), jiff::civil::datetime(2024, 12, 5, 13, 5, 0, 0));
        assert_eq!(of_gradescope("2024-11-03 01:10:00.500000000 -08:00").unwrap(), "2024-11-03T09:10:00.500Z");
        assert_eq!(of_gradescope("2024-11-03 09:10:00.000000000 Z").unwrap(), "2024-11-03T09:10:00.000Z");
    }
}
