//! Opening a byte stream to a server that the user named by URL.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use url::Url;

/// A two-way byte stream.
pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

/// A connection, with or without TLS.
pub type Stream = Box<dyn Duplex>;

/// Connects to the URL's host and port. For `https` and `wss` it adds TLS.
pub async fn dial(server: &Url) -> io::Result<Stream> {
    let port = server.port_or_known_default().ok_or(io::ErrorKind::InvalidInput)?;
    let stream = TcpStream::connect((bare_host(server)?, port)).await?;
    // Small writes would otherwise wait some 40 ms for the peer's delayed acknowledgement.
    stream.set_nodelay(true)?;
    secure(Box::new(stream), server).await
}

fn bare_host(server: &Url) -> io::Result<&str> {
    Ok(server.host_str().ok_or(io::ErrorKind::InvalidInput)?.trim_matches(['[', ']']))
}

/// Adds TLS to a stream that leads to the URL's host, if the scheme is `https` or `wss`.
pub async fn secure(stream: Stream, server: &Url) -> io::Result<Stream> {
    if !matches!(server.scheme(), "https" | "wss") {
        return Ok(stream);
    }
    let roots = tokio::task::spawn_blocking(trusted_roots).await?;
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds on every target with cc alone"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let config = rustls::ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .map_err(io::Error::other)?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let name = ServerName::try_from(bare_host(server)?.to_owned()).map_err(io::Error::other)?;
    Ok(Box::new(tokio_rustls::TlsConnector::from(Arc::new(config)).connect(name, stream).await?))
}

/// The system's certificates (or `SSL_CERT_FILE`, where that is set), and those that Node adds.
fn trusted_roots() -> rustls::RootCertStore {
    let extra = std::env::var_os("NODE_EXTRA_CA_CERTS").map(PathBuf::from);
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    roots.add_parsable_certificates(rustls_native_certs::load_certs_from_paths(extra.as_deref(), None).certs);
    roots
}

/// The user name and password in a URL, decoded.
pub fn credentials(server: &Url) -> Option<(String, String)> {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (name, password) = (server.username(), server.password());
    (!name.is_empty() || password.is_some()).then(|| (decode(name), decode(password.unwrap_or_default())))
}

/// A user name and password as the value of an HTTP authorization header.
pub fn basic_auth((name, password): &(String, String)) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{name}:{password}")))
}
