//! Runs a solution and an interactor at once, and carries what each prints to the other.
//!
//! The judge stands between them. So it can keep a transcript, neither dies of a closed pipe, and
//! neither learns of the other's end before the judge has, which makes the order of the two sure.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::OFlags;
use rustix::io::{Errno, retry_on_intr};

use super::capture::{Ends, Pipe, READ_SIZE};
use super::{Command, RunLimits, RunOutput, Sandbox, Stop, Usage};
use crate::blob::Blob;

/// An interactor whose output is closed has usually ended, and the news of that takes a moment.
const LINGER: Duration = Duration::from_millis(300);

/// What the solution is allowed to wait for each message to be carried, and how many are excused at once.
const CARRYING: Duration = Duration::from_micros(150);
const EXCUSED_TOGETHER: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    Solution,
    Interactor,
}

pub struct Party<'a> {
    pub sandbox: &'a Sandbox,
    pub command: Command,
    pub limits: RunLimits,
}

pub struct Dialogue {
    pub solution: RunOutput,
    pub interactor: RunOutput,
    pub interactor_ended_first: bool,
}

/// The judge's ends of one party's streams.
struct End<'a> {
    sandbox: &'a Sandbox,
    stdin: Option<OwnedFd>,
    stdout: Option<OwnedFd>,
    stderr: Pipe,
    /// The party's own ends, as far as they are kept open here too.
    _held: Vec<OwnedFd>,
    /// What the other has said, and this one not yet been given.
    inbox: Vec<u8>,
    errors: Ends,
    usage: Option<Usage>,
    /// When the other is to be told that no more will come.
    silent_from: Option<Instant>,
}

#[derive(Clone, Copy)]
enum Source {
    Stdout,
    Stderr,
    Stdin,
    Reply,
}

impl<'a> End<'a> {
    fn start(party: Party<'a>, speaker: Speaker) -> io::Result<Self> {
        let user = party.sandbox.user();
        let (stdin, stdout, stderr) = (Pipe::new(user)?, Pipe::new(user)?, Pipe::new(user)?);
        rustix::fs::fcntl_setfl(&stdin.read, OFlags::empty())?;
        rustix::fs::fcntl_setfl(&stdin.write, OFlags::NONBLOCK)?;
        party.sandbox.begin(
            party.command,
            &party.limits,
            [stdin.read.as_fd(), stdout.write.as_fd(), stderr.write.as_fd()],
        )?;
        // An interactor may close its output to say that the input is over, and go on reading.
        let held = [stdin.read].into_iter().chain((speaker == Speaker::Solution).then_some(stdout.write)).collect();
        Ok(Self {
            sandbox: party.sandbox,
            stdin: Some(stdin.write),
            stdout: Some(stdout.read),
            stderr,
            _held: held,
            inbox: Vec::new(),
            errors: Ends::default(),
            usage: None,
            silent_from: None,
        })
    }

    fn watched(&self, other: &Self) -> impl Iterator<Item = (Source, BorrowedFd<'_>, PollFlags)> {
        let has_room = other.inbox.len() < READ_SIZE;
        [
            self.stdout.as_ref().filter(|_| has_room).map(|fd| (Source::Stdout, fd.as_fd(), PollFlags::IN)),
            Some((Source::Stderr, self.stderr.read.as_fd(), PollFlags::IN)),
            self.stdin
                .as_ref()
                .filter(|_| !self.inbox.is_empty())
                .map(|fd| (Source::Stdin, fd.as_fd(), PollFlags::OUT)),
            self.usage.is_none().then(|| (Source::Reply, self.sandbox.socket().as_fd(), PollFlags::IN)),
        ]
        .into_iter()
        .flatten()
    }

    fn deliver(&mut self) -> io::Result<()> {
        match self.stdin.as_ref().filter(|_| self.usage.is_none()) {
            Some(_) if self.inbox.is_empty() => {}
            Some(stdin) => match rustix::io::write(stdin, &self.inbox) {
                Err(Errno::AGAIN) => {}
                written => drop(self.inbox.drain(..written?)),
            },
            None => self.inbox.clear(),
        }
        Ok(())
    }

    fn into_run(self, usage: Usage) -> RunOutput {
        RunOutput { usage, stdout: Blob::default(), stderr: self.errors.finish() }
    }
}

struct Relay<'a> {
    /// By [`Speaker`].
    ends: [End<'a>; 2],
    buffer: Vec<u8>,
    /// Of the interactor, since the last were excused.
    answers: u32,
    hear: &'a mut dyn FnMut(Speaker, &[u8]),
}

