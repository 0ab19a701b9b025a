//! Headless Chromium, driven through its DevTools protocol on a pipe, so that clicks and keys are real ones.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Value,
    /// The addresses that the page has asked for.
    pub requests: Vec<String>,
    _profile: tempfile::TempDir,
}

impl Browser {
    /// A browser that has loaded a file, if there is one to be had.
    pub fn open(page: &Path) -> Option<Self> {
        let (name, profile) = (
            crate::program(&["chromium", "chromium-browser", "google-chrome"])?,
            tempfile::tempdir().unwrap(),
        );
        // The protocol runs on descriptors 3 and 4, and root cannot have a sandbox.
        let script = r#"[ "$(id -u)" = 0 ] && set -- "$@" --no-sandbox; exec "$@" 3<&0 4>&1 >/dev/null 2>&1"#;
        let flags = "--headless --remote-debugging-pipe --window-size=1200,900 --disable-gpu --disable-quic \
                     --no-first-run --disable-background-networking --disable-component-update --disable-sync";
        let mut command = Command::new("sh");
        command.args(["-c", script, "sh", name]).args(flags.split(' '));
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser =
            Self { process, answers, session: Value::Null, requests: Vec::new(), _profile: profile };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        browser.session = browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}))
            ["sessionId"]
            .take();
        for domain in ["Page", "Runtime", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        while browser.ask("location.protocol + document.readyState") != "file:complete" {}
        Some(browser)
    }

    /// Fails on any error or dialog in the page.
    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut message = json!({"id": 1, "method": method, "params": params});
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        write!(self.process.stdin.as_mut().unwrap(), "{message}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            let mut answer: Value =
                serde_json::from_slice(bytes.strip_suffix(&[0]).expect("it has quit")).unwrap();
            match answer["method"].as_str() {
                None => return answer["result"].take(),
                Some("Network.requestWillBeSent") => {
                    self.requests.push(answer["params"]["request"]["url"].to_string())
                }
                Some("Runtime.exceptionThrown" | "Page.javascriptDialogOpening") => panic!("{answer}"),
                Some(_) => {}
            }
        }
    }

    /// The value of an expression, once the page has drawn what was due.
    pub fn ask(&mut self, expression: &str) -> Value {
        let expression = format!("new Promise(requestAnimationFrame).then(() => {expression})");
        let params = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer["exceptionDetails"].is_null(), "{answer}");
        answer["result"]["value"].take()
    }

    pub fn text(&mut self, selector: &str) -> String {
        self.ask(&format!("document.querySelector('{selector}').innerText")).as_str().unwrap().to_owned()
    }

    pub fn mouse(&mut self, kind: &str, [x, y]: [f64; 2], wheel: i32) {
        let button = if wheel == 0 { "left" } else { "none" };
        let event = json!({"type": kind, "x": x, "y": y, "button": button, "clickCount": 1, "deltaX": 0, "deltaY": wheel});
        self.call("Input.dispatchMouseEvent", event);
    }

    pub fn drag(&mut self, from: [f64; 2], to: [f64; 2]) {
        [("mousePressed", from), ("mouseMoved", to), ("mouseReleased", to)]
            .into_iter()
            .for_each(|(kind, at)| self.mouse(kind, at, 0));
    }

    pub fn press(&mut self, key: &str) {
        let text = if key.len() == 1 { key } else { "" };
        self.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": key, "text": text}));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It quits when its pipe closes, which waiting does first.
        _ = self.process.wait();
    }
}
