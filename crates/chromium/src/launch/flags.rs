//! The browser's command line and environment.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use followspot_proxy::{RESOLVER_RULES, Resolver};

use crate::options::network::Network;
use crate::{Error, LaunchOptions};

const ALWAYS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    // No background traffic or first-run UI.
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-field-trial-config",
    "--disable-search-engine-choice-screen",
    "--disable-sync",
    "--metrics-recording-only",
    "--no-service-autorun",
    "--disable-edgeupdater",
    "--disable-updater-scheduler",
    // On Windows the browser would otherwise restart itself, and lose the pipe.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
    // Chrome for Testing's sampling profiler can crash it on Windows.
    "--disable-stack-profiler",
    // These two services call home despite all of the above, so they get invalid URLs.
    "--component-updater=url-source=https://updates.invalid",
    "--gaia-url=https://accounts.invalid",
    // UDP would bypass the proxy. Full Chromium reads the first WebRTC flag, the headless shell the second.
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    // Keeps a cross-site frame from hanging or crashing its page. Off by default in the headless shell.
    "--site-per-process",
    // Background tabs keep running.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // No prompt that only a person could answer, and no page restored without its events.
    "--disable-back-forward-cache",
    "--deny-permission-prompts",
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--password-store=basic",
    "--use-mock-keychain",
    // A container's 64 MB of shared memory is too little for a large page.
    "--disable-dev-shm-usage",
    "--force-color-profile=srgb",
];

