//! However TCP splits the stream, a link counts whole messages only.

use std::io::{self, Write};
use std::net::{TcpListener, TcpStream};

use peer_floor::Link;

#[test]
fn a_sequence_counts_once_the_last_byte_of_its_message_has_come() -> io::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let mut sender = TcpStream::connect(listener.local_addr()?)?;
    // The stream stays blocking, so each read waits for its byte.
    let mut link = Link::new(mio::net::TcpStream::from_std(listener.accept()?.0), 6)?;

    let mut seen = Vec::new();
    for byte in [1, 2, 0, 0, 9, 9, 3, 4, 0, 0, 9, 9] {
        sender.write_all(&[byte])?;
        seen.push((link.receive(&mut [0; 16])?, link.sequence));
    }

    let expected = [&[(0, 0); 5][..], &[(1, 0x201)], &[(0, 0x201); 5], &[(1, 0x403)]].concat();
    assert_eq!(seen, expected);
    Ok(())
}
