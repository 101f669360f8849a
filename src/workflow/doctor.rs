//! Finds out, by trying, which protections and toolchains work on this machine.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::net::UnixListener;
use std::time::Duration;

use super::{Context, probe};
use crate::batch::{Event, try_in_order};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::{Host, Protection, RunLimits, Status, Stop};
use crate::problem::TOOL_LIMITS;
use crate::program::{AllowedFiles, Language, RunInput, SandboxedProgram, Source, Toolchains};
use crate::text::last_line;
use crate::units::MIB;

#[derive(serde::Serialize, schemars::JsonSchema)]
#[schemars(rename = "Finding")]
pub struct DoctorCheck {
    pub name: String,
    pub ok: bool,
    pub detail: String,
    pub remedy: Option<String>,
}

pub struct Diagnosis {
    pub isolation: Vec<Protection>,
    pub cgroup: Option<u8>,
    /// Why namespaces are not used.
    pub refusal: Option<String>,
    pub protections: Vec<DoctorCheck>,
    pub toolchains: Vec<DoctorCheck>,
    /// A protection that was claimed did not hold.
    pub is_contradicted: bool,
}

const NAMESPACES: &str = "allow user namespaces (on Ubuntu: sysctl kernel.apparmor_restrict_unprivileged_userns=0)";

fn remedy(protection: Protection) -> String {
    match protection {
        Protection::Files => format!(
            "{NAMESPACES}, or use Linux 5.13 or later with Landlock, or run as root with the problem and the solutions closed to others (chmod 700)"
        ),
        Protection::Network => format!("{NAMESPACES}, or use a kernel with seccomp"),
        Protection::Processes => format!("{NAMESPACES}, or use Linux 5.13 or later with Landlock, or run as root"),
    }
}

pub fn diagnose(context: Context<'_>) -> Result<Diagnosis> {
    (context.listener)(Event::Working("probing the sandbox"));
    let mut found = try_protections(context.toolchains)?;
    let languages = &context.toolchains.languages;
    let rows: Vec<&Language> = languages
        .ids()
        .into_iter()
        .flat_map(|id| languages.get(id))
        .filter(|row| !row.run[0].contains('{') || !row.compile.is_empty())
        .collect();
    (context.listener)(Event::Started("trying the toolchains", rows.len()));
    try_in_order(
        rows.len(),
        context.jobs,
        || |index: usize| Ok::<_, Error>(try_toolchain(context.toolchains, rows[index])),
        |_, finding| {
            (context.listener)(Event::Advanced);
            found.toolchains.push(finding);
            Ok(())
        },
    )?;
    Ok(found)
}

