//! Aims a search at a part of a problem: one of its groups, or some of its `[[generate]]` entries.

use crate::diagnostic::{Error, Result};
use crate::input::{Description, Narrowing};
use crate::problem::{Patterns, Problem, Recipe, RecipeKind, Test};
use crate::text::{did_you_mean, quote};

/// What a problem has had to give up to stand for one of its groups.
pub struct GroupAim {
    all_tests: Vec<Test>,
    whole_description: Option<Description>,
    /// What the user must be told, if nothing keeps new inputs within the group.
    pub warning: Option<String>,
}

impl GroupAim {
    /// Leaves `problem` with only the tests and the inputs of the group `name`. New inputs then get that group's
    /// ranges, shape, limits and arguments. The problem cannot be scored until [`Self::restore`].
    pub fn narrow(problem: &mut Problem, name: &str) -> Result<Self> {
        let Some(group) = problem.groups.iter().find(|group| group.name == name) else {
            let names = problem.groups.iter().map(|group| group.name.as_str());
            let help = if problem.groups.is_empty() { "it has none".to_owned() } else { did_you_mean(name, names) };
            return Err(Error::input(format!("{} has no group {}", problem.id, quote(name))).help(help));
        };
        let with_ancestors = std::iter::successors(Some(group), |group| Some(&problem.groups[group.parent?]));
        let narrowings: Vec<Narrowing> = with_ancestors.flat_map(|group| group.narrowings.clone()).collect();
        let narrowed = problem.input.as_ref().map(|description| description.narrowed(&narrowings)).transpose()?;

        let mut own_tests: Vec<Test> = group.tests.iter().map(|&index| problem.tests[index].clone()).collect();
        let mut warning = None;
        if narrowings.is_empty() && own_tests.iter().all(|test| test.options.validator_args.is_empty()) {
            warning =
                Some(format!("the group {} has no `ranges` or `shape`, so any valid input is tried", quote(name)));
        }
        if own_tests.is_empty() {
            own_tests = problem.tests.clone();
        }
        let all_tests = std::mem::replace(&mut problem.tests, own_tests);
        Ok(Self { all_tests, whole_description: std::mem::replace(&mut problem.input, narrowed), warning })
    }

    pub fn restore(self, problem: &mut Problem) {
        problem.tests = self.all_tests;
        problem.input = self.whole_description;
    }
}

/// The recipes whose tests `pattern` matches, or which belong to the entry of that name.
pub fn entries_matching<'a>(problem: &'a Problem, pattern: &str) -> Result<Vec<&'a Recipe>> {
    let mut patterns = Patterns::of(pattern).map_err(Error::input)?;
    patterns.add(Patterns::of(&format!("{pattern}-[0-9]*")).map_err(Error::input)?);
    let mut recipes: Vec<&Recipe> = problem.recipes.iter().filter(|recipe| patterns.matches(&recipe.test)).collect();
    if recipes.is_empty() {
        let error = Error::input(format!("no [[generate]] entry of {} matches {}", problem.id, quote(pattern)));
        return Err(match problem.recipes.first() {
            Some(recipe) => error.help(format!("give an entry's name, or a pattern for tests like `{}`", recipe.test)),
            None => error,
        });
    }
    recipes.retain(|recipe| recipe.has_seeded_program() || matches!(recipe.kind, RecipeKind::Described(_)));
    if recipes.is_empty() {
        let error = Error::input(format!("the entries that match {} always make the same inputs", quote(pattern)));
        return Err(error.help("a generator needs `{seed}` among its `args`"));
    }
    Ok(recipes)
}
