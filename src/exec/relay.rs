//! Carries what a solution and an interactor print to each other.
//!
//! Because the judge stands between the two, it can keep a transcript, and neither dies of a closed pipe.
//! Neither learns of the other's end before the judge has, so the judge knows which of them ended first.
//!
//! That doubles the time of each turn, so two programs can also be joined directly. The relay then only reads their
//! stderr, and what one of them prints after the other has ended.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::OFlags;
use rustix::io::{Errno, retry_on_intr};

use super::capture::{HeadAndTail, Pipe, PipeRead, READ_SIZE, read_pipe};
use super::dialogue::InteractiveProgram;
use super::run::{Command, RunLimits, RunOutput, Usage};
use super::sandbox::Sandbox;
use crate::blob::Blob;

/// How long a closed stdout is kept from the other program. An interactor whose output is closed has
/// usually ended, and the news of that takes a moment to arrive.
const CLOSE_DELAY: Duration = Duration::from_millis(300);

/// The wall time that the solution is granted for each message that has to be carried.
const TIME_PER_MESSAGE: Duration = Duration::from_micros(150);
/// That time is granted in one step for this many of the interactor's answers.
const ANSWERS_PER_EXTENSION: u32 = 256;

/// One of the two programs of an interactive test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    Solution,
    Interactor,
}

impl Speaker {
    pub(super) fn other(self) -> Self {
        match self {
            Self::Solution => Self::Interactor,
            Self::Interactor => Self::Solution,
        }
    }
}

/// Something that the relay can do for one program without blocking.
#[derive(Clone, Copy)]
pub enum RelayEvent {
    StdoutReadable,
    StderrReadable,
    StdinWritable,
    /// The helper's reply is waiting.
    RunEnded,
}

/// One running program, and the judge's ends of its streams.
pub struct RelayEndpoint<'a> {
    pub sandbox: &'a Sandbox,
    /// This is `None` once the program has been given end of file.
    stdin: Option<OwnedFd>,
    /// This is `None` once the program has closed its output.
    stdout: Option<OwnedFd>,
    stderr: Pipe,
    /// The program's own ends of its pipes, as far as they are kept open here too.
    held_open: Vec<OwnedFd>,
    /// If the other program reads this one's stdout directly, the end of the pipe that it reads from.
    direct_stdout: Option<OwnedFd>,
    /// What the other program has printed, and this one has not yet been given.
    pending_input: Vec<u8>,
    kept_stderr: HeadAndTail,
    /// This is set when the run has ended.
    pub usage: Option<Usage>,
    /// The time from which the other program may be told that this one will print no more.
    output_ends_at: Option<Instant>,
}

impl<'a> RelayEndpoint<'a> {
    /// Starts `command` in `sandbox`, with pipes to the judge as its streams.
    pub fn start(speaker: Speaker, sandbox: &'a Sandbox, command: Command, limits: &RunLimits) -> io::Result<Self> {
        let stdin = Pipe::for_input(sandbox.user())?;
        let stdout = Pipe::new(sandbox.user())?;
        let mut endpoint = Self::with_streams(sandbox, command, limits, stdin.read.as_fd(), stdout.write.as_fd())?;
        endpoint.held_open.push(stdin.read);
        // An interactor may close its output to say that the input is over, and go on reading.
        if speaker == Speaker::Solution {
            endpoint.held_open.push(stdout.write);
        }
        Ok(Self { stdin: Some(stdin.write), stdout: Some(stdout.read), ..endpoint })
    }

