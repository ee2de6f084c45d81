//! One port, with a certificate, for the page and both kinds of client.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    sync::Arc,
    time::Duration,
};

use rustls::{
    ClientConfig, ClientConnection, RootCertStore, StreamOwned,
    pki_types::{CertificateDer, pem::PemObject},
};
use world_host::{
    Host,
    client::{Connection, Endpoint, Options},
};

use crate::support::{self, wait_until, write_certificate};

#[test]
fn the_page_websockets_and_native_clients_share_a_tls_port() {
    let folder = tempfile::tempdir().unwrap();
    write_certificate(folder.path());
    let certificate = fs::read(folder.path().join("cert.pem")).unwrap();
    let path = folder.path().display();
    let settings = format!("tls.certificate = '{path}/cert.pem'\ntls.key = '{path}/key.pem'");
    let game = Host::new(world_phases::walk()).page(&[("index.html", b"<p>private")]);
    let host = support::start(game, &settings);

    for scheme in ["tls", "wss"] {
        let address = format!("{scheme}://localhost:{}", host.game_addr().port());
        let endpoint = address.parse::<Endpoint>().unwrap().trusting(&certificate).unwrap();
        let inputs = host.monitor().status().engine.inputs;
        let mut player = Connection::open(endpoint, Options::player("Ada")).unwrap();
        wait_until("state comes down and input goes up", || {
            player.update(Duration::from_millis(10)).unwrap();
            assert!(player.client().ending().is_none(), "{scheme}: {:?}", player.client().ending());
            let stats = player.client().stats();
            stats.snapshots > 3 && host.monitor().status().engine.inputs > inputs + 3
        });
        player.leave();
    }

    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_slice(&certificate).unwrap()).unwrap();
    #[allow(deprecated, reason = "the provider that the host uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = config.unwrap().with_root_certificates(roots).with_no_client_auth();
    let tls = ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap()).unwrap();
    let mut browser = StreamOwned::new(tls, TcpStream::connect(host.game_addr()).unwrap());
    browser.write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    let mut response = String::new();
    browser.read_to_string(&mut response).unwrap();
    assert!(response.starts_with("HTTP/1.1 200") && response.ends_with("<p>private"), "{response}");
}
