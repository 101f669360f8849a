//! Polygon packages, full and standard.

use std::collections::BTreeMap;
use std::path::Path;

use toml::Table;

use super::draft::{Case, Draft, outcomes, table};
use super::root::{Root, name_of};
use super::unsupported;
use super::xml::Element;
use crate::diagnostic::{Error, Result};
use crate::text::quote;
use crate::verdict::Verdict::{Mle, Ole, Pe, Re, Tle, Wa};

pub const SPEC: &str = "problem.xml";

const KNOWN: [&str; 12] = [
    "names",
    "statements",
    "tutorials",
    "judging",
    "files",
    "assets",
    "properties",
    "stresses",
    "tags",
    "documents",
    "materials",
    "attachments",
];

struct Package<'a> {
    root: &'a Root,
    problem: &'a Element,
    draft: Draft,
}

/// pansa's name for a language like `cpp.g++17`.
fn language(kind: &str) -> Option<&'static str> {
    let family = kind.split(['.', '*']).next().unwrap_or_default();
    Some(match family {
        "c" => "c",
        "cpp" => "cpp",
        "python" if kind.contains("pypy") => "pypy",
        "python" => "python",
        "go" => "go",
        _ if family.starts_with("rust") => "rust",
        _ if family.starts_with("java") && family != "javascript" => "java",
        _ => return None,
    })
}

pub fn read(root: &Root) -> Result<Draft> {
    let problem = Element::read(&root.require(SPEC)?)?;
    let mut package = Package { root, problem: &problem, draft: Draft::default() };
    let unknown = problem.children.iter().filter(|child| !KNOWN.contains(&child.name.as_str()));
    package
        .draft
        .warnings
        .extend(unknown.map(|it| it.error(format!("the unknown element <{}> is ignored", it.name)).to_string()));
    let (judging, testsets) = (problem.require("judging")?, problem.all("judging/testset"));
    refuse_unsupported(&problem, judging)?;
    let testset = match (testsets.iter().find(|set| set.attribute("name") == Some("tests")), &testsets[..]) {
        (Some(main), _) | (None, [main]) => *main,
        _ => return Err(judging.error("there is no testset named `tests`")),
    };
    let others =
        testsets.iter().filter_map(|set| set.attribute("name")).filter(|&name| Some(name) != testset.attribute("name"));
    package.draft.warnings.extend(others.map(|name| format!("the testset {} is not judged", quote(name))));
    package.describe(judging, testset)?;
    let checker_takes_group = package.checker(judging)?;
    package.validators();
    package.tests(testset, checker_takes_group)?;
    package.groups(testset)?;
    package.grader()?;
    package.solutions()?;
    Ok(package.draft)
}

fn refuse_unsupported(problem: &Element, judging: &Element) -> Result<()> {
    let is_tagged = problem.all("tags/tag").iter().any(|tag| tag.attribute("value") == Some("run-twice"));
    if is_tagged || judging.attribute("run-count").is_some_and(|count| count != "1") {
        return Err(judging.error(unsupported("Polygon's way of running a solution twice")));
    }
    let known = ["checker", "interactor", "validator", "validators", "solutions", "programs"];
    match problem
        .all("assets")
        .into_iter()
        .flat_map(|assets| &assets.children)
        .find(|asset| !known.contains(&asset.name.as_str()))
    {
        Some(asset) => Err(asset.error(unsupported(format!("<{}>", asset.name)))),
        None => Ok(()),
    }
}

/// Fills in a pattern like `tests/%02d`.
fn numbered(pattern: &Element, number: usize) -> Result<String> {
    let parts = pattern.text().split_once('%').and_then(|(before, rest)| Some((before, rest.split_once('d')?)));
    let parts = parts
        .and_then(|(before, (width, after))| Some((before, format!("0{width}").parse::<u8>().ok()? as usize, after)));
    let (before, width, after) = parts.ok_or_else(|| pattern.error("expected a pattern like `tests/%02d`"))?;
    Ok(format!("{before}{number:0width$}{after}"))
}

