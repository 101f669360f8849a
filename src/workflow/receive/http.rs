//! As much of HTTP as it takes to be sent a problem, on loopback, by a browser's extension and no web page.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use crate::diagnostic::{Error, Result, cause};
use crate::text::quote;
use crate::units::{MIB, Size};

/// The extension sends to all of these. The last is cph's, which should get it too.
const PORTS: [u16; 7] = [10043, 10045, 10042, 6174, 4244, 1327, 27121];
const MOST_BODY: usize = 16 * MIB as usize;
const MOST_HEAD: usize = 16 * 1024;
const PATIENCE: Duration = Duration::from_secs(5);
/// So that a connection that says nothing holds up no other.
const READERS: usize = 4;

/// A status line, and why.
pub type Refusal = (&'static str, String);

pub struct Request {
    stream: TcpStream,
    pub body: Result<Vec<u8>, Refusal>,
}

impl Request {
    pub fn answer(mut self, status: &str) {
        let _ = write!(self.stream, "HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
    }
}

/// Returns the port, and the requests as they come.
pub fn listen(port: Option<u16>) -> Result<(u16, Receiver<Request>)> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let start = || -> io::Result<_> {
        let listener = port.map_or_else(
            || PORTS.into_iter().find_map(|port| bind(port).ok()).ok_or(io::ErrorKind::AddrInUse.into()),
            bind,
        )?;
        let (port, (sender, receiver)) = (listener.local_addr()?.port(), sync_channel(0));
        // `localhost` may mean either.
        for listener in [listener].into_iter().chain(TcpListener::bind((Ipv6Addr::LOCALHOST, port))) {
            for _ in 0..READERS {
                let (listener, sender) = (listener.try_clone()?, sender.clone());
                std::thread::Builder::new().spawn(move || accept(&listener, &sender))?;
            }
        }
        Ok((port, receiver))
    };
    start().map_err(|error| {
        let which = port.map_or("any of the extension's ports".into(), |port| format!("port {port}"));
        Error::input(format!("cannot listen on {which}: {}", cause(&error)))
            .help("give another with `--port`, and add it in the extension's options")
    })
}

fn accept(listener: &TcpListener, sender: &SyncSender<Request>) {
    for mut stream in listener.incoming().flatten() {
        // A browser opens connections that it never uses.
        let Ok(body) = read(&mut stream) else { continue };
        if sender.send(Request { stream, body }).is_err() {
            return;
        }
    }
}

fn read(stream: &mut TcpStream) -> io::Result<Result<Vec<u8>, Refusal>> {
    let (deadline, mut bytes, mut wanted) = (Instant::now() + PATIENCE, Vec::new(), None);
    let mut chunk = [0; 16 * 1024];
    loop {
        stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
        match stream.read(&mut chunk)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            length => bytes.extend(&chunk[..length]),
        }
        if wanted.is_none() {
            let mut headers = [httparse::EMPTY_HEADER; 64];
            let mut head = httparse::Request::new(&mut headers);
            wanted = match head.parse(&bytes) {
                Ok(httparse::Status::Complete(start)) => match admit(&head) {
                    Ok(length) => Some(start..start + length),
                    Err(refusal) => return Ok(Err(refusal)),
                },
                Ok(httparse::Status::Partial) if bytes.len() <= MOST_HEAD => None,
                _ => return Ok(Err(("400 Bad Request", "it is not HTTP".into()))),
            };
        }
        if let Some(body) = wanted.clone().and_then(|range| bytes.get(range)) {
            return Ok(Ok(body.to_vec()));
        }
    }
}

/// The length of its body.
fn admit(head: &httparse::Request<'_, '_>) -> Result<usize, Refusal> {
    let header = |name: &str| {
        head.headers
            .iter()
            .find(|it| it.name.eq_ignore_ascii_case(name))
            .map(|it| String::from_utf8_lossy(it.value).to_lowercase())
    };
    let is_extension =
        |origin: &String| origin.split_once("://").is_some_and(|(scheme, _)| scheme.ends_with("-extension"));
    if let Some(origin) = header("origin").filter(|origin| !is_extension(origin)) {
        return Err(("403 Forbidden", format!("it comes from the web page {}", quote(origin))));
    }
    // A page can have its own name resolve to this machine.
    let is_local = |host: &str| {
        ["localhost", "127.0.0.1", "[::1]"]
            .iter()
            .any(|name| host.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(':')))
    };
    if let Some(host) = header("host").filter(|host| !is_local(host)) {
        return Err(("403 Forbidden", format!("it was meant for {}", quote(host))));
    }
    // A page cannot send this type without asking first, and is never told that it may.
    if head.method != Some("POST") || !header("content-type").is_some_and(|kind| kind.starts_with("application/json")) {
        return Err(("400 Bad Request", "it is not a POST of application/json".into()));
    }
    match header("content-length").and_then(|length| length.trim().parse::<u64>().ok()) {
        Some(length) if length <= MOST_BODY as u64 => Ok(length as usize),
        Some(_) => Err(("413 Content Too Large", format!("it is over the limit of {}", Size(MOST_BODY as u64)))),
        None => Err(("411 Length Required", "it does not say its length".into())),
    }
}
