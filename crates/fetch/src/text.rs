//! Reads a response that is text but no page, such as JSON or CSV. The browser would download some
//! of these and restyle others, so the body is taken from it, and only as much as is wanted.

use encoding_rs::Encoding;
use followspot_cdp::Session;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::FetchError;
use super::job::Job;
use super::response::{MAX_BODY_BYTES, binary};
use super::settle::{Loaded, Settled};
use crate::error::Error;

const CHUNK_BYTES: usize = 256 << 10;

/// A paused response whose body is text.
pub(super) struct TextResponse {
    pub session: Session,
    pub request_id: String,
    pub url: Url,
    pub encoding: &'static Encoding,
}

#[derive(Deserialize)]
struct Opened {
    stream: String,
}

impl TextResponse {
    pub async fn read(self, job: &Job) -> Result<Loaded, FetchError> {
        // Some to spare, so that a cut shows, and a secret that straddles it is still found.
        let wanted = job.settings.max_chars().saturating_add(4096).saturating_mul(4).min(MAX_BODY_BYTES);
        let opening =
            self.session.send_raw("Fetch.takeResponseBodyAsStream", json!({ "requestId": self.request_id }));
        let Opened { stream } = opening.await.map_err(Error::from)?;
        let (mut body, mut whole) = (Vec::new(), false);
        while !whole && body.len() < wanted {
            let (bytes, eof) = crate::stream::read(&self.session, &stream, CHUNK_BYTES)
                .await
                .map_err(|_| FetchError::Navigation("the response broke off".into()))?;
            body.extend(bytes);
            whole = eof;
        }
        let text = self.encoding.decode(&body).0.replace("\r\n", "\n");
        if text.contains('\0') {
            return Err(binary("application/octet-stream"));
        }
        Ok(Loaded { url: self.url, content: Settled::Text { text, whole }, unfinished: false })
    }
}
