//! Native framing: [`MAGIC`] once from the client, then frames both ways. A frame is its
//! payload's length as a LEB128 number of at most ten bytes, then the payload.

use crate::CloseReason;

/// Opens a native connection. No HTTP request or TLS record starts with its first byte.
pub const MAGIC: [u8; 4] = *b"\x89WH\n";

const LENGTH_BYTES_MAX: usize = 10;

/// Appends `payload` to `out` as one frame.
pub fn encode(payload: &[u8], out: &mut Vec<u8>) {
    let mut len = payload.len();
    while len >= 0x80 {
        out.push(len as u8 | 0x80);
        len >>= 7;
    }
    out.push(len as u8);
    out.extend_from_slice(payload);
}

/// The payload of the frame that starts `input` and the frame's whole size, or `None` if more
/// must arrive first. A length above `max_bytes` is refused as soon as it shows.
pub fn decode(input: &[u8], max_bytes: usize) -> Result<Option<(&[u8], usize)>, CloseReason> {
    let mut len = 0u128;
    for (position, &byte) in input.iter().enumerate() {
        len |= u128::from(byte & 0x7f) << (7 * position);
        let (start, continues) = (position + 1, byte & 0x80 != 0);
        if len > max_bytes as u128 {
            return Err(CloseReason::FrameTooLarge);
        }
        if continues && start == LENGTH_BYTES_MAX {
            return Err(CloseReason::MalformedFrame);
        }
        if !continues {
            let payload = input[start..].get(..len as usize);
            return Ok(payload.map(|payload| (payload, start + payload.len())));
        }
    }
    Ok(None)
}
