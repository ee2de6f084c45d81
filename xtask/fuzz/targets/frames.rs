//! Native and WebSocket framing: limits hold, and host and client cut a stream alike.
#![no_main]

use nr_runtime::{framing, websocket};

const MAX_BYTES: usize = 200;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    native(input);
    websocket(input);
});

fn native(mut input: &[u8]) {
    while let Ok(Some((payload, size_bytes))) = framing::decode(input, MAX_BYTES) {
        let rest = &input[size_bytes..];
        assert_eq!(world_protocol::split_frame(&mut input, MAX_BYTES).unwrap(), Some(payload));
        assert_eq!(input, rest);
    }
    assert!(!matches!(world_protocol::split_frame(&mut input, MAX_BYTES), Ok(Some(_))));
}

fn websocket(mut input: &[u8]) {
    let mut codec = websocket::Codec::new(MAX_BYTES);
    let (mut scratch, mut answers) = (Vec::new(), Vec::new());
    while let Ok(Some(frame)) = codec.decode(input, &mut scratch, &mut answers) {
        assert!(frame.message.is_none_or(|message| message.len() <= MAX_BYTES));
        assert!(answers.len() < frame.size_bytes, "an answer is shorter than its question");
        answers.clear();
        input = &input[frame.size_bytes..];
    }
}
