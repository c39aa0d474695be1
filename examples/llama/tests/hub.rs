//! Downloading a model by name, from a server that stands in for Hugging Face.

use crate::support::{command, run};
use crate::tiny::Tiny;
use safetensors::Dtype;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Output;
use std::{fs, thread};

const NAME: &str = "owner/tiny";

/// Sends the first byte of a file or all of it, which are the ranges that the client asks for.
fn answer(mut client: &TcpStream, folder: &Path, has_etags: bool) {
    let lines = BufReader::new(client).lines().map(Result::unwrap);
    let request = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let path = request[0].split(' ').nth(1).unwrap();
    let name = path.strip_prefix(&format!("/{NAME}/resolve/main/")).unwrap();
    let Ok(file) = fs::read(folder.join(name)) else {
        return write!(client, "HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n").unwrap();
    };
    let whole = file.len();
    let sent = if request.iter().any(|line| line.ends_with("bytes=0-0")) { 1 } else { whole };
    let mut head = format!(
        "HTTP/1.1 206 Partial Content\r\nConnection: close\r\nContent-Length: {sent}\r\n\
         Content-Range: bytes 0-{}/{whole}\r\nX-Repo-Commit: 1\r\n",
        sent - 1
    );
    if has_etags {
        head += &format!("ETag: \"{name}\"\r\n");
    }
    client.write_all(&[head.as_bytes(), b"\r\n", &file[..sent]].concat()).unwrap();
}

/// Runs the program on the model's name, with an empty cache.
fn run_from_a_server(tiny: &Tiny, has_etags: bool) -> Output {
    let (server, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), tiny.path().to_owned());
    let endpoint = format!("http://{}", server.local_addr().unwrap());
    thread::spawn(move || {
        server.incoming().for_each(|client| answer(&client.unwrap(), &folder, has_etags));
    });
    let (mut llama, cache) = (command(Path::new(NAME), "the", "--tokens 4"), tempfile::tempdir());
    llama.env("HF_ENDPOINT", endpoint).env("HF_HOME", cache.as_ref().unwrap().path());
    for name in ["HF_TOKEN", "ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY"] {
        llama.env_remove(name).env_remove(name.to_lowercase());
    }
    llama.output().unwrap()
}

#[test]
fn a_downloaded_model_gives_its_folders_text() {
    let tiny = Tiny::new("llama", 32, Dtype::F32, 2);
    let downloaded = run_from_a_server(&tiny, true);
    assert!(downloaded.status.success(), "{}", String::from_utf8_lossy(&downloaded.stderr));
    assert_eq!(downloaded.stdout, run(tiny.path(), "the", "--tokens 4").stdout);
}

#[test]
fn a_mirror_that_sends_no_etag_has_its_remedy() {
    let refused = run_from_a_server(&Tiny::new("llama", 32, Dtype::F32, 1), false);
    let message = String::from_utf8_lossy(&refused.stderr);
    assert!(refused.status.code() == Some(1) && message.contains("`hf download`"), "{message}");
}
