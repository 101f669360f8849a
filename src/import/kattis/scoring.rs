//! Turns the folders of tests into groups, by the default grader of the legacy format or by the rules of 2025-09.

use toml::Table;

use super::data::DataFolder;
use super::package::KattisPackage;
use super::settings::InheritedSettings;
use crate::diagnostic::Result;
use crate::import::draft::{OverallVerdict, TOP_GROUP};
use crate::import::table::{non_empty, only_if_true, table};
use crate::import::unsupported::unsupported;
use crate::import::yaml::YamlMap;
use crate::text::quote;

/// The keys of legacy scoring. Drafts of the new format kept them, so a package of any version may use them.
const LEGACY_KEYS: [&str; 6] = ["on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range"];

/// How the legacy default grader combines the results in a folder, as `grader_flags` and `on_reject` tell it to.
struct LegacyGrader {
    /// The group's `scoring` in the spec.
    scoring: &'static str,
    /// The group's `passing` in the spec, if it can pass although a member fails.
    passing: Option<&'static str>,
    verdict: OverallVerdict,
    stops_at_failure: bool,
    /// Whether the folder `sample` is left out of the score. Only `data` itself can say so.
    ignores_sample: bool,
}

/// Whether a folder's score goes into the problem's score.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FolderScore {
    Counted,
    Ignored,
}

/// A group by the rules of 2025-09.
struct ModernGroup {
    /// Its `[[groups]]` entry.
    entry: Table,
    /// The entry's `points`, which are infinite if the score has no upper bound.
    points: f64,
    /// The entry's `scoring`.
    scoring: &'static str,
}

impl KattisPackage<'_> {
    /// Adds the groups, and gives the tests their points.
    pub fn add_groups(&mut self, data: &DataFolder) -> Result<()> {
        for key in ["grading", "scoring"] {
            let section = self.problem_yaml.section(key)?;
            if section.text("objective")?.is_some_and(|objective| objective != "max") {
                return Err(section.error("objective", unsupported("a score to be minimised")));
            }
        }
        if !self.has_type("scoring") {
            self.draft.make_pass_or_fail(verdict_without_scores(data)?);
            Ok(())
        } else if self.is_legacy || data.sets_any(&LEGACY_KEYS) {
            self.add_legacy_groups(data, FolderScore::Counted)
        } else {
            self.add_modern_groups(data)
        }
    }

    /// Patterns for the draft's tests at these positions, or `None` if there are no such tests.
    fn patterns_at(&self, positions: &[usize]) -> Option<Vec<String>> {
        if positions.is_empty() {
            return None;
        }
        let names: Vec<&str> = positions.iter().map(|&index| self.draft.tests[index].name.as_str()).collect();
        Some(self.draft.patterns_for(&names))
    }
}

/// Which failure decides the verdict of a problem without scores. It is the worst one if any folder says so.
/// A folder that forgives failures is an error.
fn verdict_without_scores(folder: &DataFolder) -> Result<OverallVerdict> {
    let grader = LegacyGrader::read(folder)?;
    if grader.passing.is_some() || grader.ignores_sample {
        let feature = "a grader flag that forgives failures, in a problem without scores,";
        return Err(folder.settings.file_with("grader_flags").error("grader_flags", unsupported(feature)));
    }
    let mut verdict = grader.verdict;
    for subfolder in &folder.subfolders {
        if verdict_without_scores(subfolder)? == OverallVerdict::WorstFailure {
            verdict = OverallVerdict::WorstFailure;
        }
    }
    Ok(verdict)
}

