"""Runs a command against a local stand-in for GitHub's issue API: mock_github.py COMMAND...

Requests are logged to requests.txt. The issue's number chooses the answer, unless MOCK_STATUS names one for all.
MOCK_SERVER makes it the Enterprise server of that URL. What is asked of api.github.com then arrives under /public.
"""

import http.server
import json
import os
import pathlib
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time

SERVER = os.environ.get("MOCK_SERVER", "https://github.com")
asked = set()


def issue(number, state, repository="a/b", **more):
    return {"state": state, "html_url": f"{SERVER}/{repository}/issues/{number}", **more}


def answer(path, headers):
    number = int(path.rsplit("/", 1)[1])
    first = number not in asked
    asked.add(number)
    if headers.get("Authorization") == "Bearer wrong":
        return 401, {}, {}
    if "X-GitHub-Api-Version" in headers:
        return 410, {}, {"message": "This API version is no longer supported"}
    if status := os.environ.get("MOCK_STATUS"):
        return int(status), {}, {"message": "No"}
    if path.startswith("/public/"):
        return 200, {}, {"state": "open", "html_url": f"https://github.com/a/b/issues/{number}"}
    if headers.get("If-None-Match") == f'"{number}"':
        return 304, {}, None
    spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 3600)}
    return {
        2: (200, {}, issue(2, "closed", state_reason="not_planned")),
        3: (200, {}, issue(3, "closed", pull_request={"merged_at": "2026-01-01T00:00:00Z"})),
        4: (301, {"Location": "/repositories/9/issues/40"}, {}),
        40: (200, {}, issue(40, "open", "c/d")),
        5: (410, {}, {"message": "This issue was deleted"}),
        6: (404, {}, {}),
        7: (429, {"Retry-After": "1"}, {}) if first else (200, {}, issue(7, "open")),
        8: (403, spent, {"message": "API rate limit exceeded"}),
        10: (410, {}, {"message": "Issues are disabled for this repo"}),
    }.get(number, (200, {}, issue(number, "open")))


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = answer(self.path, self.headers)
        with open("requests.txt", "a") as log:
            print(self.path, status, self.headers.get("Authorization"), file=log)
        self.send_response(status)
        for name, value in {"ETag": f'"{self.path.rsplit("/", 1)[1]}"', **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if body is not None:
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
address = f"http://127.0.0.1:{server.server_port}"
os.environ.update(GITHUB_API_URL=address, GITHUB_SERVER_URL=SERVER, no_proxy="127.0.0.1")
with tempfile.TemporaryDirectory() as programs:
    # No test may reach the real GitHub. The URL is in the configuration on curl's stdin.
    curl = pathlib.Path(programs, "curl")
    real_curl = shlex.quote(shutil.which("curl"))
    curl.write_text(f'#!/bin/sh\nsed "s|https://api.github.com|{address}/public|" | {real_curl} "$@"\n')
    curl.chmod(0o755)
    os.environ["PATH"] = programs + os.pathsep + os.environ["PATH"]
    sys.exit(subprocess.call(sys.argv[1:]))
