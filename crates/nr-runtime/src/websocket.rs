//! WebSocket messages (RFC 6455) from the server's side, without a socket.
//!
//! Tungstenite reads and writes every header, and handles fragments, control frames and
//! violations. It is shown only whole frames, because it would reserve the length that a header
//! claims. A binary message in one frame, which is nearly all traffic, needs none of its state
//! and goes around it, so a connection keeps no buffers and a message costs no allocation.

use std::io::{self, Cursor, Read, Write};

use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{CloseCode, Control, Data, OpCode};
use tungstenite::protocol::{Role, WebSocketConfig, WebSocketContext};
use tungstenite::{Bytes, Error, Message};

use crate::CloseReason;

const READ_BUFFER_BYTES: usize = 256;
const CONTROL_BYTES_MAX: usize = 125;

/// The state of one WebSocket after its upgrade.
#[derive(Debug)]
pub struct Codec {
    /// Kept only between the fragments of a message.
    assembling: Option<Box<WebSocketContext>>,
    max_bytes: usize,
    /// A more exact close code than the reason gives.
    fault: Option<CloseCode>,
    close_sent: bool,
}

/// One frame from a client.
#[derive(Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    /// The binary message it completed; none for a control frame or an earlier fragment.
    pub message: Option<&'a [u8]>,
    /// Its size on the wire.
    pub size_bytes: usize,
}

impl Codec {
    /// A codec for messages of up to `max_bytes`.
    pub fn new(max_bytes: usize) -> Self {
        Self { assembling: None, max_bytes, fault: None, close_sent: false }
    }

    /// Takes the frame that starts `input`, or gives `None` if more must arrive first. A message
    /// is unmasked into `scratch`. Answers to pings and closes are appended to `out`.
    pub fn decode<'a>(
        &mut self,
        input: &[u8],
        scratch: &'a mut Vec<u8>,
        out: &mut Vec<u8>,
    ) -> Result<Option<Frame<'a>>, CloseReason> {
        let mut cursor = Cursor::new(input);
        let Some((header, len)) = self.parse_header(&mut cursor)? else { return Ok(None) };
        let start = cursor.position() as usize;
        let Some(payload) = input[start..].get(..len) else { return Ok(None) };
        let size_bytes = start + len;

        scratch.clear();
        let message = match header.mask {
            Some(mask) if is_whole_binary(&header) && self.assembling.is_none() => {
                scratch.extend(payload.iter().enumerate().map(|(at, byte)| byte ^ mask[at % 4]));
                Some(&scratch[..])
            }
            _ => {
                self.delegate(&header, Pipe { input: &input[..size_bytes], out })?.map(|message| {
                    scratch.extend_from_slice(&message);
                    &scratch[..]
                })
            }
        };
        Ok(Some(Frame { message, size_bytes }))
    }

    /// Appends `payload` to `out` as one binary message.
    pub fn encode(&self, payload: &[u8], out: &mut Vec<u8>) {
        self.append(OpCode::Data(Data::Binary), payload, out);
    }

    /// Appends a ping to `out`.
    pub fn ping(&self, out: &mut Vec<u8>) {
        self.append(OpCode::Control(Control::Ping), &[], out);
    }

    /// Appends the close frame, which carries the name of `reason`. Nothing is sent after it.
    pub fn close(&mut self, reason: CloseReason, out: &mut Vec<u8>) {
        let code = self.fault.unwrap_or(match reason {
            CloseReason::PeerClosed | CloseReason::ClosedByHost => CloseCode::Normal,
            CloseReason::Shutdown => CloseCode::Away,
            CloseReason::MalformedFrame => CloseCode::Protocol,
            CloseReason::FrameTooLarge => CloseCode::Size,
            CloseReason::HookPanicked => CloseCode::Error,
            CloseReason::TooManyConnections | CloseReason::TooManyHandshakes => CloseCode::Again,
            _ => CloseCode::Policy,
        });
        let payload = [&u16::from(code).to_be_bytes(), reason.name().as_bytes()].concat();
        self.append(OpCode::Control(Control::Close), &payload, out);
        self.close_sent = true;
    }

    fn parse_header(
        &self,
        cursor: &mut Cursor<&[u8]>,
    ) -> Result<Option<(FrameHeader, usize)>, CloseReason> {
        let header = FrameHeader::parse(cursor).map_err(|_| CloseReason::MalformedFrame)?;
        let Some((header, len)) = header else { return Ok(None) };
        let len = usize::try_from(len).unwrap_or(usize::MAX);
        match header.opcode {
            OpCode::Control(_) if len > CONTROL_BYTES_MAX => Err(CloseReason::MalformedFrame),
            OpCode::Data(_) if len > self.max_bytes => Err(CloseReason::FrameTooLarge),
            _ => Ok(Some((header, len))),
        }
    }

    /// Has tungstenite take the frame in `pipe`, and returns the message that it completes.
    fn delegate(
        &mut self,
        header: &FrameHeader,
        mut pipe: Pipe<'_>,
    ) -> Result<Option<Bytes>, CloseReason> {
        let more_to_come = match header.opcode {
            OpCode::Data(_) => !header.is_final,
            OpCode::Control(_) => self.assembling.is_some(),
        };
        let mut context = self.assembling.take().unwrap_or_else(|| self.new_context());
        let message = context.read(&mut pipe);
        // This writes any pong or close echo. It reports a finished close as an error.
        _ = context.flush(&mut pipe);
        self.assembling = more_to_come.then_some(context);
        match message {
            Ok(Message::Binary(payload)) => Ok(Some(payload)),
            Ok(Message::Close(_)) => {
                self.close_sent = true;
                Err(CloseReason::PeerClosed)
            }
            Ok(Message::Text(_)) => Err(self.fail(CloseCode::Unsupported)),
            Ok(_) | Err(Error::Io(_)) => Ok(None),
            Err(Error::Utf8(_)) => Err(self.fail(CloseCode::Invalid)),
            Err(Error::Capacity(_)) => Err(CloseReason::FrameTooLarge),
            Err(_) => Err(CloseReason::MalformedFrame),
        }
    }

    fn new_context(&self) -> Box<WebSocketContext> {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .max_message_size(Some(self.max_bytes))
            .max_frame_size(None);
        Box::new(WebSocketContext::new(Role::Server, Some(config)))
    }

    fn fail(&mut self, code: CloseCode) -> CloseReason {
        self.fault = Some(code);
        CloseReason::MalformedFrame
    }

    fn append(&self, opcode: OpCode, payload: &[u8], out: &mut Vec<u8>) {
        if !self.close_sent {
            let header = FrameHeader { opcode, ..FrameHeader::default() };
            header.format(payload.len() as u64, out).expect("a vector takes any write");
            out.extend_from_slice(payload);
        }
    }
}

fn is_whole_binary(header: &FrameHeader) -> bool {
    let reserved = header.rsv1 || header.rsv2 || header.rsv3;
    header.opcode == OpCode::Data(Data::Binary) && header.is_final && !reserved
}

/// Stands in for the socket that tungstenite expects.
struct Pipe<'a> {
    input: &'a [u8],
    out: &'a mut Vec<u8>,
}

impl Read for Pipe<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.input.is_empty() {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        self.input.read(buffer)
    }
}

impl Write for Pipe<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
