//! Decodes options, with errors that name the wrong one and quote no value, which may be a secret.
//!
//! `lib/core/options.ts` writes a value that JSON cannot hold as a placeholder, such as
//! `{ "a function": null }`. Only an enum with a variant of that name accepts one. A string would
//! not do as the placeholder, since every string option would accept it.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::{Deserializer, Segment, Track};

/// `siblings` are the top-level options that are decoded elsewhere, so that they can be suggested too.
pub fn decode<T: DeserializeOwned>(value: &Value, siblings: &[&str]) -> Result<T, String> {
    let mut track = Track::new();
    let problem = match T::deserialize(Deserializer::new(value, &mut track)) {
        Ok(decoded) => return Ok(decoded),
        Err(error) => error.to_string(),
    };
    let (mut path, mut value, mut depth) = (String::new(), value, 0);
    for segment in &track.path() {
        if let Some(kind) = placeholder(value) {
            return Err(format!("{path} cannot be {kind}"));
        }
        let (step, inner) = match segment {
            Segment::Seq { index } => (format!("[{index}]"), &value[index]),
            key => (format!("{}{key}", if depth > 0 { "." } else { "" }), &value[key.to_string()]),
        };
        (path, value, depth) = (path + &step, inner, depth + 1);
    }
    let (found, expected) = problem.rsplit_once(", expected ").unwrap_or((&problem, ""));
    if found.starts_with("unknown field") {
        let fields = expected.split('`').skip(1).step_by(2);
        return Err(unknown(&path, fields.chain(siblings.iter().copied().filter(|_| depth == 1))));
    }
    if let Some(kind) = placeholder(value) {
        return Err(format!("{path} cannot be {kind}"));
    }
    let problem = match found.split_once(['"', '`']) {
        Some((kind, _)) if found.starts_with("invalid") => format!("{}, expected {expected}", kind.trim()),
        _ => problem,
    };
    Err(if depth == 0 { problem } else { format!("{path}: {problem}") })
}

fn placeholder(value: &Value) -> Option<&str> {
    let (kind, content) = value.as_object().filter(|object| object.len() == 1)?.iter().next()?;
    (kind.starts_with("a ") && content.is_null()).then_some(kind)
}

/// The error for the option at `path`, whose last part is none of `known`.
pub fn unknown<'a>(path: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let (parent, name) = path.split_at(path.rfind('.').map_or(0, |dot| dot + 1));
    let similarity = |option: &str| strsim::jaro_winkler(&name.to_lowercase(), &option.to_lowercase());
    let nearest = known.into_iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    let hint = nearest.map(|nearest| format!("; the nearest is {parent}{nearest}"));
    format!("{path} is not an option{}", hint.unwrap_or_default())
}
