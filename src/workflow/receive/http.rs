//! Just enough of an HTTP server to be sent a problem. It listens on loopback only, and accepts
//! requests from a browser's extension but not from a web page.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use crate::diagnostic::{Error, Result, cause};
use crate::text::quote;
use crate::units::{MIB, Size};

/// The extension sends to all of these. The editor plug-in cph listens on the last one, and should
/// get the problem too, so that port is taken only if no other is free.
const PORTS: [u16; 7] = [10043, 10045, 10042, 6174, 4244, 1327, 27121];
const MAX_BODY_BYTES: u64 = 16 * MIB;
const MAX_HEAD_BYTES: usize = 16 * 1024;
/// A request must arrive whole within this time.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
/// Each socket has several threads, so that a connection that says nothing holds up no other.
const THREADS_PER_SOCKET: usize = 4;

/// Why a request is not accepted.
#[derive(Clone)]
pub struct HttpRejection {
    /// The status to answer with, such as `403 Forbidden`.
    pub status: &'static str,
    /// The reason, for the user.
    pub reason: String,
}

impl HttpRejection {
    pub fn bad_request(reason: impl Into<String>) -> Self {
        Self { status: "400 Bad Request", reason: reason.into() }
    }

    fn forbidden(reason: String) -> Self {
        Self { status: "403 Forbidden", reason }
    }
}

/// The body of a request, or why the request is not accepted.
pub type HttpBody = Result<Vec<u8>, HttpRejection>;

/// A request that has been read, and waits for its answer.
pub struct HttpRequest {
    stream: TcpStream,
    pub body: HttpBody,
}

impl HttpRequest {
    /// Sends `status` with an empty body, and closes the connection.
    pub fn answer(mut self, status: &str) {
        let _ = write!(self.stream, "HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
    }
}

/// A server that is listening, on threads of its own.
pub struct HttpServer {
    pub port: u16,
    /// The requests, as they come.
    pub requests: Receiver<HttpRequest>,
}

/// Listens on `port`, or else on the first free one of the extension's ports.
pub fn listen(port: Option<u16>) -> Result<HttpServer> {
    start(port).map_err(|error| {
        let which = match port {
            Some(port) => format!("port {port}"),
            None => "any of the extension's ports".to_owned(),
        };
        Error::input(format!("cannot listen on {which}: {}", cause(&error)))
            .help("give another with `--port`, and add it in the extension's options")
    })
}

fn start(port: Option<u16>) -> io::Result<HttpServer> {
    let ipv4 = bind_ipv4(port)?;
    let port = ipv4.local_addr()?.port();
    let mut listeners = vec![ipv4];
    // `localhost` may mean either address, but not every machine has IPv6.
    if let Ok(ipv6) = TcpListener::bind((Ipv6Addr::LOCALHOST, port)) {
        listeners.push(ipv6);
    }

    let (sender, requests) = sync_channel(0);
    for listener in listeners {
        for _ in 0..THREADS_PER_SOCKET {
            let listener = listener.try_clone()?;
            let sender = sender.clone();
            std::thread::Builder::new().spawn(move || forward_requests(&listener, &sender))?;
        }
    }
    Ok(HttpServer { port, requests })
}

fn bind_ipv4(port: Option<u16>) -> io::Result<TcpListener> {
    if let Some(port) = port {
        return TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    }
    for port in PORTS {
        if let Ok(listener) = TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
            return Ok(listener);
        }
    }
    Err(io::ErrorKind::AddrInUse.into())
}

/// Reads one request from each connection and passes it to `sender`, until nobody receives them.
fn forward_requests(listener: &TcpListener, sender: &SyncSender<HttpRequest>) {
    for mut stream in listener.incoming().flatten() {
        // A browser opens connections that it never uses.
        let Ok(body) = read_request(&mut stream) else { continue };
        if sender.send(HttpRequest { stream, body }).is_err() {
            return;
        }
    }
}

/// An I/O error means that the connection ended or was too slow, and so gets no answer.
fn read_request(stream: &mut TcpStream) -> io::Result<HttpBody> {
    let deadline = Instant::now() + REQUEST_TIMEOUT;
    let mut bytes = Vec::new();
    let body_range = loop {
        read_more(stream, deadline, &mut bytes)?;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut head = httparse::Request::new(&mut headers);
        match head.parse(&bytes) {
            Ok(httparse::Status::Complete(start)) => match check_head(&head) {
                Ok(length) => break start..start + length,
                Err(rejection) => return Ok(Err(rejection)),
            },
            Ok(httparse::Status::Partial) if bytes.len() <= MAX_HEAD_BYTES => {}
            _ => return Ok(Err(HttpRejection::bad_request("it is not HTTP"))),
        }
    };
    while bytes.len() < body_range.end {
        read_more(stream, deadline, &mut bytes)?;
    }
    Ok(Ok(bytes[body_range].to_vec()))
}

/// Appends at least one byte from `stream` to `bytes`.
fn read_more(stream: &mut TcpStream, deadline: Instant, bytes: &mut Vec<u8>) -> io::Result<()> {
    let mut chunk = [0; 16 * 1024];
    stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
    let length = stream.read(&mut chunk)?;
    if length == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    bytes.extend_from_slice(&chunk[..length]);
    Ok(())
}

/// Checks that a request is one that the extension would send, and returns the length of its body.
fn check_head(head: &httparse::Request<'_, '_>) -> Result<usize, HttpRejection> {
    if let Some(origin) = header(head, "origin")
        && !is_extension(&origin)
    {
        return Err(HttpRejection::forbidden(format!("it comes from the web page {}", quote(origin))));
    }
    // A page can have its own name resolve to this machine.
    if let Some(host) = header(head, "host")
        && !is_loopback(&host)
    {
        return Err(HttpRejection::forbidden(format!("it was meant for {}", quote(host))));
    }
    // A page cannot send this type without asking first, and is never told that it may.
    let is_json = header(head, "content-type").is_some_and(|kind| kind.starts_with("application/json"));
    if head.method != Some("POST") || !is_json {
        return Err(HttpRejection::bad_request("it is not a POST of application/json"));
    }
    let Some(length) = header(head, "content-length").and_then(|length| length.trim().parse::<u64>().ok()) else {
        return Err(HttpRejection { status: "411 Length Required", reason: "it does not say its length".into() });
    };
    if length > MAX_BODY_BYTES {
        let reason = format!("it is over the limit of {}", Size(MAX_BODY_BYTES));
        return Err(HttpRejection { status: "413 Content Too Large", reason });
    }
    Ok(length as usize)
}

/// The value of the first header called `name`, in lower case.
fn header(head: &httparse::Request<'_, '_>, name: &str) -> Option<String> {
    let found = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
    Some(String::from_utf8_lossy(found.value).to_lowercase())
}

/// Whether `origin` has a scheme like `chrome-extension` or `moz-extension`.
fn is_extension(origin: &str) -> bool {
    origin.split_once("://").is_some_and(|(scheme, _)| scheme.ends_with("-extension"))
}

/// Whether `host` names this machine, with or without a port.
fn is_loopback(host: &str) -> bool {
    let mut after_name = ["localhost", "127.0.0.1", "[::1]"].into_iter().filter_map(|name| host.strip_prefix(name));
    after_name.any(|rest| rest.is_empty() || rest.starts_with(':'))
}
