//! WebSocket messages (RFC 6455) from the server's side, without a socket.
//!
//! Tungstenite does the protocol. It is shown only whole frames, because it would reserve the
//! length that a header claims, and outgoing payloads get its header without becoming its
//! messages, which would cost an allocation each.

use std::io::{self, Cursor, Read, Write};

use bytes::Bytes;
use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{CloseCode, Control, Data, OpCode};
use tungstenite::protocol::{Role, WebSocketConfig, WebSocketContext};
use tungstenite::{Error, Message};

use crate::CloseReason;

const READ_BUFFER_BYTES: usize = 256;
const CONTROL_BYTES_MAX: usize = 125;

/// The state of one WebSocket after its upgrade.
#[derive(Debug)]
pub struct Codec {
    context: WebSocketContext,
    max_bytes: usize,
    /// A more exact close code than the reason gives.
    fault: Option<CloseCode>,
    close_sent: bool,
}

/// One frame from a client.
#[derive(Debug, PartialEq, Eq)]
pub struct Frame {
    /// The binary message it completed; none for a control frame or an earlier fragment.
    pub message: Option<Bytes>,
    /// Its size on the wire.
    pub size_bytes: usize,
}

impl Codec {
    /// A codec for messages of up to `max_bytes`.
    pub fn new(max_bytes: usize) -> Self {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .write_buffer_size(0)
            .max_message_size(Some(max_bytes))
            .max_frame_size(None);
        let context = WebSocketContext::new(Role::Server, Some(config));
        Self { context, max_bytes, fault: None, close_sent: false }
    }

    /// Takes the frame that starts `input`, or gives `None` if more must arrive first. Answers to
    /// pings and closes are appended to `out`.
    pub fn decode(
        &mut self,
        input: &[u8],
        out: &mut Vec<u8>,
    ) -> Result<Option<Frame>, CloseReason> {
        let Some(frame) = self.whole_frame(input)? else { return Ok(None) };
        let mut pipe = Pipe { input: frame, out };
        let message = match self.context.read(&mut pipe) {
            Ok(Message::Binary(payload)) => Some(payload),
            Ok(Message::Ping(_)) => {
                self.context.flush(&mut pipe).map_err(|_| CloseReason::MalformedFrame)?;
                None
            }
            Ok(Message::Pong(_) | Message::Frame(_)) | Err(Error::Io(_)) => None,
            Ok(Message::Close(_)) => {
                // This writes the echo, and reports the finished close as an error.
                _ = self.context.flush(&mut pipe);
                self.close_sent = true;
                return Err(CloseReason::PeerClosed);
            }
            Ok(Message::Text(_)) => return Err(self.fail(CloseCode::Unsupported)),
            Err(Error::Utf8(_)) => return Err(self.fail(CloseCode::Invalid)),
            Err(Error::Capacity(_)) => return Err(CloseReason::FrameTooLarge),
            Err(_) => return Err(CloseReason::MalformedFrame),
        };
        Ok(Some(Frame { message, size_bytes: frame.len() }))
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

    fn whole_frame<'a>(&self, input: &'a [u8]) -> Result<Option<&'a [u8]>, CloseReason> {
        let mut cursor = Cursor::new(input);
        let header = FrameHeader::parse(&mut cursor).map_err(|_| CloseReason::MalformedFrame)?;
        let Some((header, len)) = header else { return Ok(None) };
        match header.opcode {
            OpCode::Control(_) if len > CONTROL_BYTES_MAX as u64 => {
                Err(CloseReason::MalformedFrame)
            }
            OpCode::Data(_) if len > self.max_bytes as u64 => Err(CloseReason::FrameTooLarge),
            _ => Ok(input.get(..cursor.position().saturating_add(len) as usize)),
        }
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
