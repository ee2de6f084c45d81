//! Whatever decodes, in either direction, encodes to bytes that decode to the same.
#![no_main]

use world_protocol::{ClientMessage, HostMessage};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(message) = ClientMessage::decode(input) {
        assert_eq!(ClientMessage::decode(&message.to_bytes()).unwrap(), message);
    }
    if let Ok(message) = HostMessage::decode(input) {
        assert_eq!(HostMessage::decode(&message.to_bytes()).unwrap(), message);
    }
});
