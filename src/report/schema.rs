//! JSON Schemas, made from the types that read and write the documents.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::{json, results};
use crate::problem::spec::Spec;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Document {
    /// problem.toml
    Problem,
    Check,
    Run,
    Stress,
    Gen,
    Verify,
    /// Also `merge`, and results.json
    Grade,
    DryRun,
    List,
    Doctor,
    /// `new`, `add`, `import`, `receive` and `setup`
    Written,
    /// Any command that ends without a result
    Error,
}

fn written<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07().for_serialize().into_generator().into_root_schema_for::<T>()
}

impl Document {
    pub fn schema(self) -> Schema {
        match self {
            Self::Problem => SchemaSettings::draft07().into_generator().into_root_schema_for::<Spec>(),
            Self::Check => written::<json::Check<'_>>(),
            Self::Run => written::<json::Run<'_>>(),
            Self::Stress => written::<json::Stress<'_>>(),
            Self::Gen => written::<json::Generate<'_>>(),
            Self::Verify => written::<json::Verify<'_>>(),
            Self::Grade => written::<results::Results<'_>>(),
            Self::DryRun => written::<results::DryRun<'_>>(),
            Self::List => written::<json::List>(),
            Self::Doctor => written::<json::Doctor<'_>>(),
            Self::Written => written::<json::Written<'_>>(),
            Self::Error => written::<json::Failure>(),
        }
    }
}
