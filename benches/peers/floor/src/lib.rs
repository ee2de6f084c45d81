//! The floor's protocol: messages of a fixed size that start with an input sequence.

use std::io::{self, ErrorKind, Read, Write};

use mio::net::TcpStream;

const SEQUENCE_BYTES: usize = size_of::<u32>();

/// Message sizes, framing included. The server and the load generator must be given the same.
#[derive(clap::Args)]
pub struct Sizes {
    /// Size of an input
    #[arg(long, default_value_t = 12, value_parser = size_parser())]
    pub up_bytes: u16,
    /// Size of a snapshot
    #[arg(long, default_value_t = 200, value_parser = size_parser())]
    pub down_bytes: u16,
}

fn size_parser() -> clap::builder::RangedI64ValueParser<u16> {
    clap::value_parser!(u16).range(SEQUENCE_BYTES as i64..)
}

/// One end of a connection.
pub struct Link {
    /// The socket, for registering with a poll.
    pub stream: TcpStream,
    /// The sequence in the newest whole message received, or 0.
    pub sequence: u32,
    incoming_bytes: usize,
    /// TCP may split a message: how much of the current one has come, and how it began.
    partial_bytes: usize,
    partial_sequence: [u8; SEQUENCE_BYTES],
}

impl Link {
    /// Wraps a stream on which messages of `incoming_bytes` arrive.
    pub fn new(stream: TcpStream, incoming_bytes: u16) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        Ok(Self {
            stream,
            sequence: 0,
            incoming_bytes: incoming_bytes.into(),
            partial_bytes: 0,
            partial_sequence: [0; SEQUENCE_BYTES],
        })
    }

    /// Sends `message` in one write, stamped with `sequence`. Nothing is queued: a full socket
    /// buffer is an error.
    pub fn send(&mut self, sequence: u32, message: &mut [u8]) -> io::Result<()> {
        message[..SEQUENCE_BYTES].copy_from_slice(&sequence.to_le_bytes());
        self.stream.write_all(message)
    }

    /// Empties a readable socket and returns how many messages that completed.
    pub fn receive(&mut self, buffer: &mut [u8]) -> io::Result<u64> {
        let mut messages = 0;
        loop {
            let length = match self.stream.read(buffer) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(messages),
                result => result?,
            };
            messages += self.absorb(&buffer[..length]);
            // A short read took everything, which saves the read that would say so.
            if length < buffer.len() {
                return Ok(messages);
            }
        }
    }

    fn absorb(&mut self, mut bytes: &[u8]) -> u64 {
        let mut messages = 0;
        while !bytes.is_empty() {
            let piece;
            (piece, bytes) =
                bytes.split_at(bytes.len().min(self.incoming_bytes - self.partial_bytes));
            for (slot, byte) in self.partial_sequence.iter_mut().skip(self.partial_bytes).zip(piece)
            {
                *slot = *byte;
            }
            self.partial_bytes += piece.len();
            if self.partial_bytes == self.incoming_bytes {
                self.sequence = u32::from_le_bytes(self.partial_sequence);
                self.partial_bytes = 0;
                messages += 1;
            }
        }
        messages
    }
}
