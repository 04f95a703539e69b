//! Reads the browser's streams: response bodies and blobs.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use followspot_cdp::protocol::io::ReadParams;
use followspot_cdp::{Error, Session};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Chunk {
    data: String,
    #[serde(default)]
    base64_encoded: bool,
    eof: bool,
}

/// Up to `size` more bytes, and whether they are the last.
pub async fn read(session: &Session, handle: &str, size: usize) -> Result<(Vec<u8>, bool), Error> {
    let Chunk { data, base64_encoded, eof } = session
        .send_as(ReadParams { size: size.try_into().ok(), ..ReadParams::new(handle.to_owned()) })
        .await?;
    let bytes = if base64_encoded {
        BASE64_STANDARD.decode(data).map_err(|error| Error::Decode(error.to_string()))?
    } else {
        data.into_bytes()
    };
    Ok((bytes, eof))
}
