//! The tabs and the latest changes, which front ends ask for before and after every call.

use followspot_browser::state::{ChangeLog, TabId};
use followspot_page::model_text::escape;
use followspot_text::unicode;
use serde::Serialize;
use ts_rs::TS;
use url::{Host, Url};

use crate::driver::Driver;

const MAX_TITLE_CHARS: usize = 120;

#[derive(Debug, Serialize, TS)]
#[ts(export, export_to = "state.ts")]
pub struct TabReport {
    pub id: TabId,
    pub title: String,
    pub url: String,
    pub active: bool,
}

#[derive(Debug, Serialize, TS)]
#[ts(export, export_to = "state.ts")]
pub struct Report {
    pub tabs: Vec<TabReport>,
    pub title_truncated: bool,
    pub log: ChangeLog,
}

/// Answers from memory.
pub fn report(driver: &Driver) -> Report {
    let (state, secrets, mut title_truncated) = (driver.tabs.state(), &driver.privacy.secrets, false);
    let tabs = state.open_tabs().map(|tab| {
        let title = secrets.redact(&unicode::one_line(&tab.title));
        title_truncated |= title.chars().count() > MAX_TITLE_CHARS;
        let top = state.top(tab.id).filter(|top| !top.document.is_error_page);
        TabReport {
            id: tab.id,
            title: escape(&unicode::shorten(&title, MAX_TITLE_CHARS)),
            url: reported_origin(&secrets.redact(top.map_or("", |top| &top.url))),
            active: state.active() == Some(tab.id),
        }
    });
    Report { tabs: tabs.collect(), title_truncated, log: state.changes.clone() }
}

/// A tab's origin, or `about:blank` for one that is no plain http or https origin, which an SDK may refuse.
fn reported_origin(url: &str) -> String {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
            && !label.starts_with('-')
            && !label.ends_with('-')
    };
    let acceptable = |url: &Url| match url.host() {
        Some(Host::Domain(name)) => {
            name.len() <= 253 && name.strip_suffix('.').unwrap_or(name).split('.').all(is_label)
        }
        other => other.is_some(),
    };
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https") && acceptable(url));
    url.map_or_else(|| "about:blank".to_owned(), |url| url.origin().ascii_serialization())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reports_only_origins_that_the_sdk_takes() {
        let cases = [
            ("https://user:pw@Example.com:8443/a?b#c", "https://example.com:8443"),
            ("http://[::1]:3000/", "http://[::1]:3000"),
            ("http://0x7f.1/", "http://127.0.0.1"),
            ("http://my_host.test/", "about:blank"),
            ("http://-a.test/", "about:blank"),
            ("http://a..test/", "about:blank"),
            ("blob:https://example.com/1", "about:blank"),
            ("chrome-error://chromewebdata/", "about:blank"),
            ("", "about:blank"),
        ];
        for (url, origin) in cases {
            assert_eq!(reported_origin(url), origin, "{url}");
        }
    }
}
