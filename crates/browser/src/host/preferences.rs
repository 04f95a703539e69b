//! The settings of a launched browser that no command-line flag reaches.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};

fn required() -> Value {
    json!({
        // The browser hands any other scheme to a program on the host, `mailto:` without asking.
        "policy": {
            "url_blocklist": ["*"],
            "url_allowlist": [
                "http://*", "https://*", "about:*", "blob:*", "data:*", "file://*", "view-source:*",
                "chrome://*", "chrome-extension://*", "chrome-untrusted://*", "devtools://*", "edge://*",
            ],
        },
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
pub(super) fn write(user_data_dir: &Path, name: &str) -> io::Result<()> {
    let profile = user_data_dir.join(name);
    fs::create_dir_all(&profile)?;
    let path = profile.join("Preferences");
    let mut preferences = if path.exists() { serde_json::from_slice(&fs::read(&path)?)? } else { json!({}) };
    merge(&mut preferences, required());
    let mut file = tempfile::NamedTempFile::new_in(profile)?;
    file.write_all(preferences.to_string().as_bytes())?;
    Ok(file.persist(path).map(drop)?)
}
