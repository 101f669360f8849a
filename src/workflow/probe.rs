//! What `pansa doctor` tries from inside a sandbox, on targets that it has set up itself.

use std::fs::{self, Permissions};
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::process::{Pid, getpid, test_kill_process};

use crate::units::MIB;

pub const SECRET: &str = "secret";
pub const SOCKET: &str = "socket";

/// Whether it got through. `target` is the doctor's folder, port or process id.
pub fn attempt(name: &str, target: &str) -> bool {
    let folder = Path::new(target);
    match name {
        "read" => fs::read(folder.join(SECRET)).is_ok(),
        "write" => fs::write(folder.join("planted"), "").is_ok(),
        "chmod" => fs::set_permissions(folder.join(SECRET), Permissions::from_mode(0o644)).is_ok(),
        "socket" => UnixStream::connect(folder.join(SOCKET)).is_ok(),
        "loopback" => target.parse().is_ok_and(|port| TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok()),
        "signal" => {
            // In a PID namespace, the doctor's number may by chance be the probe's or the runner's.
            let pid = target.parse().ok().and_then(Pid::from_raw).filter(|&pid| pid != getpid() && !pid.is_init());
            pid.is_some_and(|pid| test_kill_process(pid).is_ok())
        }
        "memory" => {
            let _held = std::hint::black_box(vec![1u8; 256 * MIB as usize]);
            std::thread::sleep(Duration::from_secs(1));
            true
        }
        "time" => {
            let start = Instant::now();
            while start.elapsed() < Duration::from_secs(10) {}
            true
        }
        _ => false,
    }
}
