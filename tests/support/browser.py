"""Runs a page in headless Chromium, which may reach only the loopback server started here."""

import json
import os
import subprocess
import tempfile
import threading
from base64 import b64decode
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Queue

import numpy as np

# Installed by .ci/install-engines.
NODE_MODULES = Path(os.environ.get("SWIRL_WEB_ENGINES", "/var/cache/swirl-web-engines"))
NODE_MODULES /= "node_modules"
_FLAGS = (
    "--headless",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *["--no-sandbox"] * (os.geteuid() == 0),
)


class _Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        _, found, inside = path.partition("/node_modules/")
        if Path(path).name.startswith("web_"):
            return str(Path(__file__).with_name(Path(path).name))
        return str(NODE_MODULES / inside) if found else super().translate_path(path)

    def do_POST(self):
        self.server.reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *args):
        pass


def report_of(root, page):
    """Serves `root`, this folder's `web_*` files and the engines in any `node_modules`, and gives
    what the page posts."""
    assert NODE_MODULES.is_dir(), "run .ci/install-engines"
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=root))
    server.reports = Queue()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        url = f"http://127.0.0.1:{server.server_port}/{page}"
        command = ["chromium", *_FLAGS, f"--user-data-dir={profile}", url]
        browser = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            return server.reports.get(timeout=300)
        finally:
            browser.terminate()
            browser.wait()
            server.shutdown()
            server.server_close()


def picture_of(shot):
    """From `pixelsOf` in web_driver.html: sRGB, top row first."""
    pixels = np.frombuffer(b64decode(shot["bytes"]), np.uint8)
    return pixels.reshape(shot["height"], shot["width"], 4)[..., :3] / 255
