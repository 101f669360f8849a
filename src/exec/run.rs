//! The description of one run of a program: what to start, under which limits, and what was measured.

use std::ffi::OsString;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::rlimit;
use super::signal::describe_signal;
use crate::blob::Blob;
use crate::units::{Size, Time};

/// However busy the machine is, a run ends at this multiple of its wall limit.
pub const MAX_WALL_FACTOR: u32 = 20;

/// A program to start, with its arguments and its environment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Command {
    /// The first is the executable's absolute path.
    pub argv: Vec<OsString>,
    /// The whole environment, as `NAME=value`.
    pub env: Vec<OsString>,
    pub launch: Launch,
}

/// How a run's first process comes about. Only the Linux back end has fork servers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Launch {
    Execute,
    /// The command starts a fork server, which stays in the sandbox. The run ends when that is ready.
    ForkServer,
    /// The sandbox's fork server makes the process, and the command is only its further arguments.
    Fork,
}

/// What a run may use, over its whole process tree. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunLimits {
    pub cpu: Duration,
    /// Time spent waiting for a free core does not count.
    pub wall: Duration,
    pub memory: u64,
    pub stdout: u64,
    /// `None` lets stderr be any size. Only its start and its end are ever kept.
    pub stderr: Option<u64>,
    /// `None` gives the stack its usual size.
    pub stack: Option<u64>,
}

impl RunLimits {
    /// The size of the run's stack. The usual size is far above the memory limit, so that a stack runs
    /// into that limit before it overflows.
    pub fn stack(&self) -> u64 {
        rlimit::stack_size(self.memory).min(self.stack.unwrap_or(u64::MAX))
    }
}

/// The limit that stopped a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Cpu,
    Wall,
    Memory,
    Output,
    Disk,
    Tasks,
}

/// How a run's first process ended: with an exit code, or by a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Exited(i32),
    Signaled(i32),
}

/// Why a run could not have memory, although it had not reached its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MemoryEvent {
    /// It asked for this many bytes at once, which is more than both its limit and the machine's memory.
    Refused(u64),
    /// The machine, or the container that pansa is in, had no more.
    MachineRanOut,
}

/// The measurements of a run's whole process tree.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Usage {
    pub status: Status,
    pub stop: Option<Stop>,
    pub cpu: Duration,
    pub wall: Duration,
    /// The peak resident size in bytes.
    pub memory: u64,
    pub memory_event: Option<MemoryEvent>,
}

impl Usage {
    /// Says how the run ended, as the rest of a sentence about the program.
    pub fn describe_end(&self, limits: &RunLimits) -> String {
        match (self.stop, self.status) {
            (Some(Stop::Cpu), _) => format!("used more than {} of CPU time", Time(limits.cpu)),
            (Some(Stop::Wall), _) => {
                format!("was idle: still running after {}, with {} of CPU time", Time(limits.wall), Time(self.cpu))
            }
            (Some(Stop::Memory), _) => format!("used more than {} of memory", Size(limits.memory)),
            (Some(Stop::Output), _) => format!("printed more than {}", Size(limits.stdout)),
            (Some(Stop::Disk), _) => "filled its working folder".to_owned(),
            (Some(Stop::Tasks), _) => "started too many processes or threads".to_owned(),
            (None, Status::Exited(code)) => format!("ended with exit code {code}"),
            (None, Status::Signaled(signal)) => format!("was killed by {}", describe_signal(signal)),
        }
    }
}

/// What a finished run used and printed.
#[derive(Debug)]
pub struct RunOutput {
    pub usage: Usage,
    /// This holds at most one byte more than its limit.
    pub stdout: Blob,
    pub stderr: Vec<u8>,
}
