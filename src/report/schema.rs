//! JSON Schemas, made from the types that read and write the documents.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::{json, results};
use crate::problem::spec::Spec;

/// A document whose schema `pansa schema` can print. The comments on the variants are that command's help.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum SchemaKind {
    /// problem.toml
    Problem,
    Check,
    Run,
    Stress,
    Gen,
    Verify,
    Harden,
    /// Also `merge`, and results.json
    Grade,
    DryRun,
    List,
    Library,
    Doctor,
    /// `new`, `add`, `import`, `export`, `receive` and `setup`
    Written,
    /// Any command that ends without a result
    Error,
}

/// Makes the schema of a document that pansa reads, in which a field that has a default may be left out.
fn input_schema<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<T>()
}

/// Makes the schema of a document that pansa writes, in which a field that is always written is required.
fn output_schema<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07().for_serialize().into_generator().into_root_schema_for::<T>()
}

impl SchemaKind {
    pub fn schema(self) -> Schema {
        match self {
            Self::Problem => input_schema::<Spec>(),
            Self::Check => output_schema::<json::CheckDocument<'_>>(),
            Self::Run => output_schema::<json::RunDocument<'_>>(),
            Self::Stress => output_schema::<json::StressDocument<'_>>(),
            Self::Gen => output_schema::<json::GenerateDocument<'_>>(),
            Self::Verify => output_schema::<json::VerifyDocument<'_>>(),
            Self::Harden => output_schema::<json::HardenDocument<'_>>(),
            Self::Grade => output_schema::<results::GradeDocument<'_>>(),
            Self::DryRun => output_schema::<results::DryRunDocument<'_>>(),
            Self::List => output_schema::<json::ListDocument>(),
            Self::Library => output_schema::<json::LibrariesDocument>(),
            Self::Doctor => output_schema::<json::DoctorDocument<'_>>(),
            Self::Written => output_schema::<json::WrittenDocument<'_>>(),
            Self::Error => output_schema::<json::ErrorDocument>(),
        }
    }
}
