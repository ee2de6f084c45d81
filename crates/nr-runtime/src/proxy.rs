//! Learning a client's address from the proxy in front of it.

use std::net::{IpAddr, SocketAddr};

use crate::{CloseReason, Request};

const TEXT_SIGNATURE: &[u8] = b"PROXY ";
const TEXT_BYTES_MAX: usize = 107;
const BINARY_SIGNATURE: &[u8] = b"\r\n\r\n\0\r\nQUIT\n";
const BINARY_BODY_BYTES_MAX: usize = 4 << 10;

/// A PROXY protocol header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The client, unless the proxy speaks for itself or does not know.
    pub client: Option<IpAddr>,
    /// The header's size.
    pub size_bytes: usize,
}

impl Header {
    /// The version 1 or 2 header that starts `input`, or `None` if more must arrive first.
    pub fn parse(input: &[u8]) -> Result<Option<Self>, CloseReason> {
        let could_be = |signature: &[u8]| input.iter().zip(signature).all(|(a, b)| a == b);
        if could_be(TEXT_SIGNATURE) {
            Self::parse_text(input)
        } else if could_be(BINARY_SIGNATURE) {
            Self::parse_binary(input)
        } else {
            Err(CloseReason::BadRequest)
        }
    }

    fn parse_text(input: &[u8]) -> Result<Option<Self>, CloseReason> {
        let input = &input[..input.len().min(TEXT_BYTES_MAX)];
        let Some(end) = input.windows(2).position(|pair| pair == b"\r\n") else {
            let has_room = input.len() < TEXT_BYTES_MAX;
            return if has_room { Ok(None) } else { Err(CloseReason::BadRequest) };
        };
        let line = String::from_utf8_lossy(&input[..end]);
        let client = match line.split(' ').collect::<Vec<_>>()[..] {
            [_, "UNKNOWN", ..] => None,
            [_, "TCP4" | "TCP6", source, _, _, _] => {
                Some(source.parse().map_err(|_| CloseReason::BadRequest)?)
            }
            _ => return Err(CloseReason::BadRequest),
        };
        Ok(Some(Self { client, size_bytes: end + 2 }))
    }

    fn parse_binary(input: &[u8]) -> Result<Option<Self>, CloseReason> {
        const LOCAL: u8 = 0x20;
        const PROXIED: u8 = 0x21;
        const IPV4: u8 = 1;
        const IPV6: u8 = 2;

        let Some((&[.., command, family, high, low], rest)) = input.split_first_chunk::<16>()
        else {
            return Ok(None);
        };
        let len = usize::from(u16::from_be_bytes([high, low]));
        if !matches!(command, LOCAL | PROXIED) || len > BINARY_BODY_BYTES_MAX {
            return Err(CloseReason::BadRequest);
        }
        let Some(body) = rest.get(..len) else { return Ok(None) };
        let client = match (command, family >> 4) {
            (PROXIED, IPV4) => Some(IpAddr::from(first::<4>(body)?)),
            (PROXIED, IPV6) => Some(IpAddr::from(first::<16>(body)?)),
            _ => None,
        };
        Ok(Some(Self { client, size_bytes: 16 + len }))
    }
}

fn first<const N: usize>(bytes: &[u8]) -> Result<[u8; N], CloseReason> {
    bytes.first_chunk().copied().ok_or(CloseReason::BadRequest)
}

/// The client that `X-Forwarded-For` names. Each proxy appends the address it saw, so that is
/// the last one that is not itself `trusted`; anything before it is the client's own claim.
pub fn forwarded_for(request: &Request<'_>, trusted: impl Fn(IpAddr) -> bool) -> Option<IpAddr> {
    let lists = request.headers().filter(|(name, _)| name.eq_ignore_ascii_case("x-forwarded-for"));
    lists
        .flat_map(|(_, list)| list.split(|&byte| byte == b','))
        .rev()
        .map_while(|hop| {
            let hop = str::from_utf8(hop).ok()?.trim();
            hop.parse().or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip())).ok()
        })
        .find(|&hop| !trusted(hop))
}
