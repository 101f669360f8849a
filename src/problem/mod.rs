//! A problem: its tests, its limits, how outputs are checked, and its own programs.
//!
//! "The spec" is a problem's `problem.toml`. [`spec::load`] reads it, and the tests beside it, into a [`Problem`].
//! Most tables of the spec have a file here, which holds the table as it is written (a type whose name ends in
//! `Spec`), the checked form that the rest of pansa uses, and a function `read` that leads from one to the other.

mod allowance;
mod build_rules;
pub mod bundled;
mod cases;
mod check_config;
mod criteria;
mod discovery;
mod encodings;
mod exit_codes;
mod foreign;
mod grader;
mod groups;
mod io_files;
mod layout;
mod leftovers;
mod limit_table;
mod limits;
mod model;
pub mod naming;
pub mod pairing;
mod paths;
mod patterns;
mod program_ref;
mod program_settings;
mod reader;
mod recipes;
mod refusals;
mod searches;
mod solutions;
pub mod spec;
mod standard;
mod submission_rules;
pub mod survey;
mod test;
mod test_options;
mod test_settings;

pub use allowance::Allowance;
pub use build_rules::{BuildRules, BuildTool, Library};
pub use bundled::{bundled_files, bundled_ids, embedded_files};
pub use check_config::{CheckConfig, Protocol, ScoreUnit, ending_for};
pub use criteria::Criteria;
pub use discovery::{discover, has_inputs, has_inputs_below, is_test_file, test_files};
pub use exit_codes::ExitCodes;
pub use foreign::{is_named_like_jury_program, unused_file_warnings};
pub use grader::Grader;
pub use groups::{Group, GroupPolicy, Passing, Scoring};
pub use io_files::IoFiles;
pub use layout::OtherProblemsFiles;
pub use leftovers::{looks_like_test_file, unpaired_warning};
pub use limit_table::{DEFAULT_LIMITS, LimitOverrides, LimitTable};
pub use limits::{JURY_PROGRAM_LIMITS, Limits};
pub use model::{Problem, ProblemOrigin, ValidatorRef};
pub use paths::{SPEC_FILE, find_entry, has_any_extension, has_extension};
pub use patterns::Patterns;
pub use program_ref::ProgramRef;
pub use recipes::{DescribedRecipe, Recipe, RecipeKind};
pub use refusals::{Refusal, Refused};
pub use solutions::{Rule, Solution};
pub use standard::Standard;
pub use submission_rules::SubmissionRules;
pub use test::{MAX_TEST_SIZE, MAX_TESTS, OWN_TESTS_PREFIX, Test, is_test_name, test_order};
pub use test_options::TestOptions;
