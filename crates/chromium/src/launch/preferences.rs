//! The settings of a launched browser that have no command-line flag.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};

const BROWSER_SCHEMES: &[&str] = &[
    "http://*",
    "https://*",
    "about:*",
    "blob:*",
    "data:*",
    "file://*",
    "view-source:*",
    "chrome://*",
    "chrome-extension://*",
    "chrome-untrusted://*",
    "devtools://*",
    "edge://*",
];

/// The browser hands any scheme but its own to a program on the host, and `mailto:` without asking.
/// An organisation's `URLAllowlist` replaces ours, so under one (`managed`) only `mailto:` is blocked.
fn required(managed: bool) -> Value {
    let (blocked, allowed) = if managed { ("mailto:*", &[][..]) } else { ("*", BROWSER_SCHEMES) };
    json!({
        "policy": { "url_blocklist": [blocked], "url_allowlist": allowed },
        // After a login, these open dialogs over the page.
        "credentials_enable_service": false,
        "profile": { "password_manager_leak_detection": false },
        "autofill": { "credit_card_enabled": false, "profile_enabled": false },
    })
}

fn merge(into: &mut Value, from: Value) {
    match (into, from) {
        (Value::Object(into), Value::Object(from)) => {
            from.into_iter().for_each(|(key, value)| merge(into.entry(key).or_insert(Value::Null), value));
        }
        (into, from) => *into = from,
    }
}

/// Adds the required settings to the profile `name` of a user data folder, and keeps its others.
pub(super) fn write(user_data_dir: &Path, name: &str, managed: bool) -> io::Result<()> {
    let profile = user_data_dir.join(name);
    fs::create_dir_all(&profile)?;
    let path = profile.join("Preferences");
    let mut preferences = if path.exists() { serde_json::from_slice(&fs::read(&path)?)? } else { json!({}) };
    merge(&mut preferences, required(managed));
    let mut file = tempfile::NamedTempFile::new_in(profile)?;
    file.write_all(preferences.to_string().as_bytes())?;
    Ok(file.persist(path).map(drop)?)
}
