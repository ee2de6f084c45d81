use std::{
    io::{self, ErrorKind, Read, Write},
    net::SocketAddr,
};

use mio::{Interest, Registry, Token, event::Event, net::TcpStream};

/// A non-blocking socket that makes no system call whose answer it knows.
pub(super) struct Socket {
    stream: TcpStream,
    is_open: bool,
    may_read: bool,
    /// Whether the end of the stream waits behind the data, which no further event will tell.
    is_ending: bool,
}

impl Socket {
    pub fn connect(address: SocketAddr, registry: &Registry, token: Token) -> io::Result<Self> {
        let mut stream = TcpStream::connect(address)?;
        registry.register(&mut stream, token, Interest::READABLE | Interest::WRITABLE)?;
        Ok(Self { stream, is_open: false, may_read: false, is_ending: false })
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Has reads go on to the end of the stream, without waiting for an event.
    pub fn expect_end(&mut self) {
        (self.may_read, self.is_ending) = (true, true);
    }

    /// Takes note of readiness, and fails if connecting did.
    pub fn wake(&mut self, event: &Event) -> io::Result<()> {
        self.is_ending |= event.is_read_closed() || event.is_error();
        self.may_read |= event.is_readable() || self.is_ending;
        if !self.is_open {
            self.stream.take_error()?.map_or(Ok(()), Err)?;
            match self.stream.peer_addr() {
                Err(cause) if cause.kind() == ErrorKind::NotConnected => return Ok(()),
                outcome => outcome?,
            };
            self.stream.set_nodelay(true)?;
            self.is_open = true;
        }
        Ok(())
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.is_open || !self.may_read {
            return Err(ErrorKind::WouldBlock.into());
        }
        let count = self.stream.read(buffer).inspect_err(|cause| {
            self.may_read &= cause.kind() != ErrorKind::WouldBlock;
        })?;
        // With epoll and kqueue a short read has drained the socket. Windows needs to be asked.
        self.may_read = count == buffer.len() || self.is_ending || cfg!(windows);
        Ok(count)
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_open {
            return Err(ErrorKind::WouldBlock.into());
        }
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
#[path = "socket_tests.rs"]
mod tests;
