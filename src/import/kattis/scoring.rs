//! Folders of tests as groups, by the default grader of the legacy format or by the rules of 2025-09.

use toml::Table;

use super::super::draft::{WHOLE, table};
use super::super::unsupported;
use super::Package;
use super::data::Folder;
use crate::diagnostic::Result;
use crate::text::quote;

/// Drafts of the new format kept these.
const LEGACY_KEYS: [&str; 6] = ["on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range"];

/// A folder's `grader_flags` and `on_reject`.
struct Grader {
    scoring: &'static str,
    passing: Option<&'static str>,
    takes_worst: bool,
    stops: bool,
    ignores_sample: bool,
}

impl Grader {
    fn of(folder: &Folder) -> Result<Self> {
        let settings = &folder.settings;
        let (grading, on_reject) = (settings.with("grading"), settings.with("on_reject"));
        if grading.text("grading")?.is_some_and(|kind| kind != "default") {
            return Err(grading.error("grading", unsupported("a custom grader")));
        }
        let stops = match on_reject.text("on_reject")?.as_deref() {
            None | Some("break") => true,
            Some("continue") => false,
            Some(_) => return Err(on_reject.error("on_reject", "`on_reject` must be `break` or `continue`")),
        };
        let mut grader = Self { scoring: "sum", passing: None, takes_worst: true, stops, ignores_sample: false };
        let (file, mut accepts_any) = (settings.with("grader_flags"), false);
        for flag in file.words("grader_flags")?.unwrap_or_default() {
            match flag.as_str() {
                "worst_error" | "no_errors" => (grader.takes_worst, grader.passing) = (true, None),
                "first_error" => (grader.takes_worst, grader.passing) = (false, None),
                "always_accept" => grader.passing = Some("always"),
                "accept_if_any_accepted" => accepts_any = true,
                "ignore_sample" => grader.ignores_sample = folder.name.is_empty(),
                other => {
                    let known = ["sum", "avg", "min", "max"].into_iter().find(|known| *known == other);
                    grader.scoring = known
                        .ok_or_else(|| file.error("grader_flags", unsupported(format!("the flag {}", quote(other)))))?;
                }
            }
        }
        grader.passing = grader.passing.or(accepts_any.then_some("any"));
        Ok(grader)
    }

    /// Where it stops at a failure, that is the worst one too.
    fn needs_worst(&self) -> bool {
        self.takes_worst && !self.stops
    }
}

/// For a problem without scores. Returns whether its verdict is the worst failure rather than the first.
fn refuse_leniency(folder: &Folder) -> Result<bool> {
    let grader = Grader::of(folder)?;
    if grader.passing.is_some() || grader.ignores_sample {
        let what = "a grader flag that forgives failures, in a problem without scores,";
        return Err(folder.settings.with("grader_flags").error("grader_flags", unsupported(what)));
    }
    folder.folders.iter().try_fold(grader.needs_worst(), |worst, inner| Ok(refuse_leniency(inner)? || worst))
}