impl Relay<'_> {
    /// False if there was nothing to read.
    fn read(&mut self, side: usize, source: Source) -> io::Result<bool> {
        let end = &mut self.ends[side];
        let pipe = if matches!(source, Source::Stdout) { end.stdout.as_ref() } else { Some(&end.stderr.read) };
        let Some(pipe) = pipe else { return Ok(false) };
        self.buffer.clear();
        match rustix::io::read(pipe, spare_capacity(&mut self.buffer)) {
            Err(Errno::AGAIN) => return Ok(false),
            Ok(0) => {
                (end.stdout, end.silent_from) = (None, Some(Instant::now() + LINGER));
                return Ok(false);
            }
            result => result?,
        };
        if let Source::Stdout = source {
            (self.hear)([Speaker::Solution, Speaker::Interactor][side], &self.buffer);
            self.ends[1 - side].inbox.extend(&self.buffer);
            self.ends[1 - side].deliver()?;
            self.answers += side as u32;
            if self.answers == EXCUSED_TOGETHER {
                self.ends[0].sandbox.excuse(2 * CARRYING * std::mem::take(&mut self.answers))?;
            }
        } else {
            end.errors.push(&self.buffer);
        }
        Ok(true)
    }

    fn note_end(&mut self, side: usize) -> io::Result<Usage> {
        let usage = self.ends[side].sandbox.end()?;
        while self.read(side, Source::Stdout)? || self.read(side, Source::Stderr)? {}
        let end = &mut self.ends[side];
        (end.usage, end.silent_from) = (Some(usage), Some(Instant::now()));
        end.deliver().map(|()| usage)
    }

    /// Waits until something can be done, or until `deadline`.
    fn ready(&mut self, deadline: Option<Instant>) -> io::Result<Vec<(usize, Source)>> {
        let now = Instant::now();
        let mut wake = deadline;
        for side in 0..2 {
            match self.ends[1 - side].silent_from {
                Some(from) if from > now => wake = Some(wake.map_or(from, |other| other.min(from))),
                Some(_) if self.ends[side].inbox.is_empty() => self.ends[side].stdin = None,
                _ => {}
            }
        }
        let watched = |side: usize| self.ends[side].watched(&self.ends[1 - side]).map(move |it| (side, it));
        // The interactor's first: if both have ended, the solution may have died of its verdict.
        let watched: Vec<_> = watched(1).chain(watched(0)).collect();
        let mut polled: Vec<_> =
            watched.iter().map(|&(_, (_, fd, flags))| PollFd::from_borrowed_fd(fd, flags)).collect();
        let timeout = wake.and_then(|wake| Timespec::try_from(wake.saturating_duration_since(now)).ok());
        retry_on_intr(|| poll(&mut polled, timeout.as_ref()))?;
        let ready = watched.iter().zip(&polled).filter(|(_, fd)| !fd.revents().is_empty());
        Ok(ready.map(|(&(side, (source, ..)), _)| (side, source)).collect())
    }
}

/// The interactor's wall limit counts from the solution's end. Once it has ended in a way that
/// `settles` the verdict, the solution is stopped.
pub fn converse(
    solution: Party<'_>,
    mut interactor: Party<'_>,
    settles: impl Fn(&Usage) -> bool,
    hear: &mut dyn FnMut(Speaker, &[u8]),
) -> io::Result<Dialogue> {
    let patience = interactor.limits.wall;
    interactor.limits.wall += solution.limits.wall * super::PATIENCE;
    let interactor = End::start(interactor, Speaker::Interactor)?;
    let ends = [End::start(solution, Speaker::Solution)?, interactor];
    let mut relay = Relay { ends, buffer: Vec::with_capacity(READ_SIZE), answers: 0, hear };
    let (mut interactor_ended_first, mut deadline, mut was_late) = (false, None, false);
    let (ours, mut theirs) = loop {
        if let [Some(ours), Some(theirs)] = relay.ends.each_ref().map(|end| end.usage) {
            break (ours, theirs);
        }
        if deadline.take_if(|deadline| Instant::now() >= *deadline).is_some() {
            was_late = true;
            relay.ends[1].sandbox.stop()?;
        }
        for (side, source) in relay.ready(deadline)? {
            match source {
                Source::Stdout | Source::Stderr => drop(relay.read(side, source)?),
                Source::Stdin => relay.ends[side].deliver()?,
                Source::Reply => match (relay.note_end(side)?, side, relay.ends[1 - side].usage) {
                    (_, 0, None) => deadline = Some(Instant::now() + patience),
                    (usage, _, None) => {
                        interactor_ended_first = true;
                        settles(&usage).then(|| relay.ends[0].sandbox.stop()).transpose()?;
                    }
                    _ => {}
                },
            }
        }
    };
    theirs.stop = theirs.stop.map(|stop| if was_late { Stop::Wall } else { stop });
    let [solution, interactor] = relay.ends;
    Ok(Dialogue { solution: solution.into_run(ours), interactor: interactor.into_run(theirs), interactor_ended_first })
}