    /// Starts a solution and an interactor, each of which reads the other's stdout directly.
    pub fn start_joined(
        solution: InteractiveProgram<'a>,
        interactor: InteractiveProgram<'a>,
    ) -> io::Result<(Self, Self)> {
        let questions = Pipe::between_runs()?;
        let answers = Pipe::between_runs()?;
        let start = |program: InteractiveProgram<'a>, input: &Pipe, output: &Pipe| {
            let InteractiveProgram { sandbox, command, limits } = program;
            Self::with_streams(sandbox, command, &limits, input.read.as_fd(), output.write.as_fd())
        };
        let interactor = start(interactor, &questions, &answers)?;
        let solution = start(solution, &answers, &questions)?;
        // As with the relay, the interactor gets no end of file until the solution has ended.
        let interactor = Self { stdin: Some(questions.write), direct_stdout: Some(answers.read), ..interactor };
        Ok((Self { direct_stdout: Some(questions.read), ..solution }, interactor))
    }

    /// Starts `command`, of whose streams the result holds only stderr.
    fn with_streams(
        sandbox: &'a Sandbox,
        command: Command,
        limits: &RunLimits,
        stdin: BorrowedFd<'_>,
        stdout: BorrowedFd<'_>,
    ) -> io::Result<Self> {
        let stderr = Pipe::new(sandbox.user())?;
        sandbox.start_run(command, limits, [stdin, stdout, stderr.write.as_fd()])?;
        Ok(Self {
            sandbox,
            stdin: None,
            stdout: None,
            stderr,
            held_open: Vec::new(),
            direct_stdout: None,
            pending_input: Vec::new(),
            kept_stderr: HeadAndTail::default(),
            usage: None,
            output_ends_at: None,
        })
    }

    /// Writes as much of the pending input as the pipe takes. If nobody can read it any more, it is discarded.
    pub fn write_input(&mut self) -> io::Result<()> {
        let (Some(stdin), None) = (&self.stdin, &self.usage) else {
            self.pending_input.clear();
            return Ok(());
        };
        if self.pending_input.is_empty() {
            return Ok(());
        }
        let written = match rustix::io::write(stdin, &self.pending_input) {
            Ok(written) => written,
            Err(Errno::AGAIN) => return Ok(()),
            Err(error) => return Err(error.into()),
        };
        self.pending_input.drain(..written);
        Ok(())
    }

    fn note_closed_output(&mut self) {
        self.stdout = None;
        self.output_ends_at = Some(Instant::now() + CLOSE_DELAY);
    }

    /// The output of the finished run. Its stdout is empty, because that went to the other program.
    pub fn into_output(self, usage: Usage) -> RunOutput {
        RunOutput { usage, stdout: Blob::default(), stderr: self.kept_stderr.finish() }
    }
}

/// The descriptors for one call of `poll`, and what it means when each of them is ready.
#[derive(Default)]
struct PollList<'a> {
    fds: Vec<PollFd<'a>>,
    events: Vec<(Speaker, RelayEvent)>,
}

impl<'a> PollList<'a> {
    fn add(&mut self, speaker: Speaker, event: RelayEvent, fd: BorrowedFd<'a>) {
        let flags = if matches!(event, RelayEvent::StdinWritable) { PollFlags::OUT } else { PollFlags::IN };
        self.fds.push(PollFd::from_borrowed_fd(fd, flags));
        self.events.push((speaker, event));
    }

    /// Waits, and returns the events that have happened, in the order in which they were added.
    fn wait(mut self, timeout: Option<Timespec>) -> io::Result<Vec<(Speaker, RelayEvent)>> {
        retry_on_intr(|| poll(&mut self.fds, timeout.as_ref()))?;
        let mut happened = Vec::new();
        for (fd, &event) in self.fds.iter().zip(&self.events) {
            if !fd.revents().is_empty() {
                happened.push(event);
            }
        }
        Ok(happened)
    }
}

/// Two running programs, and the bytes on their way between them.
pub struct Relay<'a> {
    pub solution: RelayEndpoint<'a>,
    pub interactor: RelayEndpoint<'a>,
    buffer: Vec<u8>,
    /// How often the interactor has answered.
    pub answers: u64,
    /// This is called with everything that either program prints.
    on_output: &'a mut dyn FnMut(Speaker, &[u8]),
}

impl<'a> Relay<'a> {
    pub fn new(
        solution: RelayEndpoint<'a>,
        interactor: RelayEndpoint<'a>,
        on_output: &'a mut dyn FnMut(Speaker, &[u8]),
    ) -> Self {
        Self { solution, interactor, buffer: Vec::with_capacity(READ_SIZE), answers: 0, on_output }
    }