impl LegacyGrader {
    fn read(folder: &DataFolder) -> Result<Self> {
        let grading_file = folder.settings.file_with("grading");
        if grading_file.text("grading")?.is_some_and(|kind| kind != "default") {
            return Err(grading_file.error("grading", unsupported("a custom grader")));
        }
        let mut grader = Self {
            scoring: "sum",
            passing: None,
            verdict: OverallVerdict::WorstFailure,
            stops_at_failure: stops_at_failure(&folder.settings)?,
            ignores_sample: false,
        };

        let flags_file = folder.settings.file_with("grader_flags");
        let mut accepts_any = false;
        for flag in flags_file.words("grader_flags")?.unwrap_or_default() {
            match flag.as_str() {
                "worst_error" | "no_errors" => {
                    grader.verdict = OverallVerdict::WorstFailure;
                    grader.passing = None;
                }
                "first_error" => {
                    grader.verdict = OverallVerdict::FirstFailure;
                    grader.passing = None;
                }
                "always_accept" => grader.passing = Some("always"),
                "accept_if_any_accepted" => accepts_any = true,
                "ignore_sample" => grader.ignores_sample = folder.is_top(),
                "sum" => grader.scoring = "sum",
                "avg" => grader.scoring = "avg",
                "min" => grader.scoring = "min",
                "max" => grader.scoring = "max",
                other => {
                    return Err(flags_file.error("grader_flags", unsupported(format!("the flag {}", quote(other)))));
                }
            }
        }
        if accepts_any && grader.passing.is_none() {
            grader.passing = Some("any");
        }
        // If judging stops at the first failure, that is also the worst one.
        if grader.stops_at_failure {
            grader.verdict = OverallVerdict::FirstFailure;
        }
        Ok(grader)
    }
}

fn stops_at_failure(settings: &InheritedSettings) -> Result<bool> {
    let file = settings.file_with("on_reject");
    match file.text("on_reject")?.as_deref() {
        None | Some("break") => Ok(true),
        Some("continue") => Ok(false),
        Some(_) => Err(file.error("on_reject", "`on_reject` must be `break` or `continue`")),
    }
}

// Scoring in the legacy format, where every folder is a group.
impl KattisPackage<'_> {
    /// Adds a group for `folder`, and then one for each folder below it.
    fn add_legacy_groups(&mut self, folder: &DataFolder, score: FolderScore) -> Result<()> {
        let grader = LegacyGrader::read(folder)?;
        let test_points = self.legacy_test_points(&folder.settings)?;
        for &index in &folder.tests {
            self.draft.tests[index].settings.push(table! {"points": test_points});
        }
        let range_top = top_of_range(&folder.settings)?;
        let group_points = if self.has_type("score") && score == FolderScore::Counted { range_top } else { None };

        let is_ignored =
            |subfolder: &DataFolder| grader.ignores_sample && subfolder.name == "sample" && folder.subfolders.len() > 1;
        let mut parts = Vec::new();
        let mut needs = Vec::new();
        for subfolder in &folder.subfolders {
            if !is_ignored(subfolder) {
                parts.push(&subfolder.name);
            } else if grader.stops_at_failure {
                // The samples earn nothing, but a failure among them still ends the judging.
                needs.push(&subfolder.name);
            }
        }

        self.draft.groups.push(table! {
            "name": if folder.is_top() { TOP_GROUP } else { &folder.name },
            "tests": self.patterns_at(&folder.tests),
            "parts": non_empty(&parts),
            "needs": non_empty(&needs),
            "points": group_points,
            "scoring": if score == FolderScore::Counted { grader.scoring } else { "none" },
            "passing": grader.passing,
            "stop_at_failure": only_if_true(grader.stops_at_failure),
            "worst_verdict": only_if_true(grader.verdict == OverallVerdict::WorstFailure),
            "zero_if_failed": only_if_true(folder.is_top()),
        });
        for subfolder in &folder.subfolders {
            let subfolder_score = if is_ignored(subfolder) { FolderScore::Ignored } else { score };
            self.add_legacy_groups(subfolder, subfolder_score)?;
        }
        Ok(())
    }

    /// What an accepted test is worth. There is no upper bound if the output validator reports the score.
    fn legacy_test_points(&self, settings: &InheritedSettings) -> Result<f64> {
        let reject_file = settings.file_with("reject_score");
        if reject_file.number("reject_score")?.is_some_and(|score| score != 0.0) {
            return Err(reject_file.error("reject_score", unsupported("a `reject_score` other than 0")));
        }
        if self.has_type("score") {
            return Ok(f64::INFINITY);
        }
        let accept_file = settings.file_with("accept_score");
        let points = accept_file.number("accept_score")?.unwrap_or(1.0);
        if points < 0.0 {
            return Err(accept_file.error("accept_score", unsupported("a negative score")));
        }
        Ok(points)
    }
}