fn try_protections(toolchains: &Toolchains) -> Result<Diagnosis> {
    let folder = tempfile::tempdir().failed_to("make a temporary folder")?;
    fs::write(folder.path().join(probe::SECRET), "").failed_to("make a temporary file")?;
    fs::set_permissions(folder.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700))
        .failed_to("close a temporary folder")?;
    toolchains.hide(folder.path());
    // Where the doctor itself cannot listen, there is nothing of that kind to reach.
    let _socket = UnixListener::bind(folder.path().join(probe::SOCKET));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).ok();
    let port = listener
        .as_ref()
        .and_then(|it| it.local_addr().ok())
        .map_or(String::new(), |address| address.port().to_string());
    let (path, pid) = (folder.path().to_string_lossy(), std::process::id().to_string());

    let own = Source::load(
        &crate::exec::own_binary().failed_to("find pansa's own binary")?,
        None,
        &toolchains.languages,
        &AllowedFiles::default(),
    )?;
    let program = toolchains.build(&own)?.map_err(|failure| Error::judge(failure.message))?;
    let mut instance = SandboxedProgram::new(&program, toolchains);
    let mut run = |name: &str, target: &str, limits: &RunLimits| {
        let args = ["doctor", "--probe", name, target].map(str::to_owned);
        instance.run(RunInput { args: &args, ..RunInput::default() }, limits).map(|run| run.usage)
    };

    let attempts: [(Protection, &str, &str, &str); 6] = [
        (Protection::Files, "read", &path, "read a file"),
        (Protection::Files, "write", &path, "write a file"),
        (Protection::Files, "chmod", &path, "change a file's mode"),
        (Protection::Network, "loopback", &port, "connect over loopback"),
        (Protection::Network, "socket", &path, "connect to a Unix socket"),
        (Protection::Processes, "signal", &pid, "signal another process"),
    ];
    let mut breaches = Vec::new();
    for (protection, name, target, deed) in attempts {
        match run(name, target, &TOOL_LIMITS)? {
            usage if usage.status == Status::Exited(0) => breaches.push((protection, deed)),
            usage if usage.status == Status::Exited(1) => {}
            usage => return Err(Error::judge(format!("the probe `{name}` {}", usage.describe_end(&TOOL_LIMITS)))),
        }
    }
    let record = toolchains.host.record();
    let mut protections = Vec::from(Protection::ALL.map(|protection| {
        let deeds: Vec<&str> = breaches.iter().filter(|breach| breach.0 == protection).map(|breach| breach.1).collect();
        let means =
            record.in_force.iter().find(|held| held.0 == protection).map(|held| held.1).filter(|_| deeds.is_empty());
        let lack =
            if deeds.is_empty() { "not isolated".to_owned() } else { format!("a program could {}", deeds.join(", ")) };
        let remedy = match toolchains.host.is_isolating() {
            _ if Host::is_portable() => "pansa isolates on Linux only; judge strangers' code there".into(),
            true => remedy(protection),
            false => "leave out `--isolation none`".into(),
        };
        DoctorCheck {
            name: protection.name().into(),
            ok: means.is_some(),
            detail: means.map_or(lack, |means| format!("isolated by {means}")),
            remedy: means.is_none().then_some(remedy),
        }
    }));
    let tight = [
        ("time", Stop::Cpu, RunLimits { cpu: Duration::from_millis(100), ..TOOL_LIMITS }),
        ("memory", Stop::Memory, RunLimits { memory: 64 * MIB, ..TOOL_LIMITS }),
    ];
    let mut is_contradicted = breaches.iter().any(|breach| toolchains.host.in_force().contains(&breach.0));
    for (name, stop, limits) in tight {
        let usage = run(name, "", &limits)?;
        let ok = usage.stop == Some(stop);
        is_contradicted |= !ok;
        let detail = if ok {
            format!("stopped a program that {}", usage.describe_end(&limits))
        } else {
            "did not stop a program".into()
        };
        protections.push(DoctorCheck {
            name: name.into(),
            ok,
            detail,
            remedy: (!ok).then(|| "pansa needs a working /proc".into()),
        });
    }
    Ok(Diagnosis {
        isolation: toolchains.host.in_force(),
        cgroup: record.cgroup_version,
        refusal: record.refusal,
        protections,
        toolchains: Vec::new(),
        is_contradicted,
    })
}

fn try_toolchain(toolchains: &Toolchains, language: &Language) -> DoctorCheck {
    let attempt = || {
        let version = toolchains.version_of(&language.id)?.unwrap_or_default();
        let Some(source) = Source::probe(language) else {
            return Ok(format!("{version} (not tried: its row has no `probe`)"));
        };
        let program =
            toolchains.build(&source)?.map_err(|failure| Error::input(failure.message).output(failure.output))?;
        let limits = RunLimits { memory: 256 * MIB, ..TOOL_LIMITS };
        let run = SandboxedProgram::new(&program, toolchains).run(RunInput::default(), &limits)?;
        match run.stdout.slice(0, 100).unwrap_or_default().trim_ascii() {
            b"ok" => Ok(version),
            _ => Err(Error::input(format!("the simplest program {}", run.usage.describe_end(&limits)))
                .output(String::from_utf8_lossy(&run.stderr))),
        }
    };
    let name = language.id.clone();
    match attempt() {
        Ok(detail) => DoctorCheck { name, ok: true, detail, remedy: None },
        Err(error) => {
            let detail = [&error.message, last_line(&error.output)].join(": ").trim_end_matches(": ").to_owned();
            DoctorCheck { name, ok: false, detail, remedy: error.help.clone() }
        }
    }
}
