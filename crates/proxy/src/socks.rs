//! SOCKS5 (RFC 1928): the server side for the browser, and the client side for the user's proxy.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use url::Host;

use super::route::{ConnectionError, Route, Target};
use super::{invalid, relay, while_wanted};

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

/// Answers the greeting, and reads where the client wants to go.
pub(super) async fn read_request(client: &mut (impl AsyncRead + AsyncWrite + Unpin)) -> io::Result<Target> {
    if client.read_u8().await? != VERSION || !read_counted(client).await?.contains(&NO_LOGIN) {
        return Err(invalid());
    }
    client.write_all(&[VERSION, NO_LOGIN]).await?;
    match read_array(client).await? {
        [VERSION, CONNECT, 0] => read_target(client).await,
        _ => Err(invalid()),
    }
}

pub(super) async fn serve(
    mut client: BufReader<TcpStream>,
    target: &Target,
    route: &Route,
) -> io::Result<()> {
    let link = while_wanted(&mut client, route.open(target, false)).await?;
    let status = if link.is_some() { SUCCEEDED } else { FAILED };
    client.write_all(&[VERSION, status, 0, IPV4, 0, 0, 0, 0, 0, 0]).await?;
    match link {
        Some(link) => relay(client, link.stream).await,
        None => Ok(()),
    }
}

/// Asks a SOCKS5 proxy for a tunnel, logging in by RFC 1929 where it wants that.
pub(super) async fn tunnel(
    proxy: &mut (impl AsyncRead + AsyncWrite + Unpin),
    login: Option<(String, String)>,
    target: &Target,
) -> Result<(), ConnectionError> {
    let offer: &[u8] =
        if login.is_some() { &[VERSION, 2, NO_LOGIN, PASSWORD] } else { &[VERSION, 1, NO_LOGIN] };
    proxy.write_all(offer).await?;
    match (read_array(proxy).await?, login) {
        ([VERSION, NO_LOGIN], _) => {}
        ([VERSION, PASSWORD], Some((name, password))) => {
            proxy.write_all(&[vec![1], counted(&name)?, counted(&password)?].concat()).await?;
            if !matches!(read_array(proxy).await?, [_, SUCCEEDED]) {
                return Err(ConnectionError::proxy_login());
            }
        }
        ([VERSION, _], _) => return Err(ConnectionError::proxy_login()),
        _ => return Err(ConnectionError::Other("the proxy does not speak SOCKS5".into())),
    }
    let (kind, address) = match &target.host {
        Host::Domain(name) => (NAME, counted(name)?),
        Host::Ipv4(address) => (IPV4, address.octets().into()),
        Host::Ipv6(address) => (IPV6, address.octets().into()),
    };
    proxy
        .write_all(&[&[VERSION, CONNECT, 0, kind][..], &address, &target.port.to_be_bytes()].concat())
        .await?;
    match read_array(proxy).await? {
        [_, SUCCEEDED, _] => Ok(read_target(proxy).await.map(drop)?),
        [_, CONNECTION_REFUSED, _] => Err(ConnectionError::ConnectionRefused),
        [_, status, _] => {
            Err(ConnectionError::Other(format!("the proxy answered with SOCKS status {status}")))
        }
    }
}

async fn read_target(peer: &mut (impl AsyncRead + Unpin)) -> io::Result<Target> {
    let host = match peer.read_u8().await? {
        IPV4 => Host::Ipv4(Ipv4Addr::from(read_array::<4>(peer).await?)),
        IPV6 => Host::Ipv6(Ipv6Addr::from(read_array::<16>(peer).await?)),
        // Chromium sends addresses as names too, and IPv6 ones without brackets.
        NAME => {
            let name = String::from_utf8(read_counted(peer).await?).map_err(|_| invalid())?;
            name.parse().map(Host::Ipv6).or_else(|_| Host::parse(&name)).map_err(|_| invalid())?
        }
        _ => return Err(invalid()),
    };
    Ok(Target { host, port: peer.read_u16().await? })
}

async fn read_array<const N: usize>(peer: &mut (impl AsyncRead + Unpin)) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    peer.read_exact(&mut bytes).await?;
    Ok(bytes)
}

async fn read_counted(peer: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; peer.read_u8().await?.into()];
    peer.read_exact(&mut bytes).await?;
    Ok(bytes)
}

fn counted(text: &str) -> io::Result<Vec<u8>> {
    Ok([&[u8::try_from(text.len()).map_err(|_| invalid())?], text.as_bytes()].concat())
}
