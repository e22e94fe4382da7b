//! Headless Chromium, driven by its DevTools protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

/// Chromium takes commands on descriptor 3, and answers on 4.
const WITH_PIPES: &str = r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
const FLAGS: [&str; 9] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    // A request is still seen, but none can leave the machine.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Value,
    calls: u64,
    events: Vec<Value>,
    home: tempfile::TempDir,
}

/// What a page did while it loaded.
#[derive(Debug, Default, PartialEq)]
pub struct Visit {
    /// Exceptions, and all else on the console, such as what the page's policy refused.
    pub errors: Vec<String>,
    /// For anything but the page itself.
    pub requests: Vec<String>,
}

impl Browser {
    /// Starting it takes seconds, so the tests take turns with one. It ends when they do, as its pipe then closes.
    pub fn shared() -> MutexGuard<'static, Self> {
        static BROWSER: LazyLock<Mutex<Browser>> = LazyLock::new(|| Mutex::new(Browser::start()));
        BROWSER.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start() -> Self {
        let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let mut command = Command::new("sh");
        command
            .args(["-c", WITH_PIPES, "chromium"])
            .args(FLAGS)
            .arg(format!("--user-data-dir={}", home.path().display()));
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        command.env("XDG_CONFIG_HOME", home.path());
        let log = std::fs::File::create(home.path().join("log")).unwrap();
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, answers, session: Value::Null, calls: 0, events: Vec::new(), home };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        browser.session =
            browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}))["sessionId"].take();
        for domain in ["Page", "Network", "Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.answers.read_until(0, &mut message).unwrap();
        let log = || std::fs::read_to_string(self.home.path().join("log")).unwrap();
        assert_eq!(message.pop(), Some(0), "Chromium has ended, or is not there; run scripts/test\n{}", log());
        serde_json::from_slice(&message).unwrap()
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": parameters});
        if !self.session.is_null() {
            call["sessionId"] = self.session.clone();
        }
        // If Chromium is gone, `receive` says why.
        let _ = self.process.stdin.as_mut().unwrap().write_all(format!("{call}\0").as_bytes());
        loop {
            let mut message = self.receive();
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    pub fn open(&mut self, file: &Path) -> Visit {
        self.events.clear();
        let opened = self.call("Page.navigate", json!({"url": format!("file://{}", file.display())}));
        assert!(opened["errorText"].is_null(), "{opened}");
        self.value(
            "new Promise(done => document.readyState == 'complete' ? done() : addEventListener('load', () => done()))",
        );
        let mut visit = Visit::default();
        for event in &self.events {
            let details = &event["params"];
            match event["method"].as_str().unwrap() {
                "Runtime.exceptionThrown" | "Runtime.consoleAPICalled" | "Log.entryAdded" => {
                    visit.errors.push(details.to_string())
                }
                "Network.requestWillBeSent" if details["requestId"] != opened["loaderId"] => {
                    visit.requests.push(details["request"]["url"].as_str().unwrap().to_string());
                }
                _ => {}
            }
        }
        visit
    }

    pub fn show_as(&mut self, width: u32, scheme: &str) {
        let screen = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.call(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
    }

    /// Of a JavaScript expression in the open page.
    pub fn value(&mut self, expression: &str) -> Value {
        let parameters = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut outcome = self.call("Runtime.evaluate", parameters);
        assert!(outcome["exceptionDetails"].is_null(), "{outcome}");
        outcome["result"]["value"].take()
    }

    /// Of each element that the selector finds.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let found =
            self.value(&format!("[...document.querySelectorAll({})].map(found => found.textContent)", json!(selector)));
        serde_json::from_value(found).unwrap()
    }
}