/// The highest score that `range` allows, if that can serve as a group's points.
fn top_of_range(settings: &InheritedSettings) -> Result<Option<f64>> {
    let range = settings.file_with("range").words("range")?.unwrap_or_default();
    let [_, top] = &range[..] else { return Ok(None) };
    Ok(top.parse().ok().filter(|top| (0.0..=1e9).contains(top)))
}

// Scoring in 2025-09, where the groups are `sample`, `secret`, and the folders in `secret` that have a settings file.
impl KattisPackage<'_> {
    fn add_modern_groups(&mut self, data: &DataFolder) -> Result<()> {
        for folder in &data.subfolders {
            if folder.name == "sample" {
                self.draft.groups.push(table! {"name": "sample", "tests": ["sample"], "scoring": "none"});
            } else {
                self.add_secret_groups(folder, data)?;
            }
        }
        Ok(())
    }

    /// Adds the group `secret`, and then the groups in it.
    fn add_secret_groups(&mut self, secret: &DataFolder, data: &DataFolder) -> Result<()> {
        let parts: Vec<&DataFolder> = secret.subfolders.iter().filter(|folder| folder.settings.has_own_file).collect();
        let has_ungrouped_tests = parts.len() < secret.subfolders.len() || !secret.tests.is_empty();
        if has_ungrouped_tests && let Some(part) = parts.first() {
            return Err(part.settings.own().error("", "`secret` may hold groups or tests, but not both"));
        }

        let mut whole = self.read_modern_group(secret, data)?;
        if !parts.is_empty() {
            let names: Vec<&String> = parts.iter().map(|part| &part.name).collect();
            whole.entry.remove("tests");
            whole.entry.extend(table! {"parts": names});
        }
        self.draft.groups.push(whole.entry);

        for part in parts {
            let group = self.read_modern_group(part, data)?;
            let needs_bound = whole.points.is_finite() || group.scoring == "all";
            if needs_bound && group.points == f64::INFINITY {
                return Err(part.settings.own().error("max_score", "this group needs a `max_score`"));
            }
            self.draft.groups.push(group.entry);
        }
        Ok(())
    }

    fn read_modern_group(&self, folder: &DataFolder, data: &DataFolder) -> Result<ModernGroup> {
        let file = folder.settings.own();
        let is_secret = folder.name == "secret";
        let points = match file.text("max_score")?.as_deref() {
            None if is_secret => 100.0,
            None | Some("unbounded") => f64::INFINITY,
            Some(_) => file.number("max_score")?.unwrap_or(f64::INFINITY),
        };
        let scoring = match file.text("score_aggregation")?.as_deref() {
            None if is_secret => "sum",
            None | Some("pass-fail") => "all",
            Some("sum") => "sum",
            Some("min") => "min",
            Some(other) => return Err(file.error("score_aggregation", unsupported(quote(other)))),
        };
        let needs = self.required_groups(file, data)?;
        let entry = table! {
            "name": &folder.name,
            "tests": self.patterns_at(&folder.all_tests()),
            "points": points,
            "scoring": scoring,
            "needs": non_empty(&needs),
        };
        Ok(ModernGroup { entry, points, scoring })
    }

    /// The groups that `require_pass` names, which must all come earlier. If there are no samples, `sample` is dropped.
    fn required_groups(&self, file: &YamlMap, data: &DataFolder) -> Result<Vec<String>> {
        let mut names = file.words("require_pass")?.unwrap_or_default();
        let has_samples = data.subfolders.iter().any(|folder| folder.name == "sample");
        if !has_samples {
            names.retain(|name| name != "sample");
        }
        for name in &names {
            // `secret` is added before its parts, but its result depends on theirs.
            if name == "secret" || !self.draft.has_group(name) {
                return Err(file.error("require_pass", format!("{} is not an earlier group", quote(name))));
            }
        }
        Ok(names)
    }
}