/// As a shell would split them, with quotes.
fn words(command: &str) -> Vec<String> {
    let (mut words, mut word, mut open) = (Vec::new(), None::<String>, None);
    for letter in command.chars() {
        match open {
            Some(quote) if letter == quote => open = None,
            None if matches!(letter, '"' | '\'') => (open, word) = (Some(letter), word.or(Some(String::new()))),
            None if letter.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.into_iter().chain(word).collect()
}

impl Package<'_> {
    fn describe(&mut self, judging: &Element, testset: &Element) -> Result<()> {
        let names = self.problem.all("names/name");
        let name = names.iter().find(|name| name.attribute("language") == Some("english")).or(names.first());
        let limit = |name| testset.require(name).and_then(|limit| limit.number::<std::num::NonZeroU64>(limit.text()));
        let file = |name| judging.attribute(name).filter(|name| !["stdin", "stdout"].contains(name));
        let files = table! {"input": file("input-file"), "output": file("output-file")};
        self.draft.set(table! {
            "title": name.and_then(|name| name.attribute("value")),
            "source": self.problem.attribute("url"),
            "limits": table! {
                "time": format!("{} ms", limit("time-limit")?),
                "memory": limit("memory-limit")?.get() as f64 / crate::units::MIB as f64,
                "output": 256,
                "tools": table! {"time": 60},
            },
            // There they name the interactor's files.
            "files": self.problem.first("assets/interactor").is_none().then_some(files),
        });
        Ok(())
    }

    /// With the package's resources beside it, `testlib.h` among them.
    fn tool(&mut self, owner: &Element) -> Result<String> {
        let name =
            self.draft.take(self.root, &self.root.require(owner.require("source")?.require_attribute("path")?)?)?;
        let listed = self.problem.all("files/resources/file").into_iter().filter_map(|file| file.attribute("path"));
        for resource in listed
            .chain(["files/testlib.h"])
            .filter(|path| ![".sty", ".tex", ".ftl"].iter().any(|end| path.ends_with(end)))
        {
            let beside = Path::new(&name).with_file_name(name_of(resource.as_ref())).to_string_lossy().into_owned();
            if let Some(path) = self.root.find(resource)?.filter(|_| !self.draft.has(&beside)) {
                self.draft.copy(self.root, &path, &beside, |bytes| bytes)?;
            }
        }
        Ok(name)
    }

    /// Returns whether it asks for a test's group. An old `testlib.h` could not be told.
    fn checker(&mut self, judging: &Element) -> Result<bool> {
        let checker = self.problem.require("assets/checker")?;
        if let Some(kind) = checker.attribute("type").filter(|&kind| kind != "testlib") {
            return Err(checker.error(unsupported(format!("a checker of the type {}", quote(kind)))));
        }
        let program = self.tool(checker)?;
        let interactor = self.problem.first("assets/interactor").map(|it| self.tool(it)).transpose()?;
        let is_percent = judging.attribute("treat-points-from-checker-as-percent") == Some("true");
        let score = if is_percent { "percent" } else { "points" };
        self.draft.set(table! {"check": table! {"program": &program, "interactor": interactor, "score": score}});
        let text = self.draft.text(&program);
        Ok(text.contains("checker.group(") || text.contains("checker.testset("))
    }

    fn validators(&mut self) {
        for validator in
            [self.problem.all("assets/validators/validator"), self.problem.all("assets/validator")].concat()
        {
            match self.tool(validator) {
                Ok(name) => self.draft.validators.push((name, "testlib")),
                Err(why) => self.draft.skipped.push(format!("a validator: {why}")),
            }
        }
    }

    fn tests(&mut self, testset: &Element, checker_takes_group: bool) -> Result<()> {
        let (tests, count) = (testset.all("tests/test"), testset.require("test-count")?);
        if count.number::<usize>(count.text())? != tests.len() {
            return Err(count.error(format!("<tests> lists {}", crate::text::count(tests.len(), "test"))));
        }
        let (inputs, answers) = (testset.require("input-path-pattern")?, testset.require("answer-path-pattern")?);
        let (mut recipes, mut generators) = (Vec::new(), BTreeMap::new());
        for (test, number) in tests.into_iter().zip(1..) {
            let folder = if test.attribute("sample") == Some("true") { "sample" } else { "secret" };
            let (name, input_path) = (format!("{folder}/{number:02}"), numbered(inputs, number)?);
            let find = |path: &str| self.root.find(path)?.map(|path| self.root.test_file(&path)).transpose();
            let (input, answer) = (find(&input_path)?, find(&numbered(answers, number)?)?);
            match (test.attribute("cmd").map(|command| self.recipe(test, &name, command, &mut generators)), &input) {
                (Some(Ok(recipe)), _) => recipes.push(recipe),
                (Some(Err(error)), None) => return Err(error),
                (None, None) => {
                    return Err(test.error(format!("the package lacks {input_path}, which no generator makes")));
                }
                (_, Some(_)) => {}
            }
            let mut args = vec!["--testset", testset.attribute("name").unwrap_or("tests")];
            args.extend(test.attribute("group").into_iter().flat_map(|group| ["--group", group]));
            let settings = vec![table! {"validator_args": &args, "checker_args": checker_takes_group.then_some(&args)}];
            self.draft.cases.push(Case {
                name,
                answer: answer.filter(|_| input.is_some()),
                input,
                files: None,
                settings,
            });
        }
        self.draft.set(table! {"generate": recipes});
        Ok(())
    }

    fn recipe(
        &mut self,
        test: &Element,
        name: &str,
        command: &str,
        known: &mut BTreeMap<String, String>,
    ) -> Result<Table> {
        let mut args = words(command).into_iter();
        let stem = args.next().unwrap_or_default();
        if !known.contains_key(&stem) {
            let is_meant = |executable: &&Element| {
                let path = executable.first("source").and_then(|source| source.attribute("path")).map(Path::new);
                path.is_some_and(|path| [path.file_stem(), path.file_name()].contains(&Some(stem.as_ref())))
            };
            let generator = self.problem.all("files/executables/executable").into_iter().find(is_meant);
            let generator =
                generator.ok_or_else(|| test.error(format!("the package has no generator {}", quote(&stem))))?;
            known.insert(stem.clone(), self.tool(generator)?);
        }
        Ok(
            table! {"name": name, "numbered": false, "program": &known[&stem], "args": Vec::from_iter(args), "writes": test.attribute("from-file")},
        )
    }

    fn groups(&mut self, testset: &Element) -> Result<()> {
        let points_of = |it: &Element| match it.attribute("points").map(|text| it.number::<f64>(text)).transpose()? {
            Some(points) if !(0.0..=1e6).contains(&points) => Err(it.error("points must be between 0 and 1e6")),
            points => Ok(points.unwrap_or(0.0)),
        };
        let mut members: Vec<(&str, Vec<(usize, f64)>)> = Vec::new();
        for (index, test) in testset.all("tests/test").into_iter().enumerate() {
            let name = test.attribute("group").unwrap_or("tests");
            let at = members.iter().position(|(known, _)| *known == name).unwrap_or(members.len());
            members.extend((at == members.len()).then(|| (name, Vec::new())));
            members[at].1.push((index, points_of(test)?));
        }
        let (described, mut total) = (testset.all("groups/group"), 0.0);
        for (name, tests) in &members {
            let group = described.iter().find(|group| group.attribute("name") == Some(name));
            let mut points: f64 = tests.iter().map(|(_, points)| points).sum();
            let scoring = match group.and_then(|group| Some((group, group.attribute("points-policy")?))) {
                Some((group, "complete-group")) => {
                    points = if points > 0.0 { points } else { points_of(group)? };
                    "all"
                }
                None | Some((_, "each-test")) => "sum",
                Some((group, other)) => {
                    return Err(group.error(unsupported(format!("the points policy {}", quote(other)))));
                }
            };
            total += points;
            for &(case, worth) in tests.iter().filter(|_| scoring == "sum" || points == 0.0) {
                self.draft.cases[case].settings.push(table! {"points": worth});
            }
            let needed = group
                .into_iter()
                .flat_map(|group| group.all("dependencies/dependency"))
                .filter_map(|it| it.attribute("group"));
            let needs: Vec<&str> = needed.filter(|needed| members.iter().any(|(name, _)| name == needed)).collect();
            let names: Vec<&str> = tests.iter().map(|&(case, _)| self.draft.cases[case].name.as_str()).collect();
            let scoring = if points == 0.0 { "none" } else { scoring };
            let group = table! {"name": name, "tests": self.draft.patterns(&names), "points": points, "scoring": scoring, "needs": (!needs.is_empty()).then_some(needs)};
            self.draft.groups.push(group);
        }
        if total == 0.0 {
            self.draft
                .cases
                .iter_mut()
                .for_each(|case| case.settings.retain(|setting| !setting.contains_key("points")));
            self.draft.pass_or_fail(false);
        }
        Ok(())
    }

    fn grader(&mut self) -> Result<()> {
        let mut folders = Table::new();
        for file in self.problem.all("files/resources/file") {
            let has = |path, wanted| file.all(path).iter().any(|it| it.attribute("name") == Some(wanted));
            let Some(kinds) = file.attribute("for-types").filter(|_| has("assets/asset", "solution")) else { continue };
            if has("stages/stage", "run") {
                return Err(file.error(unsupported("a resource for a solution's run")));
            }
            let path = self.root.require(file.require_attribute("path")?)?;
            let mut languages: Vec<&str> = kinds.split([';', ',', ' ']).filter_map(language).collect();
            languages.extend(languages.contains(&"python").then_some("pypy"));
            for language in languages {
                self.draft.copy(self.root, &path, &format!("graders/{language}/{}", name_of(&path)), |bytes| bytes)?;
                folders.insert(language.to_owned(), format!("graders/{language}").into());
            }
        }
        self.draft
            .set(table! {"grader": (!folders.is_empty()).then(|| table! {"folders": folders, "solution": "solution"})});
        Ok(())
    }

    fn solutions(&mut self) -> Result<()> {
        for solution in self.problem.all("assets/solutions/solution") {
            let (source, tag) = (solution.require("source")?, solution.attribute("tag").unwrap_or_default());
            let (path, kind) = (source.require_attribute("path")?, source.attribute("type").unwrap_or_default());
            let rule = match tag {
                _ if kind.starts_with("python.2") || kind.starts_with("python.pypy2") => {
                    Err(Error::input("it is Python 2"))
                }
                "main" | "accepted" => Ok(outcomes(&[], &[])),
                "wrong-answer" => Ok(outcomes(&[], &[Wa])),
                "presentation-error" => Ok(outcomes(&[], &[Pe])),
                "time-limit-exceeded" => Ok(outcomes(&[], &[Tle])),
                "memory-limit-exceeded" => Ok(outcomes(&[], &[Mle])),
                "time-limit-exceeded-or-accepted" => Ok(outcomes(&[Tle], &[])),
                "time-limit-exceeded-or-memory-limit-exceeded" => Ok(outcomes(&[], &[Tle, Mle])),
                "rejected" => Ok(table! {"verdict": [Wa, Pe, Tle, Mle, Ole, Re]}),
                other => Err(Error::input(format!("its tag is {}", quote(other)))),
            };
            match rule.and_then(|rule| Ok((self.draft.take(self.root, &self.root.require(path)?)?, rule))) {
                Ok((name, mut rule)) => {
                    rule.extend(table! {"language": language(kind).filter(|&language| language == "pypy")});
                    self.draft.set(table! {"reference": (tag == "main").then_some(&name)});
                    self.draft.solutions.push((name, vec![rule]));
                }
                Err(why) => self.draft.skipped.push(format!("{path}: {why}")),
            }
        }
        Ok(())
    }
}
