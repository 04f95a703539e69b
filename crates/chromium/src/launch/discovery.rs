//! Finding an installed browser.

use std::env;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Error, LaunchOptions};

/// Where one operating system keeps browsers. Each list is in order of preference.
struct Locations {
    /// Names of full browsers on `PATH`.
    commands: &'static [&'static str],
    /// Variables that name a folder, or folders, under which `installs` are looked for.
    roots: &'static [&'static str],
    installs: &'static [&'static str],
    /// The variable and the folder below it where Playwright keeps its downloads.
    cache: (&'static str, &'static str),
    /// The program inside such a download.
    downloads: &'static [&'static str],
    install: &'static str,
}

const LINUX: Locations = Locations {
    commands: &[
        "google-chrome-stable",
        "google-chrome",
        "chromium",
        "chromium-browser",
        "microsoft-edge-stable",
        "microsoft-edge",
    ],
    roots: &["/"],
    installs: &["opt/google/chrome/chrome", "opt/microsoft/msedge/msedge", "snap/bin/chromium"],
    cache: ("HOME", ".cache/ms-playwright"),
    downloads: &["chrome"],
    install: "npx playwright-core install --with-deps chromium",
};

const MACOS: Locations = Locations {
    commands: &["chromium"],
    roots: &["/", "HOME"],
    installs: &[
        "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "Applications/Chromium.app/Contents/MacOS/Chromium",
        "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    ],
    cache: ("HOME", "Library/Caches/ms-playwright"),
    downloads: &[
        "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
        "Chromium.app/Contents/MacOS/Chromium",
    ],
    install: "npx playwright-core install chromium",
};

const WINDOWS: Locations = Locations {
    commands: &["chrome.exe"],
    roots: &["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"],
    installs: &[
        r"Google\Chrome\Application\chrome.exe",
        r"Chromium\Application\chrome.exe",
        r"Microsoft\Edge\Application\msedge.exe",
    ],
    cache: ("LOCALAPPDATA", "ms-playwright"),
    downloads: &["chrome.exe"],
    install: "npx playwright-core install chromium",
};

const LOCATIONS: Locations = if cfg!(windows) {
    WINDOWS
} else if cfg!(target_os = "macos") {
    MACOS
} else {
    LINUX
};

const SHELLS: &[&str] = if cfg!(windows) {
    &["chrome-headless-shell.exe"]
} else {
    &["chromium-headless-shell", "chrome-headless-shell", "headless_shell"]
};

/// The browser that these options would launch. It starts nothing.
///
/// A full browser comes before the headless shell, which starts sooner but downloads a PDF rather
/// than show it, and which sites tell apart more easily.
pub fn find_browser(options: &LaunchOptions) -> Result<PathBuf, Error> {
    let from_variable = || Some(("CHROME_PATH", variable("CHROME_PATH")?));
    if let Some((name, path)) =
        options.chrome_path.clone().map(|path| ("chromePath", path)).or_else(from_variable)
    {
        let found = std::path::absolute(&path).ok().filter(|path| is_program(path));
        let found = found.or_else(|| on_path(path.to_str().filter(|_| path.components().count() == 1)?));
        return found
            .ok_or_else(|| Error::option(name, format!("names {}, which is not a program", path.display())));
    }
    let roots = LOCATIONS
        .roots
        .iter()
        .filter_map(|root| if *root == "/" { Some(root.into()) } else { variable(root) });
    let installs: Vec<_> =
        LOCATIONS.installs.iter().flat_map(|path| roots.clone().map(move |root| root.join(path))).collect();
    let cache = variable("PLAYWRIGHT_BROWSERS_PATH")
        .or_else(|| Some(variable(LOCATIONS.cache.0)?.join(LOCATIONS.cache.1)));
    let shells = if options.is_headless() { SHELLS } else { &[] };

    let shell =
        || shells.iter().find_map(|name| on_path(name)).or_else(|| downloaded(cache.as_ref()?, shells));
    let full = || {
        (LOCATIONS.commands.iter().find_map(|name| on_path(name)))
            .or_else(|| installs.iter().find(|path| is_program(path)).cloned())
            .or_else(|| downloaded(cache.as_ref()?, LOCATIONS.downloads))
    };
    let found = if options.prefer_shell { shell().or_else(full) } else { full().or_else(shell) };
    found.map(skip_wrapper).ok_or_else(|| {
        let commands = format!("PATH, for {}", [LOCATIONS.commands, shells].concat().join(", "));
        let folders = installs.iter().chain(&cache).map(|path| path.display().to_string());
        Error::NotFound {
            looked: std::iter::once(commands).chain(folders).collect(),
            install: LOCATIONS.install,
        }
    })
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn on_path(name: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders)
        .filter(|folder| folder.is_absolute())
        .map(|folder| folder.join(name))
        .find(|path| is_program(path))
}

/// The newest of `programs` under `<cache>/<name>-<revision>/<platform>/`.
fn downloaded(cache: &Path, programs: &[&str]) -> Option<PathBuf> {
    let children =
        |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let revision = |folder: &Path| folder.to_str()?.rsplit_once('-')?.1.parse::<u32>().ok();
    let mut downloads: Vec<_> = children(cache).collect();
    downloads.sort_by_key(|folder| std::cmp::Reverse(revision(folder)));
    let platforms = downloads.iter().flat_map(|folder| children(folder));
    platforms
        .flat_map(|folder| programs.iter().map(move |name| folder.join(name)))
        .find(|path| is_program(path))
}

/// Debian's commands are shell scripts that run some twenty programs first, and then add the
/// desktop's extensions and Google's API keys. The browser itself is at a known path.
fn skip_wrapper(command: PathBuf) -> PathBuf {
    let browser = command.strip_prefix("/usr/bin").ok().map(|name| Path::new("/usr/lib/chromium").join(name));
    browser.filter(|path| is_program(path)).unwrap_or(command)
}

/// If `program` starts a snap, the folder that both it and we can write to. A snap has a `/tmp` of
/// its own. Ubuntu's `chromium-browser` is a script that runs `/snap/bin/chromium`.
pub(super) fn snap_folder(program: &Path) -> Option<PathBuf> {
    let mut script = Vec::new();
    let _ = std::fs::File::open(program).and_then(|file| file.take(4096).read_to_end(&mut script));
    let link = program.read_link().unwrap_or_default();
    let texts = [program.to_string_lossy(), link.to_string_lossy(), String::from_utf8_lossy(&script)];
    let (_, command) = texts.iter().find_map(|text| text.split_once("/snap/bin/"))?;
    let name = command.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_')).next()?;
    Some(env::home_dir()?.join("snap").join(name).join("common"))
}

fn is_program(path: &Path) -> bool {
    #[cfg(unix)]
    let runs = |file: &std::fs::Metadata| std::os::unix::fs::MetadataExt::mode(file) & 0o111 != 0;
    #[cfg(not(unix))]
    let runs = |_: &std::fs::Metadata| true;
    path.metadata().is_ok_and(|file| file.is_file() && runs(&file))
}
