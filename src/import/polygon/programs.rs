//! The checker, the validators, the grader and the solutions of a Polygon package.

use toml::Table;

use super::package::{ExtraCheckerArgs, PolygonPackage};
use crate::diagnostic::{Error, Result};
use crate::import::draft::{DraftSolution, DraftValidator};
use crate::import::root::name_of;
use crate::import::table::{table, verdict_rule};
use crate::import::unsupported::unsupported;
use crate::import::xml::XmlElement;
use crate::text::quote;
use crate::verdict::Verdict::{Mle, Ole, Pe, Re, Tle, Wa};

impl PolygonPackage<'_> {
    /// Adds the checker and the interactor, if there is one. It returns the arguments that the checker is to get.
    pub fn add_checker(&mut self) -> Result<ExtraCheckerArgs> {
        let element = self.problem.require("assets/checker")?;
        if let Some(kind) = element.attribute("type")
            && kind != "testlib"
        {
            return Err(element.error(unsupported(format!("a checker of the type {}", quote(kind)))));
        }
        let checker = self.copy_tool(element)?;
        let interactor = match self.problem.first("assets/interactor") {
            Some(element) => Some(self.copy_tool(element)?),
            None => None,
        };
        let is_percent = self.judging.attribute("treat-points-from-checker-as-percent") == Some("true");
        let score = if is_percent { "percent" } else { "points" };
        self.draft.set(table! {"check": table! {"program": &checker, "interactor": interactor, "score": score}});

        // An old `testlib.h` does not accept these arguments, so only a checker that asks for them gets them.
        let source = self.draft.source_text(&checker);
        if source.contains("checker.group(") || source.contains("checker.testset(") {
            Ok(ExtraCheckerArgs::TestsetAndGroup)
        } else {
            Ok(ExtraCheckerArgs::None)
        }
    }

    /// Adds the input validators. One that cannot be copied is skipped.
    pub fn add_validators(&mut self) {
        for path in ["assets/validators/validator", "assets/validator"] {
            for element in self.problem.all(path) {
                match self.copy_tool(element) {
                    Ok(program) => self.draft.validators.push(DraftValidator { program, protocol: "testlib" }),
                    Err(why) => self.draft.skipped.push(format!("a validator: {why}")),
                }
            }
        }
    }

    /// Copies the resources that are built together with a solution into a grader folder for each language.
    pub fn add_grader(&mut self) -> Result<()> {
        let mut folders = Table::new();
        for resource in self.problem.all("files/resources/file") {
            let Some(source_types) = resource.attribute("for-types") else { continue };
            if !has_named(resource, "assets/asset", "solution") {
                continue;
            }
            if has_named(resource, "stages/stage", "run") {
                return Err(resource.error(unsupported("a resource for a solution's run")));
            }
            let path = self.root.require(resource.require_attribute("path")?)?;
            let mut languages: Vec<&str> = source_types.split([';', ',', ' ']).filter_map(native_language).collect();
            if languages.contains(&"python") {
                languages.push("pypy");
            }
            for language in languages {
                let folder = format!("graders/{language}");
                self.draft.copy_to(self.root, &path, &format!("{folder}/{}", name_of(&path)))?;
                folders.insert(language.to_owned(), folder.into());
            }
        }
        if !folders.is_empty() {
            self.draft.set(table! {"grader": table! {"folders": folders, "solution": "solution"}});
        }
        Ok(())
    }

    /// Adds the jury's solutions. One that cannot be translated or copied is skipped.
    pub fn add_solutions(&mut self) -> Result<()> {
        for solution in self.problem.all("assets/solutions/solution") {
            let source = solution.require("source")?;
            let path = source.require_attribute("path")?;
            let source_type = source.attribute("type").unwrap_or_default();
            let tag = solution.attribute("tag").unwrap_or_default();
            if let Err(why) = self.add_solution(path, source_type, tag) {
                self.draft.skipped.push(format!("{path}: {why}"));
            }
        }
        Ok(())
    }

    /// Adds one solution. The error says why it is skipped.
    fn add_solution(&mut self, path: &str, source_type: &str, tag: &str) -> Result<()> {
        if source_type.starts_with("python.2") || source_type.starts_with("python.pypy2") {
            return Err(Error::input("it is Python 2"));
        }
        let mut rule = rule_for_tag(tag).ok_or_else(|| Error::input(format!("its tag is {}", quote(tag))))?;
        // Every other language can be told from the file's extension.
        if native_language(source_type) == Some("pypy") {
            rule.extend(table! {"language": "pypy"});
        }
        let program = self.draft.copy(self.root, &self.root.require(path)?)?;
        if tag == "main" {
            self.draft.set(table! {"reference": &program});
        }
        self.draft.solutions.push(DraftSolution { program, rules: vec![rule] });
        Ok(())
    }
}

/// Whether some element at `path` below `parent` has this `name` attribute.
fn has_named(parent: &XmlElement, path: &str, name: &str) -> bool {
    parent.all(path).iter().any(|element| element.attribute("name") == Some(name))
}

/// The verdicts that Polygon expects of a solution with this tag, as a rule for `[solutions]`.
fn rule_for_tag(tag: &str) -> Option<Table> {
    Some(match tag {
        "main" | "accepted" => verdict_rule(&[], &[]),
        "wrong-answer" => verdict_rule(&[], &[Wa]),
        "presentation-error" => verdict_rule(&[], &[Pe]),
        "time-limit-exceeded" => verdict_rule(&[], &[Tle]),
        "memory-limit-exceeded" => verdict_rule(&[], &[Mle]),
        "time-limit-exceeded-or-accepted" => verdict_rule(&[Tle], &[]),
        "time-limit-exceeded-or-memory-limit-exceeded" => verdict_rule(&[], &[Tle, Mle]),
        "rejected" => table! {"verdict": [Wa, Pe, Tle, Mle, Ole, Re]},
        _ => return None,
    })
}

/// pansa's name for the language of a source type like `cpp.g++17` or `cpp.*`.
fn native_language(source_type: &str) -> Option<&'static str> {
    let family = source_type.split(['.', '*']).next().unwrap_or_default();
    Some(match family {
        "c" => "c",
        "cpp" => "cpp",
        "python" if source_type.contains("pypy") => "pypy",
        "python" => "python",
        "go" => "go",
        _ if family.starts_with("rust") => "rust",
        _ if family.starts_with("java") && family != "javascript" => "java",
        _ => return None,
    })
}