const HEADLESS: &[&str] = &[
    "--headless",
    "--hide-scrollbars",
    "--mute-audio",
    // With no display the browser would tell pages that there is no mouse, and get touch layouts.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

/// Features that slow the start, call a service of their own, hold back a page's input or force a
/// sign-in. The last two abort cross-origin redirects while requests are intercepted
/// (<https://github.com/microsoft/playwright/issues/43242>), and exhaust Windows' sockets.
const DISABLED_FEATURES: &str = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,\
    WebUIReloadButton,PreloadTopChromeWebUI,AimEnabled,AimServerEligibilityEnabled,AutofillServerCommunication,\
    CertificateTransparencyComponentUpdater,DialMediaRouteProvider,GlobalMediaControls,HttpsUpgrades,\
    HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,\
    PaintHolding,Translate,DeferRendererTasksAfterInput,PreconnectToSearch,msForceBrowserSignIn,\
    msEdgeUpdateLaunchServicesPreferredVersion,AvoidCorsURLLoaderRestartOnRedirect,TcpPortRandomizationWin";

/// Without this, Chromium 156 aborts when a frame's redirect to another scheme is blocked.
const ENABLED_FEATURES: &str = "IsolateSubframeErrorPages";

/// Flags that would override the proxy or the pipe, with what to use instead.
const RESERVED: &[(&str, &str)] = &[
    ("proxy-server", "use the proxy option"),
    ("proxy-bypass-list", "use the proxy option"),
    ("proxy-pac-url", "use the proxy option"),
    ("proxy-auto-detect", "use the proxy option"),
    ("no-proxy-server", "set NO_PROXY=* instead"),
    ("host-rules", "use --host-resolver-rules"),
    ("user-data-dir", "use the userDataDir option"),
    ("remote-debugging-pipe", "the driver sets it"),
    ("remote-debugging-io-pipes", "the driver sets it"),
    ("webrtc-ip-handling-policy", "the domain lists depend on it"),
    ("force-webrtc-ip-handling-policy", "the domain lists depend on it"),
];

/// The browser gets only these variables, and those that start with one of [`VARIABLE_PREFIXES`], so
/// that a compromised browser process finds no API key.
const VARIABLES: &[&str] = &[
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "LANG",
    "LANGUAGE",
    "TZ",
    "TMPDIR",
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "DBUS_SESSION_BUS_ADDRESS",
    "LD_LIBRARY_PATH",
    "CHROME_DEVEL_SANDBOX",
    "SYSTEMROOT",
    "SYSTEMDRIVE",
    "WINDIR",
    "TEMP",
    "TMP",
    "USERPROFILE",
    "USERNAME",
    "APPDATA",
    "LOCALAPPDATA",
    "PROGRAMDATA",
    "HOMEDRIVE",
    "HOMEPATH",
];
const VARIABLE_PREFIXES: &[&str] = &["LC_", "XDG_", "FONTCONFIG_", "PROGRAMFILES"];

/// The user's `args`, split into those passed through and those merged or applied here.
#[derive(Default)]
pub(crate) struct Flags {
    passthrough: Vec<String>,
    disabled_features: String,
    enabled_features: String,
    profile_directory: Option<String>,
    pub has_managed_url_list: bool,
    pub resolver: Resolver,
}

impl Flags {
    pub fn new(options: &LaunchOptions) -> Result<Self, Error> {
        let mut flags = Self::default();
        for (index, arg) in options.args.iter().flatten().enumerate() {
            let fail = |problem: String| Error::option(&format!("args[{index}]"), problem);
            let (name, value) = arg.trim().split_once('=').unwrap_or((arg.trim(), ""));
            let bare = name.trim_start_matches('-').to_ascii_lowercase();
            if !name.starts_with('-') || bare.is_empty() || arg.contains('\0') {
                return Err(fail("must be a flag, such as --name or --name=value".into()));
            }
            if let Some((_, advice)) = RESERVED.iter().find(|(reserved, _)| *reserved == bare) {
                return Err(fail(format!("cannot be --{bare}: {advice}")));
            }
            match bare.as_str() {
                // The browser reads only the last of a repeated flag.
                "disable-features" => flags.disabled_features.extend([",", value]),
                "enable-features" => flags.enabled_features.extend([",", value]),
                "profile-directory" => flags.profile_directory = Some(value.to_owned()),
                "host-resolver-rules" => {
                    flags.resolver = Resolver::parse(value)
                        .map_err(|rule| fail(format!("has an invalid rule: {rule:?}")))?;
                }
                _ => flags.passthrough.push(arg.clone()),
            }
        }
        Ok(flags)
    }

    pub fn command(
        &self,
        program: &Path,
        headless: bool,
        profile: &Path,
        proxy_url: &str,
        network: &Network,
    ) -> Result<Command, Error> {
        let name = self.profile_directory.as_deref().unwrap_or("Default");
        super::preferences::write(profile, name, self.has_managed_url_list)
            .map_err(|cause| Error::Io { what: "write the profile's Preferences file", cause })?;
        let mut command = Command::new(program);
        let mut profile_flag = OsString::from("--user-data-dir=");
        profile_flag.push(profile);
        command
            .args(ALWAYS)
            .args(if headless { HEADLESS } else { &[] })
            .args(super::process::is_root().then_some("--no-sandbox"))
            .arg(profile_flag)
            .arg(format!("--profile-directory={name}"))
            .arg(format!("--proxy-server={proxy_url}"))
            .arg(format!("--disable-features={DISABLED_FEATURES}{}", self.disabled_features))
            .arg(format!("--enable-features={ENABLED_FEATURES}{}", self.enabled_features))
            // The browser fetches a service worker's script before there is a target to set these on.
            .args(network.user_agent.as_ref().map(|text| format!("--user-agent={text}")))
            .args(network.languages().map(|languages| format!("--accept-lang={languages}")))
            .args(&self.passthrough)
            .arg(format!("--proxy-bypass-list={}", network.connector.bypass_list()))
            .arg(format!("--host-resolver-rules={RESOLVER_RULES}"))
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| {
                let name = name.to_string_lossy().to_ascii_uppercase();
                VARIABLES.contains(&name.as_str())
                    || VARIABLE_PREFIXES.iter().any(|start| name.starts_with(start))
            }));
        Ok(command)
    }
}
