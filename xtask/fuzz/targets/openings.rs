//! What comes before a session: a head is taken only when all of it has arrived.
#![no_main]

use nr_runtime::{Request, proxy};

libfuzzer_sys::fuzz_target!(|rest: &[u8]| {
    for start in [&b""[..], b"PROXY TCP4 ", b"\r\n\r\n\0\r\nQUIT\n"] {
        let input = [start, rest].concat();
        if let Ok(Some(header)) = proxy::Header::parse(&input) {
            assert_eq!(proxy::Header::parse(&input[..header.size_bytes]), Ok(Some(header)));
            assert_eq!(proxy::Header::parse(&input[..header.size_bytes - 1]), Ok(None));
        }
    }
    for start in ["", "GET / HTTP/1.1\r\nHost: ", "GET / HTTP/1.1\r\nX-Forwarded-For: "] {
        let input = [start.as_bytes(), rest].concat();
        if let Ok(Some((request, size_bytes))) = Request::parse(&input) {
            assert!(request.path().starts_with('/'));
            assert!(matches!(Request::parse(&input[..size_bytes - 1]), Ok(None)));
            assert!(!request.host_is_literal() || request.header("host").is_some());
            let client = proxy::forwarded_for(&request, |hop| hop.is_loopback());
            assert!(client.is_none_or(|client| !client.is_loopback()));
        }
    }
});
