//! A launched or connected browser, shared by its seats.

use std::sync::Arc;
use std::time::Duration;

use followspot_cdp::{ConnectError, Connection, Session};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::time::{sleep, timeout};
use url::Url;

use super::flags::Flags;
use super::network::Network;
use super::process::Process;
use super::switchboard::Switchboard;
use super::{Error, LaunchOptions, TempDir, find_browser};
use followspot_proxy::{Proxies, RESOLVER_RULES};

const LAUNCH_TIMEOUT: Duration = Duration::from_secs(60);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// The time for a browser to answer while we close.
pub(super) const GRACE: Duration = Duration::from_millis(1400);
/// When `close` returns at the latest, which is to be under two seconds.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(1850);
/// How long a slow browser may go on saving a kept profile after that.
const SAVE_TIMEOUT: Duration = Duration::from_secs(15);
/// Hosted browsers and load balancers close a connection that has been idle, some after a minute.
const HEARTBEAT: Duration = Duration::from_secs(25);
/// A browser that is silent for this long is taken to be behind a link that has dropped.
const SILENCE: Duration = Duration::from_secs(60);

pub(super) struct Browser {
    connection: Connection,
    pub switchboard: Arc<Switchboard>,
    pub process: Option<Process>,
}

#[derive(Deserialize, Default, Clone)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Contexts {
    /// Not reported by older browsers.
    pub default_browser_context_id: Option<String>,
    /// Those that other clients had made when we connected.
    pub browser_context_ids: Vec<String>,
}

impl Browser {
    pub async fn launch(
        options: &LaunchOptions,
        flags: &Flags,
        gate: &str,
        network: &Network,
    ) -> Result<Self, Error> {
        let program = find_browser(options)?;
        let kept = options.user_data_dir.as_ref().map(|folder| {
            let folder =
                std::path::absolute(folder).and_then(|folder| private_folder(&folder).map(|()| folder));
            folder
                .map_err(|cause| Error::option("userDataDir", format!("cannot be used as a folder: {cause}")))
        });
        let kept = kept.transpose()?;
        let scratch = TempDir::for_browser(&program)
            .map_err(|cause| Error::Io { what: "make a temporary folder", cause })?;
        let profile = kept.clone().unwrap_or_else(|| scratch.path().join("profile"));
        let mut command = flags.command(&program, options.is_headless(), &profile, gate, network)?;
        command.arg(format!("--proxy-bypass-list={}", network.route.bypass_list()));
        command.arg(format!("--host-resolver-rules={RESOLVER_RULES}"));

        let fail = |cause: String| Error::Launch { path: program.display().to_string(), cause };
        let (process, connection) = Process::spawn(command, scratch, kept.is_some())
            .await
            .map_err(|error| fail(error.to_string()))?;
        let swept = program.clone();
        let sweep = tokio::task::spawn_blocking(move || TempDir::sweep(&swept));
        let answer =
            timeout(LAUNCH_TIMEOUT, connection.root().send_raw("Target.getBrowserContexts", json!({}))).await;
        let _ = timeout(GRACE, sweep).await;
        let cause = match answer {
            Ok(Ok(contexts)) => return Ok(Self::new(connection, contexts, Some(process))),
            Ok(Err(_)) => match timeout(GRACE, process.ended()).await {
                Ok(status) => format!("it ended with {status}."),
                Err(_) => "it closed its debugging pipe.".into(),
            },
            Err(_) => format!("it did not answer within {} s.", LAUNCH_TIMEOUT.as_secs()),
        };
        process.kill();
        let log = process.log();
        Err(fail(format!("{cause}{}\n{log}", advice(&log, kept.is_some())).trim().into()))
    }

    pub async fn connect(cdp_url: &str, proxies: &Proxies) -> Result<Self, Error> {
        let address = Url::parse(cdp_url.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "ws" | "wss" | "http" | "https"));
        let address = address
            .ok_or_else(|| Error::option("cdpUrl", "must be a ws://, wss://, http:// or https:// address"))?;
        let greet = async {
            let connection = Connection::websocket(&address, || proxies.dial(&address)).await?;
            match connection.root().send_raw("Target.getBrowserContexts", json!({})).await {
                Ok(contexts) => Ok((connection, contexts)),
                // A tab's own address ends up here too.
                Err(_) => Err(ConnectError::NotABrowser),
            }
        };
        let timed_out = |_| Err(std::io::Error::from(std::io::ErrorKind::TimedOut).into());
        let (connection, contexts) = (timeout(CONNECT_TIMEOUT, greet).await.unwrap_or_else(timed_out))
            .map_err(|cause| Error::Connect { server: address.origin().ascii_serialization(), cause })?;
        Ok(Self::new(connection, contexts, None))
    }

    fn new(connection: Connection, contexts: Contexts, process: Option<Process>) -> Self {
        let switchboard = Arc::new(Switchboard::new(connection.root().clone(), contexts));
        connection.set_handler(Arc::<Switchboard>::downgrade(&switchboard));
        Self { connection, switchboard, process }
    }

    /// Keeps a remote connection in use, and ends it if the browser stops answering.
    pub fn keep_alive(self: &Arc<Self>) {
        let (browser, root) = (Arc::downgrade(self), self.root().clone());
        tokio::spawn(async move {
            while root.is_connected() {
                sleep(HEARTBEAT).await;
                if timeout(SILENCE, root.send_raw::<IgnoredAny>("Browser.getVersion", json!({})))
                    .await
                    .is_err()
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

    /// Ends a launched browser, or leaves a connected one, which then drops all that we set.
    pub async fn close(self: &Arc<Self>) {
        let deadline = tokio::time::Instant::now() + CLOSE_TIMEOUT;
        let Some(process) = &self.process else {
            // The reply shows that all earlier commands have left.
            let detach = json!({ "autoAttach": false, "waitForDebuggerOnStart": false, "flatten": true });
            let _ = timeout(GRACE, self.root().send_raw::<IgnoredAny>("Target.setAutoAttach", detach)).await;
            return self.connection.close();
        };
        if process.keeps_profile {
            let answer = self.root().send_raw::<IgnoredAny>("Browser.close", json!({}));
            // A browser that answers is saving its cookies, and killing it would lose them.
            if timeout(GRACE, answer).await.is_ok() {
                self.connection.close();
                let browser = self.clone();
                tokio::spawn(async move {
                    if let Some(process) = &browser.process
                        && timeout(SAVE_TIMEOUT, process.ended()).await.is_err()
                    {
                        process.kill();
                    }
                });
                return drop(tokio::time::timeout_at(deadline, process.ended()).await);
            }
        }
        process.kill();
        self.connection.close();
        let _ = tokio::time::timeout_at(deadline, process.ended()).await;
    }
}

/// A profile holds logins, so one that we make is for this user alone.
fn private_folder(path: &std::path::Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// What to do about the commonest reasons for a browser to end at once.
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
