"""Drives a headless Chromium through the DevTools protocol, over pipes."""

import json
import os
import select
import subprocess

from harness import TIMEOUT

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
         "--remote-debugging-pipe"]
COMPLAINTS = ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening")


class Browser:
    def __init__(self, program, profile):
        flags = FLAGS + [f"--user-data-dir={profile}"] + (["--no-sandbox"] if os.geteuid() == 0 else [])
        # Chromium takes commands on descriptor 3 and answers on 4.
        self.process = subprocess.Popen(["sh", "-c", 'exec "$@" 3<&0 4>&1 <&- >&2', "sh", program, *flags],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.received = b""
        self.events = []
        self.calls = 0
        self.session = {}

    def __enter__(self):
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        return self

    def __exit__(self, *_):
        try:
            self.process.communicate(timeout=TIMEOUT)  # it ends when its pipe closes
        finally:
            self.process.kill()

    def receive(self):
        while b"\0" not in self.received:
            assert select.select([self.process.stdout], [], [], TIMEOUT)[0], "Chromium does not answer"
            chunk = os.read(self.process.stdout.fileno(), 1 << 20)
            assert chunk, "Chromium has ended"
            self.received += chunk
        text, _, self.received = self.received.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, *methods):
        """The events of those kinds since the page was opened."""
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, path, fragment="", width=1280):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1,
                  mobile=False)
        # A change of fragment alone would load nothing.
        for url in ("about:blank", path.as_uri() + fragment):
            self.events.clear()
            self.call("Page.navigate", url=url)
            while not self.seen("Page.loadEventFired"):
                self.receive()

    def evaluate(self, function, *arguments):
        """The value of a JavaScript function, once the page has been found free of errors."""
        reply = self.call("Runtime.evaluate", expression=f"({function})(...{json.dumps(arguments)})",
                          returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        assert self.seen(*COMPLAINTS) == []
        return reply["result"].get("value")

    def each(self, selector, expression):
        """The value of `expression` for each element `e` that the selector finds."""
        return self.evaluate(f"s => [...document.querySelectorAll(s)].map(e => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def rows(self, selector):
        return self.each(f"{selector} tbody tr", "[...e.cells].map(cell => cell.textContent)")

    def click(self, selector):
        self.evaluate("s => document.querySelector(s).click()", selector)

    def navigate(self, action):
        """Waits for the view that `action` leads to."""
        self.evaluate("""() => {
            window.arrival = new Promise(arrived => addEventListener("hashchange", () => arrived()));
        }""")
        action()
        self.evaluate("() => window.arrival")

    def follow(self, selector):
        self.navigate(lambda: self.click(selector))

    def go_back(self):
        self.navigate(lambda: self.evaluate("() => history.back()"))

    def press(self, key):
        code = {"Tab": 9, "Enter": 13, "ArrowRight": 39, "ArrowDown": 40}[key]
        for kind in "keyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code,
                      text="\r" if (key, kind) == ("Enter", "keyDown") else "")

    def focused(self, expression="e.textContent"):
        return self.evaluate(f"() => (e => {expression})(document.activeElement)")

    def enter(self, selector, value):
        self.evaluate("""(s, value) => {
            const field = Object.assign(document.querySelector(s), {value});
            for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind));
        }""", selector, value)
