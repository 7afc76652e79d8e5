"""Runs a command against a local stand-in for GitHub's issue API: mock_github.py COMMAND...

Requests are logged to requests.txt. The issue's number chooses the answer.
"""

import http.server
import json
import os
import subprocess
import sys
import threading
import time

asked = set()


def issue(number, state, repository="a/b", **more):
    return {"state": state, "html_url": f"https://github.com/{repository}/issues/{number}", **more}


def answer(path, headers):
    number = int(path.rsplit("/", 1)[1])
    first = number not in asked
    asked.add(number)
    if headers.get("Authorization") == "Bearer wrong":
        return 401, {}, {}
    if headers.get("If-None-Match") == f'"{number}"':
        return 304, {}, None
    spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 3600)}
    return {
        2: (200, {}, issue(2, "closed", state_reason="not_planned")),
        3: (200, {}, issue(3, "closed", pull_request={"merged_at": "2026-01-01T00:00:00Z"})),
        4: (301, {"Location": "/repositories/9/issues/40"}, {}),
        40: (200, {}, issue(40, "open", "c/d")),
        5: (410, {}, {}),
        6: (404, {}, {}),
        7: (429, {"Retry-After": "1"}, {}) if first else (200, {}, issue(7, "open")),
        8: (403, spent, {"message": "API rate limit exceeded"}),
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
os.environ.update(GITHUB_API_URL=f"http://127.0.0.1:{server.server_port}", no_proxy="127.0.0.1")
sys.exit(subprocess.call(sys.argv[1:]))
