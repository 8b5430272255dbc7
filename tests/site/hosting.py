"""A static host that serves a site under any sub-path, and can get its types wrong."""

import re
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        inside = re.fullmatch(r"/courses/[\w-]+(/.*)", path)
        return super().translate_path(inside[1] if inside else "/not-under-the-sub-path")

    def guess_type(self, path):
        if self.server.wrong_types and not path.endswith(".html"):
            return "application/octet-stream"
        return super().guess_type(path)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_request(self, code="-", size="-"):
        self.server.served.append((self.path, int(code)))

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def hosted(site, *, wrong_types=False, served=None):
    with Server(("127.0.0.1", 0), partial(Handler, directory=str(site))) as server:
        server.wrong_types, server.served = wrong_types, [] if served is None else served
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/courses/quantum/"
        finally:
            server.shutdown()
