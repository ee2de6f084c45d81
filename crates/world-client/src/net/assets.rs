use std::{
    io::{self, ErrorKind, Read, Write},
    net::{SocketAddr, TcpStream},
    time::Duration,
};

use super::Endpoint;

const TIMEOUT: Duration = Duration::from_secs(10);
const RESPONSE_BYTES_MAX: u64 = 256 << 20;

/// Gets the asset with this hash from the host, and waits for it. The caller checks the hash, which
/// also catches a body that was cut short.
pub(super) fn fetch(endpoint: &Endpoint, address: SocketAddr, hash: &str) -> io::Result<Vec<u8>> {
    if !hash.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(io::Error::other("its hash is not hexadecimal"));
    }
    let socket = TcpStream::connect_timeout(&address, TIMEOUT)?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(TIMEOUT))?;
    socket.set_write_timeout(Some(TIMEOUT))?;
    let mut stream = endpoint.secure(socket)?;
    let Endpoint { prefix, authority, .. } = endpoint;
    // Version 1.0 keeps a proxy from sending the body in chunks.
    let request = format!("GET {prefix}/assets/{hash} HTTP/1.0\r\nHost: {authority}\r\n\r\n");
    stream.write_all(request.as_bytes())?;

    let mut bytes = Vec::new();
    match stream.take(RESPONSE_BYTES_MAX).read_to_end(&mut bytes) {
        Err(cause) if cause.kind() != ErrorKind::UnexpectedEof => return Err(cause),
        _ => {}
    }
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut response = httparse::Response::new(&mut headers);
    match (response.parse(&bytes).map_err(io::Error::other)?, response.code) {
        (httparse::Status::Complete(head), Some(200)) => Ok(bytes.split_off(head)),
        (httparse::Status::Complete(_), Some(code)) => {
            Err(io::Error::other(format!("the host answered with status {code}")))
        }
        _ => Err(ErrorKind::UnexpectedEof.into()),
    }
}
