//! SOCKS5 (RFC 1928): the server side for the browser, and the client side for the user's proxy.

use std::io::{self, ErrorKind::InvalidData};
use std::net::{Ipv4Addr, Ipv6Addr};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use url::Host;

use crate::endpoint::{ConnectionError, Endpoint};

const VERSION: u8 = 5;
const NO_LOGIN: u8 = 0;
const PASSWORD: u8 = 2;
const CONNECT: u8 = 1;
const IPV4: u8 = 1;
const NAME: u8 = 3;
const IPV6: u8 = 4;
const SUCCEEDED: u8 = 0;
const FAILED: u8 = 1;
const CONNECTION_REFUSED: u8 = 5;

/// Answers the greeting, and reads the requested endpoint.
pub(super) async fn read_request(client: &mut (impl AsyncRead + AsyncWrite + Unpin)) -> io::Result<Endpoint> {
    if client.read_u8().await? != VERSION || !read_length_prefixed(client).await?.contains(&NO_LOGIN) {
        return Err(InvalidData.into());
    }
    client.write_all(&[VERSION, NO_LOGIN]).await?;
    match read_array(client).await? {
        [VERSION, CONNECT, 0] => read_endpoint(client).await,
        _ => Err(InvalidData.into()),
    }
}

/// The reply to a client's request.
pub(super) fn reply(is_connected: bool) -> [u8; 10] {
    [VERSION, if is_connected { SUCCEEDED } else { FAILED }, 0, IPV4, 0, 0, 0, 0, 0, 0]
}

/// Asks a SOCKS5 proxy for a tunnel, authenticating by RFC 1929 if required.
pub(super) async fn tunnel(
    proxy: &mut (impl AsyncRead + AsyncWrite + Unpin),
    login: Option<(String, String)>,
    endpoint: &Endpoint,
) -> Result<(), ConnectionError> {
    let offer: &[u8] =
        if login.is_some() { &[VERSION, 2, NO_LOGIN, PASSWORD] } else { &[VERSION, 1, NO_LOGIN] };
    proxy.write_all(offer).await?;
    match (read_array(proxy).await?, login) {
        ([VERSION, NO_LOGIN], _) => {}
        ([VERSION, PASSWORD], Some((name, password))) => {
            proxy
                .write_all(&[vec![1], length_prefixed(&name)?, length_prefixed(&password)?].concat())
                .await?;
            if !matches!(read_array(proxy).await?, [_, SUCCEEDED]) {
                return Err(ConnectionError::proxy_login());
            }
        }
        ([VERSION, _], _) => return Err(ConnectionError::proxy_login()),
        _ => return Err(ConnectionError::Other("the proxy does not speak SOCKS5".into())),
    }
    let (kind, address) = match &endpoint.host {
        Host::Domain(name) => (NAME, length_prefixed(name)?),
        Host::Ipv4(address) => (IPV4, address.octets().into()),
        Host::Ipv6(address) => (IPV6, address.octets().into()),
    };
    proxy
        .write_all(&[&[VERSION, CONNECT, 0, kind][..], &address, &endpoint.port.to_be_bytes()].concat())
        .await?;
    match read_array(proxy).await? {
        [_, SUCCEEDED, _] => Ok(read_endpoint(proxy).await.map(drop)?),
        [_, CONNECTION_REFUSED, _] => Err(ConnectionError::ConnectionRefused),
        [_, status, _] => {
            Err(ConnectionError::Other(format!("the proxy answered with SOCKS status {status}")))
        }
    }
}

async fn read_endpoint(peer: &mut (impl AsyncRead + Unpin)) -> io::Result<Endpoint> {
    let host = match peer.read_u8().await? {
        IPV4 => Host::Ipv4(Ipv4Addr::from(read_array::<4>(peer).await?)),
        IPV6 => Host::Ipv6(Ipv6Addr::from(read_array::<16>(peer).await?)),
        // Chromium sends addresses as names too, and IPv6 ones without brackets.
        NAME => {
            let name = String::from_utf8(read_length_prefixed(peer).await?).map_err(|_| InvalidData)?;
            name.parse().map(Host::Ipv6).or_else(|_| Host::parse(&name)).map_err(|_| InvalidData)?
        }
        _ => return Err(InvalidData.into()),
    };
    Ok(Endpoint { host, port: peer.read_u16().await? })
}

async fn read_array<const N: usize>(peer: &mut (impl AsyncRead + Unpin)) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    peer.read_exact(&mut bytes).await?;
    Ok(bytes)
}

async fn read_length_prefixed(peer: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; peer.read_u8().await?.into()];
    peer.read_exact(&mut bytes).await?;
    Ok(bytes)
}

fn length_prefixed(text: &str) -> io::Result<Vec<u8>> {
    Ok([&[u8::try_from(text.len()).map_err(|_| InvalidData)?], text.as_bytes()].concat())
}
