//! A stand-in for the Agones sidecar, after its documented REST API.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex, MutexGuard, Weak},
    thread,
};

use serde_json::{Value, json};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Mood {
    #[default]
    Answering,
    /// Hangs up without a word, as one that is not up yet.
    Absent,
    /// Takes requests and never answers.
    Hanging,
}

/// The GameServer as the sidecar knows it.
#[derive(Default)]
pub struct Server {
    pub mood: Mood,
    pub state: &'static str,
    /// The counter `players`, as count and capacity.
    pub players: Option<(u64, u64)>,
    /// The path of every request, answered or not.
    paths: Vec<String>,
    unanswered: Vec<TcpStream>,
}

pub struct Sidecar {
    pub port: u16,
    server: Arc<Mutex<Server>>,
}

impl Sidecar {
    pub fn start(mood: Mood, state: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let server = Arc::new(Mutex::new(Server { mood, state, ..Server::default() }));
        let shared = Arc::downgrade(&server);
        thread::spawn(move || serve(&listener, &shared));
        Self { port, server }
    }

    pub fn server(&self) -> MutexGuard<'_, Server> {
        self.server.lock().unwrap()
    }

    pub fn calls(&self, path: &str) -> usize {
        self.server().paths.iter().filter(|called| *called == path).count()
    }
}

fn serve(listener: &TcpListener, server: &Weak<Mutex<Server>>) {
    for mut stream in listener.incoming().flatten() {
        let Some((method, path, body)) = read_request(&stream) else { continue };
        let Some(server) = server.upgrade() else { return };
        let mut server = server.lock().unwrap();
        match server.mood {
            Mood::Absent => {}
            Mood::Hanging => server.unanswered.push(stream),
            Mood::Answering => {
                let (status, answer) = match server.answer(&method, &path, &body) {
                    Some(answer) => ("200 OK", answer.to_string()),
                    None => ("400 Bad Request", "{}".into()),
                };
                let chunks = format!("{:x}\r\n{answer}\r\n0\r\n\r\n", answer.len());
                let headers = "Connection: close\r\nTransfer-Encoding: chunked";
                _ = write!(stream, "HTTP/1.1 {status}\r\n{headers}\r\n\r\n{chunks}");
            }
        }
        server.paths.push(path);
    }
}

fn read_request(stream: &TcpStream) -> Option<(String, String, Vec<u8>)> {
    let mut reader = BufReader::new(stream);
    let lines = (&mut reader).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let length = |line: &String| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok();
    let mut body = vec![0; head.iter().find_map(length).unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    let mut words = head.first()?.split(' ');
    Some((words.next()?.into(), words.next()?.into(), body))
}

impl Server {
    /// Changes need a JSON body, in which 64-bit numbers are strings.
    fn answer(&mut self, method: &str, path: &str, body: &[u8]) -> Option<Value> {
        if (method, path) == ("GET", "/gameserver") {
            return Some(json!({ "object_meta": {}, "status": { "state": self.state } }));
        }
        let body: Value = serde_json::from_slice(body).ok()?;
        let number = |field: &str| body[field].as_str()?.parse().ok();
        match (method, path) {
            ("POST", "/health") => {}
            ("POST", "/ready") => self.state = "Ready",
            ("POST", "/shutdown") => self.state = "Shutdown",
            ("PATCH", "/v1beta1/counters/players") => {
                self.players = Some((number("count")?, number("capacity")?));
            }
            _ => return None,
        }
        Some(json!({}))
    }
}
