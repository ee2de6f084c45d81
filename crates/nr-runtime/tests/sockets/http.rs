use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use nr_runtime::{CloseReason, Config, Response, Runtime};

use crate::harness::*;

#[test]
fn the_hook_answers_and_the_connection_closes() {
    let server = Server::start();
    let head = "HTTP/1.1 200 OK\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: 13\r\n\
                X-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n";
    let get = server.exchange("GET /page?a=1 HTTP/1.1\r\nHost: x\r\n\r\n");
    assert_eq!(get, format!("{head}GET /page a=1"));
    assert_eq!(server.exchange("HEAD /page?ab HTTP/1.1\r\n\r\n"), head);
    assert!(server.exchange("GET http://x/page HTTP/1.1\r\n\r\n").ends_with("GET /page "));
}

#[test]
fn a_body_larger_than_the_socket_arrives_whole() {
    let server = Server::start();
    let response = server.exchange("GET /large HTTP/1.1\r\n\r\n");
    assert!(response.split_once("\r\n\r\n").unwrap().1.as_bytes() == LARGE_BODY);
}

#[test]
fn bad_and_oversized_requests_get_a_4xx() {
    let server = Server::start();
    for (request, status) in [
        ("\0\x01\x02".to_owned(), 400),
        ("GET / HTTP/9.9\r\n\r\n".to_owned(), 400),
        ("GET ../secret HTTP/1.1\r\n\r\n".to_owned(), 400),
        ("GET / HTTP/1.1\r\nno colon\r\n\r\n".to_owned(), 400),
        (format!("GET / HTTP/1.1\r\n{}\r\n", "A: b\r\n".repeat(200)), 431),
        (format!("GET /{} HTTP/1.1\r\n\r\n", "a".repeat(200_000)), 431),
    ] {
        assert_status(&server.exchange(request), status);
    }
    assert_eq!(server.counts().closes(CloseReason::BadRequest), 6);
}

#[test]
fn a_stalled_request_times_out() {
    let server = Server::with(|config| config.timeouts.handshake = Duration::from_millis(1));
    // The timeout may fire before the first byte is read, and then there is nobody to answer.
    wait_until(|| server.exchange("GET / HTTP/1.1\r\n").starts_with("HTTP/1.1 408 "));
    assert!(server.counts().closes(CloseReason::HandshakeTimeout) > 0);
}

#[test]
fn an_http_only_port_opens_no_sessions() {
    let config = Config::new(([127, 0, 0, 1], 0).into());
    let respond = |request: &nr_runtime::Request<'_>| {
        Response::text(404, request.path().to_owned()).with_header("Note", "a\r\nForged: b")
    };
    let runtime = Runtime::serve_http(config, respond).unwrap();
    let exchange = |request: &[u8]| {
        let mut stream = TcpStream::connect(runtime.local_addr()).unwrap();
        stream.write_all(request).unwrap();
        text_until_end(&mut stream)
    };
    assert_status(&exchange(&opening(b"hello")), 400);
    let response = exchange(b"GET /ws HTTP/1.1\r\n\r\n");
    assert_status(&response, 404);
    assert!(response.contains("\r\nNote: a  Forged: b\r\n"), "{response}");
}
