//! The document of `pansa doctor`.

use schemars::JsonSchema;
use serde::Serialize;

use super::encode::SCHEMA_VERSION;
use crate::exec::Protection;
use crate::workflow::doctor::{Diagnosis, DoctorCheck};

// Which protections and toolchains work on this machine.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Doctor")]
pub struct DoctorDocument<'a> {
    schema: u32,
    isolation: &'a [Protection],
    // The version of the cgroup that backs the limits, if one does.
    cgroup: Option<u8>,
    protections: &'a [DoctorCheck],
    toolchains: &'a [DoctorCheck],
}

pub fn doctor(diagnosis: &Diagnosis) -> DoctorDocument<'_> {
    DoctorDocument {
        schema: SCHEMA_VERSION,
        isolation: &diagnosis.isolation,
        cgroup: diagnosis.cgroup,
        protections: &diagnosis.protections,
        toolchains: &diagnosis.toolchains,
    }
}
