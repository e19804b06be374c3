//! Quick fixes in the real rust-analyzer, set up as docs/ci.md says.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Debian's, which `scripts/test` installs. rustup's proxy of that name may have nothing behind it.
const SERVER: &str = "/usr/bin/rust-analyzer";
const PATIENCE: Duration = Duration::from_secs(120);

struct Editor {
    server: Child,
    messages: Receiver<Value>,
}

impl Editor {
    fn start(sandbox: &Sandbox) -> Self {
        let mut command = sandbox.program(SERVER);
        let mut server =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("run scripts/test");
        let (mut output, (sender, messages)) =
            (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).is_ok_and(|count| count > 0) {
                if let Some(length) = header
                    .strip_suffix("\r\n\r\n")
                    .and_then(|own| own.strip_prefix("Content-Length: "))
                {
                    let mut body = vec![0; length.parse().unwrap()];
                    if output.read_exact(&mut body).is_err()
                        || sender.send(serde_json::from_slice(&body).unwrap()).is_err()
                    {
                        return;
                    }
                    header.clear();
                }
            }
        });
        Self { server, messages }
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let text = message.to_string();
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{text}", text.len())
            .unwrap();
    }

    fn wait_for(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        std::iter::repeat_with(|| self.messages.recv_timeout(PATIENCE).unwrap())
            .find(is_wanted)
            .unwrap()
    }

    /// The server turns a request down while it loads the workspace.
    fn ask(&mut self, method: &str, params: Value) -> Value {
        for _ in 0..100 {
            self.send(json!({ "id": method, "method": method, "params": params }));
            if let Some(result) = self.wait_for(|own| own["id"] == method).get("result") {
                return result.clone();
            }
            std::thread::sleep(Duration::from_millis(200));
        }
        panic!("`{method}` is always refused")
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

const LIBRARY: &str = r#"macro_rules! cl_kernel { ($($t:tt)*) => { 0 } }
pub const A: u8 = cl_kernel! { source: "kernel void a(int gain) { /* é */ gain += gian; }" };
pub const B: u8 = cl_kernel! { source: include_str!("b.cl") };
"#;
const KERNEL: &str = "kernel void b(global float *v) { *v *= 0.5; }\n";

#[test]
fn rust_analyzer_offers_the_fixes_in_a_string_and_in_a_kernel_s_file() {
    let sandbox = Sandbox::new();
    sandbox.package("edited", "", LIBRARY).write("src/b.cl", KERNEL);
    let uri = |path| {
        format!("file://{}", sandbox.path(path).display())
            .replace(' ', "%20")
            .replace('é', "%C3%A9")
    };
    let mut editor = Editor::start(&sandbox);
    let command =
        [env!("CARGO_BIN_EXE_cargo-clcheck"), "clcheck", "--workspace", "--format", "cargo-json"];
    let actions =
        json!({ "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } } });
    editor.ask(
        "initialize",
        json!({
            "rootUri": uri(""),
            "capabilities": { "textDocument": { "codeAction": actions } },
            "initializationOptions": {
                "check": { "overrideCommand": command },
                "cargo": { "sysroot": null, "buildScripts": { "enable": false } },
                "procMacro": { "enable": false },
            },
        }),
    );
    editor.send(json!({ "method": "initialized", "params": {} }));
    let files = [("src/lib.rs", LIBRARY, (1, 82), "gain"), ("src/b.cl", KERNEL, (0, 39), "0.5f")];
    for (path, text, ..) in files {
        let document =
            json!({ "uri": uri(path), "languageId": "rust", "version": 1, "text": text });
        editor.send(
            json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
        );
    }
    // The server publishes a file's diagnostics once its check has reported them.
    let mut pending = vec![json!("invalid-code"), json!("double-literal")];
    while !pending.is_empty() {
        let published = editor.wait_for(|own| own["method"] == "textDocument/publishDiagnostics");
        let diagnostics = published["params"]["diagnostics"].as_array().unwrap();
        pending.retain(|code| {
            !diagnostics.iter().any(|own| own["code"] == *code && own["severity"] == 4)
        });
    }
    for (path, _, (line, character), new) in files {
        let at = |character: usize| json!({ "line": line, "character": character });
        let range = json!({ "start": at(character), "end": at(character + if new == "gain" { 4 } else { 3 }) });
        let context = json!({ "diagnostics": [], "only": ["quickfix"] });
        let offered = editor.ask(
            "textDocument/codeAction",
            json!({ "textDocument": { "uri": uri(path) }, "range": range, "context": context }),
        );
        let is_ours = |action: &&Value| action["title"].as_str().unwrap().starts_with("write");
        let ours =
            offered.as_array().unwrap().iter().find(is_ours).unwrap_or_else(|| panic!("{offered}"));
        assert_eq!(ours["edit"]["changes"][uri(path)], json!([{ "range": range, "newText": new }]));
    }
}