impl Package<'_> {
    pub(super) fn scoring(&mut self, data: &Folder) -> Result<()> {
        for key in ["grading", "scoring"] {
            let section = self.yaml.section(key)?;
            if section.text("objective")?.is_some_and(|objective| objective != "max") {
                return Err(section.error("objective", unsupported("a score to be minimised")));
            }
        }
        if !self.is("scoring") {
            self.draft.pass_or_fail(refuse_leniency(data)?);
            return Ok(());
        }
        if self.is_legacy || data.sets(&LEGACY_KEYS) { self.legacy_group(data, true) } else { self.modern_groups(data) }
    }

    fn tests_of(&self, cases: &[usize]) -> Option<Vec<String>> {
        let names: Vec<&str> = cases.iter().map(|&case| self.draft.cases[case].name.as_str()).collect();
        (!names.is_empty()).then(|| self.draft.patterns(&names))
    }

    fn legacy_group(&mut self, folder: &Folder, counts: bool) -> Result<()> {
        let (grader, settings, is_root) = (Grader::of(folder)?, &folder.settings, folder.name.is_empty());
        if settings.with("reject_score").number("reject_score")?.is_some_and(|score| score != 0.0) {
            return Err(settings
                .with("reject_score")
                .error("reject_score", unsupported("a `reject_score` other than 0")));
        }
        let worth = if self.is("score") {
            f64::INFINITY
        } else {
            settings.with("accept_score").number("accept_score")?.unwrap_or(1.0)
        };
        if worth < 0.0 {
            return Err(settings.with("accept_score").error("accept_score", unsupported("a negative score")));
        }
        folder.cases.iter().for_each(|&case| self.draft.cases[case].settings.push(table! {"points": worth}));
        let most = match settings.with("range").words("range")?.as_deref() {
            Some([_, most]) if self.is("score") && counts => {
                most.parse::<f64>().ok().filter(|most| (0.0..=1e9).contains(most))
            }
            _ => None,
        };
        let is_ignored = |inner: &Folder| grader.ignores_sample && inner.name == "sample" && folder.folders.len() > 1;
        let names = |ignored: bool| {
            Vec::from_iter(folder.folders.iter().filter(|it| is_ignored(it) == ignored).map(|it| &it.name))
        };
        self.draft.groups.push(table! {
            "name": if is_root { WHOLE } else { &folder.name },
            "tests": self.tests_of(&folder.cases),
            "parts": Some(names(false)).filter(|parts| !parts.is_empty()),
            "needs": Some(names(true)).filter(|needs| grader.stops && !needs.is_empty()),
            "points": most,
            "scoring": if counts { grader.scoring } else { "none" },
            "passing": grader.passing,
            "stop_at_failure": grader.stops.then_some(true),
            "worst_verdict": grader.needs_worst().then_some(true),
            "zero_if_failed": is_root.then_some(true),
        });
        folder.folders.iter().try_for_each(|inner| self.legacy_group(inner, counts && !is_ignored(inner)))
    }

    fn modern_groups(&mut self, data: &Folder) -> Result<()> {
        let has_samples = data.folders.iter().any(|folder| folder.name == "sample");
        for folder in &data.folders {
            if folder.name == "sample" {
                self.draft.groups.push(table! {"name": "sample", "tests": ["sample"], "scoring": "none"});
                continue;
            }
            let parts: Vec<&Folder> = folder.folders.iter().filter(|inner| inner.has_file).collect();
            if let Some(part) = parts.first().filter(|_| parts.len() < folder.folders.len() || !folder.cases.is_empty())
            {
                return Err(part.settings.own().error("", "`secret` may hold groups or tests, but not both"));
            }
            let mut secret = self.modern_group(folder, has_samples)?;
            if !parts.is_empty() {
                secret.remove("tests");
                secret.extend(table! {"parts": Vec::from_iter(parts.iter().map(|part| &part.name))});
            }
            let is_bounded = secret["points"].as_float().is_some_and(f64::is_finite);
            self.draft.groups.push(secret);
            for part in parts {
                let group = self.modern_group(part, has_samples)?;
                if (is_bounded || group["scoring"].as_str() == Some("all"))
                    && group["points"].as_float() == Some(f64::INFINITY)
                {
                    return Err(part.settings.own().error("max_score", "this group needs a `max_score`"));
                }
                self.draft.groups.push(group);
            }
        }
        Ok(())
    }

    fn modern_group(&self, folder: &Folder, has_samples: bool) -> Result<Table> {
        let (file, is_secret) = (folder.settings.own(), folder.name == "secret");
        let points = match file.text("max_score")?.as_deref() {
            None if is_secret => Some(100.0),
            None | Some("unbounded") => None,
            Some(_) => file.number("max_score")?,
        };
        let scoring = match file.text("score_aggregation")?.as_deref() {
            None if is_secret => "sum",
            None | Some("pass-fail") => "all",
            Some("sum") => "sum",
            Some("min") => "min",
            Some(other) => return Err(file.error("score_aggregation", unsupported(quote(other)))),
        };
        let mut needs = file.words("require_pass")?.unwrap_or_default();
        needs.retain(|name| name != "sample" || has_samples);
        let is_earlier = |name: &&String| {
            self.draft.groups.iter().any(|group| group["name"].as_str() == Some(name)) && *name != "secret"
        };
        if let Some(odd) = needs.iter().find(|name| !is_earlier(name)) {
            return Err(file.error("require_pass", format!("{} is not an earlier group", quote(odd))));
        }
        Ok(table! {
            "name": &folder.name,
            "tests": self.tests_of(&folder.all_cases()),
            "points": points.unwrap_or(f64::INFINITY),
            "scoring": scoring,
            "needs": (!needs.is_empty()).then_some(needs),
        })
    }
}
