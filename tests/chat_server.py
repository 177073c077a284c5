"""A stand-in for an OpenAI-compatible server, on a free port of this computer."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


@contextmanager
def serve(reply):
    """Yields the server's `url` and its `requests`, each with a path, key, body and prompt.

    `reply(request)` gives the model's answer, or (status, JSON or text, headers), or None to hang
    up.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            key, prompt = self.headers["Authorization"], body["messages"][-1]["content"]
            request = SimpleNamespace(path=self.path, key=key, body=body, prompt=prompt)
            requests.append(request)
            if (answer := reply(request)) is None:
                return
            status, content, headers = completion(answer) if isinstance(answer, str) else answer
            with suppress(ConnectionError):
                self.send_response(status)
                for header in headers.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(
                    (content if type(content) is str else json.dumps(content)).encode()
                )

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield SimpleNamespace(
                url=f"http://127.0.0.1:{server.server_port}/v1", requests=requests
            )
        finally:
            server.shutdown()


def completion(text, finish_reason="stop", **more):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], **more}, {}


def error(status, message, headers=None):
    return status, {"error": {"message": message, "type": "invalid_request_error"}}, headers or {}