    pub fn endpoint(&self, speaker: Speaker) -> &RelayEndpoint<'a> {
        match speaker {
            Speaker::Solution => &self.solution,
            Speaker::Interactor => &self.interactor,
        }
    }

    pub fn endpoint_mut(&mut self, speaker: Speaker) -> &mut RelayEndpoint<'a> {
        match speaker {
            Speaker::Solution => &mut self.solution,
            Speaker::Interactor => &mut self.interactor,
        }
    }

    /// Reads once from the stdout of `speaker`, and passes the bytes on to the other program.
    pub fn read_stdout(&mut self, speaker: Speaker) -> io::Result<PipeRead> {
        let (sender, receiver) = match speaker {
            Speaker::Solution => (&mut self.solution, &mut self.interactor),
            Speaker::Interactor => (&mut self.interactor, &mut self.solution),
        };
        let Some(stdout) = &sender.stdout else { return Ok(PipeRead::Closed) };
        let result = read_pipe(stdout, &mut self.buffer)?;
        match result {
            PipeRead::Empty => {}
            PipeRead::Closed => sender.note_closed_output(),
            PipeRead::Data => {
                (self.on_output)(speaker, &self.buffer);
                receiver.pending_input.extend_from_slice(&self.buffer);
                receiver.write_input()?;
                if speaker == Speaker::Interactor {
                    self.count_answer()?;
                }
            }
        }
        Ok(result)
    }

    /// Reads once from the stderr of `speaker`. That pipe never closes, since its write end is held here too.
    pub fn read_stderr(&mut self, speaker: Speaker) -> io::Result<PipeRead> {
        let endpoint = match speaker {
            Speaker::Solution => &mut self.solution,
            Speaker::Interactor => &mut self.interactor,
        };
        let result = read_pipe(&endpoint.stderr.read, &mut self.buffer)?;
        endpoint.kept_stderr.push(&self.buffer);
        Ok(result)
    }

    /// Now and then gives the solution back the time that it has spent waiting for the relay.
    fn count_answer(&mut self) -> io::Result<()> {
        self.answers += 1;
        if !self.answers.is_multiple_of(ANSWERS_PER_EXTENSION.into()) {
            return Ok(());
        }
        // Each answer stands for two messages, because a question came before it.
        self.solution.sandbox.extend_wall_limit(2 * TIME_PER_MESSAGE * ANSWERS_PER_EXTENSION)
    }

    /// Takes the measurements of a run that has ended, and whatever it has left in its pipes.
    pub fn finish_run(&mut self, speaker: Speaker) -> io::Result<Usage> {
        let usage = self.endpoint(speaker).sandbox.wait_for_run()?;
        while self.read_stdout(speaker)? == PipeRead::Data {}
        while self.read_stderr(speaker)? == PipeRead::Data {}
        let endpoint = self.endpoint_mut(speaker);
        endpoint.usage = Some(usage);
        endpoint.output_ends_at = Some(Instant::now());
        endpoint.pending_input.clear();
        // Nobody else reads what the other program prints now, and it must not wait for room in its pipe.
        let other = self.endpoint_mut(speaker.other());
        if let Some(stdout) = other.direct_stdout.take() {
            rustix::fs::fcntl_setfl(&stdout, OFlags::NONBLOCK)?;
            other.stdout = Some(stdout);
        }
        Ok(usage)
    }

    /// Waits until something can be done, or until `deadline`, and returns what can be done for whom.
    pub fn wait(&mut self, deadline: Option<Instant>) -> io::Result<Vec<(Speaker, RelayEvent)>> {
        let now = Instant::now();
        let solution_recheck = self.close_input_if_due(Speaker::Solution, now);
        let interactor_recheck = self.close_input_if_due(Speaker::Interactor, now);
        let wake_at = [deadline, solution_recheck, interactor_recheck].into_iter().flatten().min();
        let timeout = wake_at.and_then(|wake_at| Timespec::try_from(wake_at.saturating_duration_since(now)).ok());

        let mut list = PollList::default();
        // The interactor comes first: if both have ended, the solution may have died of the interactor's verdict.
        self.add_descriptors(Speaker::Interactor, &mut list);
        self.add_descriptors(Speaker::Solution, &mut list);
        list.wait(timeout)
    }

    /// Gives `reader` end of file once the other program's output has ended and has all been delivered.
    /// If that output is to end at a later time, returns that time.
    fn close_input_if_due(&mut self, reader: Speaker, now: Instant) -> Option<Instant> {
        let output_ends_at = self.endpoint(reader.other()).output_ends_at?;
        if output_ends_at > now {
            return Some(output_ends_at);
        }
        let endpoint = self.endpoint_mut(reader);
        if endpoint.pending_input.is_empty() {
            endpoint.stdin = None;
        }
        None
    }

    fn add_descriptors<'fd>(&'fd self, speaker: Speaker, list: &mut PollList<'fd>) {
        let endpoint = self.endpoint(speaker);
        // A program that prints faster than the other reads has to wait, as it would with one pipe between them.
        let other_has_room = self.endpoint(speaker.other()).pending_input.len() < READ_SIZE;
        if other_has_room && let Some(stdout) = &endpoint.stdout {
            list.add(speaker, RelayEvent::StdoutReadable, stdout.as_fd());
        }
        list.add(speaker, RelayEvent::StderrReadable, endpoint.stderr.read.as_fd());
        let has_input = !endpoint.pending_input.is_empty();
        if has_input && let Some(stdin) = &endpoint.stdin {
            list.add(speaker, RelayEvent::StdinWritable, stdin.as_fd());
        }
        if endpoint.usage.is_none() {
            list.add(speaker, RelayEvent::RunEnded, endpoint.sandbox.socket().as_fd());
        }
    }
}
