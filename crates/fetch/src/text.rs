//! Reads a response that is text but no page, such as JSON or CSV. The browser would download some
//! of these and restyle others, so the body is taken from it, and only as much as is wanted.

use encoding_rs::Encoding;
use followspot_browser::Error;
use followspot_browser::files::stream;
use followspot_cdp::Session;
use followspot_cdp::protocol::fetch::{RequestId, TakeResponseBodyAsStreamParams};
use url::Url;

use crate::error::FetchError;
use crate::output::{Content, Loaded};
use crate::request::FetchRequest;

/// A page that announces more than this is refused unread, and no more of a text is read.
pub const MAX_BODY_BYTES: usize = 50 << 20;
const CHUNK_BYTES: usize = 256 << 10;

/// A paused response whose body is text.
pub struct TextResponse {
    pub session: Session,
    pub request_id: RequestId,
    pub url: Url,
    pub encoding: &'static Encoding,
}

impl TextResponse {
    pub async fn read(self, request: &FetchRequest) -> Result<Loaded, FetchError> {
        // Some to spare, so that a cut shows, and a secret that straddles it is still found.
        let wanted = request.settings.max_chars().saturating_add(4096).saturating_mul(4).min(MAX_BODY_BYTES);
        let opening = self.session.send(TakeResponseBodyAsStreamParams::new(self.request_id));
        let handle = opening.await.map_err(Error::from)?.stream;
        let (mut body, mut whole) = (Vec::new(), false);
        while !whole && body.len() < wanted {
            let (bytes, eof) = stream::read(&self.session, handle.as_ref(), CHUNK_BYTES)
                .await
                .map_err(|_| FetchError::Navigation("the response broke off".into()))?;
            body.extend(bytes);
            whole = eof;
        }
        let text = self.encoding.decode(&body).0.replace("\r\n", "\n");
        if text.contains('\0') {
            return Err(FetchError::binary("application/octet-stream"));
        }
        Ok(Loaded { url: self.url, content: Content::Text { text, whole }, unfinished: false })
    }
}
