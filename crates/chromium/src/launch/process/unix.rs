//! The pipe and the process group on Linux and macOS.

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use followspot_cdp::Connection;

/// The browser reads commands from the first descriptor and answers on the second.
const PIPE_DESCRIPTORS: [i32; 2] = [3, 4];

/// The browser puts a socket some 50 bytes below `TMPDIR`, and aborts if that path is over 107.
const MAX_TMPDIR_BYTES: usize = 57;

/// Gives the browser its pipe. The descriptor returned must stay open until the browser has started.
pub(super) fn prepare(
    command: &mut Command,
    temp_dir: &Path,
    keeps_profile: bool,
) -> io::Result<(Connection, OwnedFd)> {
    // The browser's temporary files are then removed with our folder.
    command.env(
        "TMPDIR",
        if temp_dir.as_os_str().len() <= MAX_TMPDIR_BYTES { temp_dir } else { Path::new("/tmp") },
    );
    // A group of its own can be killed whole, and Ctrl-C reaches only the application.
    command.process_group(0);

    let (ours, theirs) = UnixStream::pair()?;
    // `dup2` onto itself would leave a descriptor marked to close on exec, so it is moved clear.
    // SAFETY: `theirs` is open, and the new descriptor has no other owner.
    let theirs =
        unsafe { OwnedFd::from_raw_fd(check(libc::fcntl(theirs.as_raw_fd(), libc::F_DUPFD_CLOEXEC, 5))?) };
    let source = theirs.as_raw_fd();
    let in_child = move || {
        for descriptor in PIPE_DESCRIPTORS {
            // SAFETY: replaces a descriptor of the child only.
            check(unsafe { libc::dup2(source, descriptor) })?;
        }
        if !keeps_profile {
            die_with_parent();
        }
        Ok(())
    };
    // SAFETY: the closure allocates nothing and makes only async-signal-safe calls.
    unsafe { command.pre_exec(in_child) };

    ours.set_nonblocking(true)?;
    let (read, write) = tokio::net::UnixStream::from_std(ours)?.into_split();
    Ok((Connection::pipe(read, write), theirs))
}

/// A browser exits when its pipe closes. On Linux this also ends one that is too stuck to notice.
fn die_with_parent() {
    // SAFETY: sets a flag of the calling process.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
    }
}

fn check(result: i32) -> io::Result<i32> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// The browser and its child processes.
pub(super) struct ProcessGroup(libc::pid_t);

impl ProcessGroup {
    pub fn of(browser: &Child, _keeps_profile: bool) -> Self {
        Self(browser.id().cast_signed())
    }

    pub fn kill(&self) {
        // SAFETY: takes no pointer. The group is the one made for this browser.
        unsafe { libc::killpg(self.0, libc::SIGKILL) };
    }
}

fn user() -> libc::uid_t {
    // SAFETY: takes no argument and cannot fail.
    unsafe { libc::geteuid() }
}

/// The browser will not run its sandbox as root.
pub(crate) fn is_root() -> bool {
    user() == 0
}

pub(crate) fn is_owned_by_user(file: &std::fs::Metadata) -> bool {
    file.uid() == user()
}
