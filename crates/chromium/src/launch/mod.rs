//! Launches a browser or connects to a running one, and closes it.

mod discovery;
pub(crate) mod flags;
mod preferences;
mod process;
mod temp_dir;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use followspot_cdp::protocol::browser::{CloseParams, GetVersionParams};
use followspot_cdp::protocol::target::SetAutoAttachParams;
use followspot_cdp::{ConnectError, Connection, Session};
use followspot_proxy::UpstreamProxies;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use url::Url;

use crate::options::network::Network;
use crate::targets::router::{ExistingContexts, TargetRouter};
use crate::{Error, LaunchOptions};
pub use discovery::find_browser;
use flags::Flags;
use process::Process;
pub use temp_dir::TempDir;

const LAUNCH_TIMEOUT: Duration = Duration::from_secs(60);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// How long to wait for a reply while closing.
pub(crate) const CLOSE_GRACE: Duration = Duration::from_millis(1400);
/// The deadline for `close`, which promises to return within two seconds.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(1850);
/// How long a slow browser may keep saving a persistent profile after that.
const SAVE_TIMEOUT: Duration = Duration::from_secs(15);
/// Hosted browsers and load balancers close a connection that has been idle, some after a minute.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(25);
/// With no reply for this long, the connection counts as lost.
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(60);

/// A launched or connected browser, shared by its contexts.
pub(crate) struct Browser {
    connection: Connection,
    pub router: Arc<TargetRouter>,
    pub process: Option<Process>,
    pub snap_folder: Option<PathBuf>,
}

impl Browser {
    pub async fn launch(
        options: &LaunchOptions,
        flags: &Flags,
        proxy_url: &str,
        network: &Network,
    ) -> Result<Arc<Self>, Error> {
        let program = find_browser(options)?;
        let persistent = options.user_data_dir.as_deref().map(create_profile_dir).transpose();
        let persistent = persistent
            .map_err(|cause| Error::option("userDataDir", format!("cannot be used as a folder: {cause}")))?;
        let snap_folder = discovery::snap_folder(&program);
        let temp_dir = TempDir::for_browser(snap_folder.as_deref())
            .map_err(|cause| Error::Io { what: "make a temporary folder", cause })?;
        let profile = persistent.clone().unwrap_or_else(|| temp_dir.path().join("profile"));
        let command = flags.command(&program, options.is_headless(), &profile, proxy_url, network)?;

        let fail = |cause: String| Error::Launch { path: program.display().to_string(), cause };
        let (process, connection) = Process::spawn(command, temp_dir, persistent.is_some())
            .await
            .map_err(|error| fail(error.to_string()))?;
        let swept = snap_folder.clone();
        let sweep = tokio::task::spawn_blocking(move || TempDir::sweep(swept));
        let reply = timeout(LAUNCH_TIMEOUT, ExistingContexts::query(connection.root())).await;
        let _ = timeout(CLOSE_GRACE, sweep).await;
        let cause = match reply {
            Ok(Ok(contexts)) => {
                return Ok(Arc::new(Self {
                    process: Some(process),
                    snap_folder,
                    ..Self::new(connection, contexts)
                }));
            }
            Ok(Err(_)) => match timeout(CLOSE_GRACE, process.ended()).await {
                Ok(status) => format!("it ended with {status}."),
                Err(_) => "it closed its debugging pipe.".into(),
            },
            Err(_) => format!("it did not answer within {} s.", LAUNCH_TIMEOUT.as_secs()),
        };
        process.kill();
        let log = process.log().await;
        Err(fail(format!("{cause}{}\n{log}", advice(&log, persistent.is_some())).trim().into()))
    }

    pub async fn connect(cdp_url: &str) -> Result<Arc<Self>, Error> {
        let proxies = environment_proxies()?;
        let url = Url::parse(cdp_url.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "ws" | "wss" | "http" | "https"))
            .ok_or_else(|| Error::option("cdpUrl", "must be a ws://, wss://, http:// or https:// address"))?;
        let handshake = async {
            let connection = Connection::websocket(&url, || proxies.dial(&url)).await?;
            // This also fails if the URL is a single tab's.
            let contexts = ExistingContexts::query(connection.root()).await;
            Ok(Arc::new(Self::new(connection, contexts.map_err(|_| ConnectError::NotABrowser)?)))
        };
        let timed_out = |_| Err(io::Error::from(io::ErrorKind::TimedOut).into());
        let browser = (timeout(CONNECT_TIMEOUT, handshake).await.unwrap_or_else(timed_out))
            .map_err(|cause| Error::Connect { server: url.origin().ascii_serialization(), cause })?;
        browser.start_heartbeat();
        Ok(browser)
    }

    fn new(connection: Connection, contexts: ExistingContexts) -> Self {
        let router = Arc::new(TargetRouter::new(connection.root().clone(), contexts));
        connection.set_handler(Arc::<TargetRouter>::downgrade(&router));
        Self { connection, router, process: None, snap_folder: None }
    }

    /// Keeps a remote connection alive, and closes it if the browser stops responding.
    fn start_heartbeat(self: &Arc<Self>) {
        let (browser, root) = (Arc::downgrade(self), self.root().clone());
        tokio::spawn(async move {
            while root.is_connected() {
                sleep(HEARTBEAT_INTERVAL).await;
                if timeout(HEARTBEAT_TIMEOUT, root.send(GetVersionParams {})).await.is_err()
                    && let Some(browser) = browser.upgrade()
                {
                    browser.connection.close();
                }
            }
        });
    }

    pub fn root(&self) -> &Session {
        self.connection.root()
    }

    /// Stops a launched browser, or disconnects from a connected one, which then drops our overrides.
    pub async fn close(self: &Arc<Self>) {
        let deadline = Instant::now() + CLOSE_TIMEOUT;
        let Some(process) = &self.process else {
            // The reply shows that all earlier commands have been delivered.
            let detach =
                SetAutoAttachParams { flatten: Some(true), ..SetAutoAttachParams::new(false, false) };
            let _ = timeout(CLOSE_GRACE, self.root().send(detach)).await;
            return self.connection.close();
        };
        // A browser that replies is saving its cookies, and killing it would lose them.
        if process.keeps_profile && timeout(CLOSE_GRACE, self.root().send(CloseParams {})).await.is_ok() {
            let browser = self.clone();
            tokio::spawn(async move {
                if let Some(process) = &browser.process
                    && timeout(SAVE_TIMEOUT, process.ended()).await.is_err()
                {
                    process.kill();
                }
            });
        } else {
            process.kill();
        }
        self.connection.close();
        let _ = timeout_at(deadline, process.ended()).await;
    }
}

pub(crate) fn environment_proxies() -> Result<UpstreamProxies, Error> {
    UpstreamProxies::from_environment().map_err(|problem| Error::option("The variable", problem))
}

/// Returns the absolute path. A profile holds logins, so a new one is private to this user.
fn create_profile_dir(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&path).map(|()| path)
}

/// Advice for the most common reasons that a browser exits at launch.
fn advice(log: &str, keeps_profile: bool) -> &'static str {
    if log.contains("No usable sandbox") {
        " Its sandbox needs user namespaces: allow them, or pass args: [\"--no-sandbox\"] to go without."
    } else if log.contains("Missing X server") {
        " There is no display: leave headless on, or run under xvfb-run."
    } else if keeps_profile {
        " Is another browser using this userDataDir?"
    } else {
        ""
    }
}
