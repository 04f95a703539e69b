//! The pipes and the job object on Windows.

use std::fs::File;
use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::ptr;

use followspot_cdp::Connection;
use tokio::net::windows::named_pipe::{NamedPipeServer, ServerOptions};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

/// Gives the browser its pipes. The files returned must stay open until the browser has started.
pub(super) fn prepare(
    command: &mut Command,
    temp_dir: &Path,
    _keeps_profile: bool,
) -> io::Result<(Connection, [File; 2])> {
    // One pipe each way: a blocking read and a write on one handle would wait for each other.
    let ((to_browser, commands), (from_browser, answers)) = (pipe()?, pipe()?);
    let handles = [&commands, &answers].map(|file| file.as_raw_handle().addr());
    command
        .arg(format!("--remote-debugging-io-pipes={},{}", handles[0], handles[1]))
        // The browser's temporary files are then removed with our folder.
        .envs([("TEMP", temp_dir), ("TMP", temp_dir)])
        // Ctrl-C reaches only the application.
        .creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
    Ok((Connection::pipe(from_browser, to_browser), [commands, answers]))
}

/// A named pipe, since an anonymous one cannot be read without blocking, and its inheritable far end.
/// It has one instance, so if anyone else connects first, opening that end fails.
fn pipe() -> io::Result<(NamedPipeServer, File)> {
    let name = format!(r"\\.\pipe\followspot-{}", followspot_proxy::random_token()?);
    let ours = ServerOptions::new().first_pipe_instance(true).max_instances(1).create(&name)?;
    let theirs = File::options().read(true).write(true).open(&name)?;
    // With the client already there this completes at once, and starts the reading.
    futures_util::FutureExt::now_or_never(ours.connect()).transpose()?;
    // SAFETY: the handle is open.
    if unsafe { SetHandleInformation(theirs.as_raw_handle(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) } == 0
    {
        return Err(io::Error::last_os_error());
    }
    Ok((ours, theirs))
}

/// The browser and its child processes. If no job can be made, closing the pipe still ends them.
pub(super) struct ProcessGroup(Option<OwnedHandle>);

impl ProcessGroup {
    pub fn of(browser: &Child, keeps_profile: bool) -> Self {
        // SAFETY: null asks for the defaults, and the handle returned is ours or null.
        let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
        let Ok(job) = OwnedHandle::try_from(job) else { return Self(None) };
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // The system closes the job's handle when this process ends, however it ends.
        limits.BasicLimitInformation.LimitFlags =
            if keeps_profile { 0 } else { JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE };
        let size = u32::try_from(size_of_val(&limits)).unwrap_or_default();
        // SAFETY: both handles are open, and `limits` is the structure of the class named.
        unsafe {
            SetInformationJobObject(
                job.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size,
            );
            AssignProcessToJobObject(job.as_raw_handle(), browser.as_raw_handle());
        }
        Self(Some(job))
    }

    pub fn kill(&self) {
        if let Some(job) = &self.0 {
            // SAFETY: the handle is open.
            unsafe { TerminateJobObject(job.as_raw_handle(), 1) };
        }
    }
}

/// The sandbox runs for every user here.
pub(crate) fn is_root() -> bool {
    false
}

/// Each user has a temporary folder of their own.
pub(crate) fn is_owned_by_user(_file: &std::fs::Metadata) -> bool {
    true
}
