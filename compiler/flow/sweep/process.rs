//! Runs a process so that neither it nor its children outlive a time limit, or the process that started it.

use std::io;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

pub enum End {
    Exited(ExitStatus),
    TimedOut(Duration),
}

/// Kills the group that this process leads, if there is one.
fn kill_group(leader: u32) {
    #[cfg(unix)]
    if let Some(leader) = rustix::process::Pid::from_raw(leader as i32) {
        let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
    }
}

/// The command's program has to call `end_with_parent`.
pub fn run(command: &mut Command, limit: Option<Duration>) -> io::Result<End> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut child = command.stdin(Stdio::piped()).spawn()?;
    // Waiting would close the pipe.
    let _lifeline = child.stdin.take();
    let end = match limit {
        Some(limit) => child.wait_timeout(limit)?.map_or(End::TimedOut(limit), End::Exited),
        None => End::Exited(child.wait()?),
    };
    // A process that a signal ended has not waited for its children.
    if !matches!(end, End::Exited(status) if status.code().is_some()) {
        kill_group(child.id());
        child.kill().and_then(|()| child.wait())?;
    }
    Ok(end)
}

/// The parent holds the other end of the input, which closes however the parent ends, even by SIGKILL.
pub fn end_with_parent() {
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        kill_group(std::process::id());
        std::process::exit(1);
    });
}
