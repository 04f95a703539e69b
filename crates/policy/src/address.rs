//! Parses URLs, and groups them into sites.

use url::{Origin, Url};

use crate::scope::{CanonicalHost, is_loopback};

/// Chromium's own limit on a URL.
const MAX_ADDRESS_BYTES: usize = 2 << 20;

/// Why a text is not an address that can be opened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum AddressError {
    /// It is a path with no host.
    #[error("the address has no host; give it in full")]
    Relative,
    /// It is a URL of another kind, such as `file:` or `javascript:`.
    #[error("{}", crate::Refusal::Scheme)]
    Scheme,
    /// It is no URL at all.
    #[error("the address is not a valid URL")]
    Malformed,
}

/// Reads an address as a model or a person types it. With no scheme, loopback gets `http` and
/// everything else `https`.
pub fn parse_address(text: &str) -> Result<Url, AddressError> {
    let text = text.trim();
    if text.len() > MAX_ADDRESS_BYTES {
        return Err(AddressError::Malformed);
    }
    if text.starts_with(['/', '\\', '.', '?', '#']) {
        return Err(AddressError::Relative);
    }
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => return Ok(url),
        Ok(url) if url.scheme() == "about" && url.path().eq_ignore_ascii_case("blank") => {
            return Url::parse("about:blank").map_err(|_| AddressError::Malformed);
        }
        // `localhost:3000` parses as a URL whose scheme is `localhost`.
        Ok(url) if starts_with_port(url.path()) && !matches!(url.scheme(), "javascript" | "tel" | "sms") => {}
        Ok(_) => return Err(AddressError::Scheme),
        Err(url::ParseError::RelativeUrlWithoutBase) => {}
        Err(_) => return Err(AddressError::Malformed),
    }
    let with = |scheme| Url::parse(&format!("{scheme}://{text}")).map_err(|_| AddressError::Malformed);
    let secure = with("https")?;
    if secure.host().is_some_and(|host| is_loopback(&host)) { with("http") } else { Ok(secure) }
}

fn starts_with_port(path: &str) -> bool {
    path.split('/').next().is_some_and(|port| port.parse::<u16>().is_ok())
}

/// Whether the browser would hand the URL to another program.
pub fn is_external(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| {
        !matches!(url.scheme(), "http" | "https" | "about" | "blob" | "data" | "javascript" | "file")
            && !url.scheme().starts_with("chrome")
    })
}

/// The URL's site: its registrable domain by the public suffix list, or else its bare host, as for
/// an IP address or `localhost`. A URL with no origin has no site.
pub fn site(url: &Url) -> Option<String> {
    let Origin::Tuple(_, host, _) = url.origin() else { return None };
    Some(match CanonicalHost::of(&host) {
        CanonicalHost::Name(name) => psl::domain_str(name).unwrap_or(name).to_owned(),
        CanonicalHost::Address(address) => address.to_string(),
    })
}
