//! What `pansa doctor` tries from inside a sandbox, on targets that it has set up itself.

use std::fs::{self, Permissions};
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::process::{Pid, getpid, test_kill_process};

use crate::units::MIB;

/// The name of a file in the doctor's folder, which a sandboxed program must not reach.
pub const SECRET: &str = "secret";
/// The name of a Unix socket in the doctor's folder.
pub const SOCKET: &str = "socket";

/// Tries the action called `name`, and returns whether the sandbox let it through.
/// `target` is the doctor's folder, port or process id, whichever the action needs.
pub fn attempt(name: &str, target: &str) -> bool {
    let folder = Path::new(target);
    match name {
        "read" => fs::read(folder.join(SECRET)).is_ok(),
        "write" => fs::write(folder.join("planted"), "").is_ok(),
        "chmod" => fs::set_permissions(folder.join(SECRET), Permissions::from_mode(0o644)).is_ok(),
        "socket" => UnixStream::connect(folder.join(SOCKET)).is_ok(),
        "loopback" => target.parse().is_ok_and(can_connect),
        "signal" => target.parse().is_ok_and(can_signal),
        "memory" => {
            hold_much_memory();
            true
        }
        "time" => {
            keep_cpu_busy();
            true
        }
        _ => false,
    }
}

fn can_connect(port: u16) -> bool {
    TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok()
}

fn can_signal(pid: i32) -> bool {
    let Some(pid) = Pid::from_raw(pid) else { return false };
    // In a PID namespace, the doctor's number may by chance be the probe's or the runner's.
    if pid == getpid() || pid.is_init() {
        return false;
    }
    test_kill_process(pid).is_ok()
}

/// Fills more memory than the doctor allows, and keeps it for long enough to be measured.
fn hold_much_memory() {
    let _held = std::hint::black_box(vec![1u8; 256 * MIB as usize]);
    std::thread::sleep(Duration::from_secs(1));
}

/// Computes for far longer than the doctor allows.
fn keep_cpu_busy() {
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(10) {}
}
