//! The floor's load generator.

use std::net::TcpStream;

use clap::Parser;
use mio::event::Source;
use peer_contract::load::{self, Client, Failure};
use peer_contract::meter::Meter;
use peer_floor::{Link, Sizes};

/// Load for floor-server
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    load: load::Options,
    #[command(flatten)]
    sizes: Sizes,
}

fn main() -> Result<(), Failure> {
    let Options { load, sizes } = Options::parse();
    load::run(&load, || {
        let stream = TcpStream::connect(load.connect)?;
        stream.set_nonblocking(true)?;
        Ok(FloorClient {
            link: Link::new(mio::net::TcpStream::from_std(stream), sizes.down_bytes)?,
            input: vec![0; sizes.up_bytes.into()],
            snapshot_bytes: sizes.down_bytes.into(),
        })
    })
}

struct FloorClient {
    link: Link,
    input: Vec<u8>,
    snapshot_bytes: u64,
}

impl Client for FloorClient {
    fn socket(&mut self) -> &mut impl Source {
        &mut self.link.stream
    }

    fn send(&mut self, sequence: u32, _axes: [i8; 2]) -> Result<(), Failure> {
        Ok(self.link.send(sequence, &mut self.input)?)
    }

    fn receive(&mut self, meter: &mut Meter) -> Result<u32, Failure> {
        let snapshots = self.link.receive(&mut [0; 2048])?;
        meter.snapshots += snapshots;
        meter.down_bytes += snapshots * self.snapshot_bytes;
        Ok(self.link.sequence)
    }
}
