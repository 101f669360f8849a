//! Describes signals in plain words.

/// The name of a signal, followed in brackets by what it usually means for a program that it ends.
pub fn describe_signal(number: i32) -> String {
    let (name, meaning) = match number {
        libc::SIGSEGV => ("SIGSEGV", "segmentation fault: it used memory that is not its own"),
        libc::SIGABRT => ("SIGABRT", "aborted: a failed assertion or an uncaught exception"),
        libc::SIGFPE => ("SIGFPE", "arithmetic error, such as division by zero"),
        libc::SIGILL => ("SIGILL", "illegal instruction, often after undefined behaviour"),
        libc::SIGTRAP => ("SIGTRAP", "trap, often after undefined behaviour"),
        libc::SIGBUS => ("SIGBUS", "bus error: a misaligned or unbacked address"),
        libc::SIGSYS => ("SIGSYS", "a forbidden system call, such as a 32-bit one"),
        libc::SIGPIPE => ("SIGPIPE", "it wrote to a closed pipe"),
        libc::SIGKILL => ("SIGKILL", "killed"),
        libc::SIGTERM => ("SIGTERM", "terminated"),
        libc::SIGINT => ("SIGINT", "interrupted"),
        libc::SIGALRM => ("SIGALRM", "its own alarm went off"),
        libc::SIGHUP => ("SIGHUP", "hang-up"),
        libc::SIGQUIT => ("SIGQUIT", "quit"),
        libc::SIGUSR1 => ("SIGUSR1", "user signal"),
        libc::SIGUSR2 => ("SIGUSR2", "user signal"),
        libc::SIGXCPU => ("SIGXCPU", "out of CPU time"),
        _ => return format!("signal {number}"),
    };
    format!("{name} ({meaning})")
}
