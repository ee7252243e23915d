"""A stand-in for Blob Storage, Entra and the metadata service, on 127.0.0.1, that can be told to misbehave.

It works in the current folder, and prints its port when it is ready.

    blobs/CONTAINER/NAME       is the blob at /account/CONTAINER/NAME
    sql-token, storage-token   are what the identity endpoints hand out; the second is what blobs accept
    token-seconds              is their life (3600)
    faults                     has lines "ACTION TEXT": each is used up by the next request that shows TEXT
    requests                   gets a line for each request

Listings come two names at a time, after an empty page.
"""

import http.server
import os
import sys
import threading
import time
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlsplit
from xml.sax.saxutils import escape

SIGNATURE = "SecretSignature+/="
CLIENT_SECRET = "Secret~Of&The=Principal"
ASSERTION = "Secret.Federated.Assertion"
PAGE = 2
lock = threading.Lock()


def etag_of(path: Path) -> str:
    status = path.stat()
    return f"0x{status.st_mtime_ns:X}{status.st_size:X}"


def take_fault(request: str) -> str:
    with lock:
        with open("requests", "a") as log:
            print(request, file=log)
        lines = Path("faults").read_text().splitlines() if Path("faults").exists() else []
        for index, line in enumerate(lines):
            action, _, text = line.partition(" ")
            if text in request:
                Path("faults").write_text("\n".join(lines[:index] + lines[index + 1 :]))
                return action
    return ""


def list_names(container: Path, prefix: str, delimiter: str) -> list[str]:
    names = set()
    for path in container.rglob("*"):
        name = str(path.relative_to(container))
        if path.is_file() and name.startswith(prefix):
            folder, slash, _ = name[len(prefix) :].partition("/")
            names.add(prefix + folder + slash if delimiter else name)
    return sorted(names)


def describe(container: Path, name: str) -> str:
    spelled = f'<Name Encoded="true">{quote(name)}</Name>' if "%" in name else f"<Name>{escape(name)}</Name>"
    if name.endswith("/"):
        return f"<BlobPrefix>{spelled}</BlobPrefix>"
    path = container / name
    properties = f"<Etag>{etag_of(path)}</Etag><Content-Length>{path.stat().st_size}</Content-Length>"
    return f"<Blob>{spelled}<Properties>{properties}</Properties></Blob>"


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def begin(self, status: int, size: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(size)}.items():
            self.send_header(name, value)
        self.end_headers()

    def answer(self, status: int, body: str = "", headers: dict[str, str] | None = None) -> None:
        self.begin(status, len(body.encode()), headers or {})
        if self.command != "HEAD":
            self.wfile.write(body.encode())

    def refuse(self, status: int, code: str) -> None:
        """The body repeats what was sent, as the real service's may."""
        self.answer(status, f"<Error>{escape(self.path)}</Error>", {"x-ms-error-code": code})

    def give_token(self, resource: str, is_allowed: bool, end_key: str) -> None:
        if not is_allowed:
            return self.answer(401, '{"error_description": "AADSTS7000215: Invalid secret.\\r\\nTrace: 1"}')
        token = Path("storage-token" if "//storage." in resource else "sql-token").read_text()
        life = int(Path("token-seconds").read_text()) if Path("token-seconds").exists() else 3600
        end = f'"{int(time.time()) + life}"' if end_key == "expires_on" else str(life)
        self.answer(200, f'{{"access_token": "{token}", "{end_key}": {end}}}')

    def serve_authority(self, form: dict[str, str]) -> None:
        has_assertion = form.get("client_assertion_type", "").endswith(":jwt-bearer")
        is_known = form.get("client_assertion") == ASSERTION if has_assertion else False
        is_known |= form.get("client_secret") == CLIENT_SECRET
        is_sound = form["grant_type"] == "client_credentials" and form["scope"].endswith("/.default")
        self.give_token(form["scope"], is_known and is_sound and form["client_id"] == "client", "expires_in")

    def serve_listing(self, container: Path, query: dict[str, str]) -> None:
        names = list_names(container, query.get("prefix", ""), query.get("delimiter", ""))
        start = int(query["marker"].removeprefix("at +&")) if "marker" in query else -PAGE
        items = "".join(describe(container, name) for name in names[max(start, 0) : start + PAGE])
        marker = f"at +&amp;{start + PAGE}" if start + PAGE < len(names) else ""
        page = f"<Blobs>{items}</Blobs><NextMarker>{marker}</NextMarker>"
        self.answer(200, f'\ufeff<?xml version="1.0"?><EnumerationResults>{page}</EnumerationResults>')

    def serve_bytes(self, path: Path, fault: str) -> None:
        size = path.stat().st_size
        headers = {"ETag": f'"{etag_of(path)}"'}
        first, last = 0, size - 1
        is_range = "Range" in self.headers and fault != "whole"
        if is_range:
            first, last = (int(n) - (fault == "shift") for n in self.headers["Range"][6:].split("-"))
            headers["Content-Range"] = f"bytes {first}-{last}/{size}"
        count = last + 1 - first
        self.begin(206 if is_range else 200, count, headers)
        self.close_connection = fault == "cut"
        if self.command == "GET" and count > 0:
            with open(path, "rb") as file:
                self.connection.sendfile(file, first, count // 2 if fault == "cut" else count)

    def serve_blob(self, path: Path, body: bytes, fault: str) -> None:
        if fault in ("change", "change-unnoticed"):
            os.utime(path, ns=(1, 1))
        wanted = None if fault == "change-unnoticed" else self.headers["If-Match"]
        if self.command != "PUT" and not path.is_file():
            self.refuse(404, "BlobNotFound")
        elif wanted and (not path.is_file() or wanted != f'"{etag_of(path)}"'):
            self.refuse(412, "ConditionNotMet")
        elif self.command == "PUT":
            path.parent.mkdir(parents=True, exist_ok=True)
            if fault == "overtake":
                path.write_text("another machine's\n")
            if self.headers["If-None-Match"] == "*" and path.exists():
                return self.refuse(409, "BlobAlreadyExists")
            path.write_bytes(body)
            self.answer(201)
        elif self.command == "DELETE":
            path.unlink()
            self.answer(202)
        else:
            self.serve_bytes(path, fault)

    def serve_storage(self, path: str, query: dict[str, str], body: bytes, fault: str) -> None:
        container, _, name = unquote(path.removeprefix("/account/")).partition("/")
        bearer = self.headers["Authorization"]
        if bearer and (bearer != f"Bearer {Path('storage-token').read_text()}" or "sig" in query):
            self.refuse(401, "InvalidAuthenticationInfo")
        elif not bearer and query.get("sig") != SIGNATURE:
            self.refuse(*((403, "AuthenticationFailed") if "sig" in query else (404, "ResourceNotFound")))
        elif not Path("blobs", container).is_dir():
            self.refuse(404, "ContainerNotFound")
        elif query.get("comp") == "list":
            self.serve_listing(Path("blobs", container), query)
        else:
            self.serve_blob(Path("blobs", container, name), body, fault)

    def serve(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        fault = take_fault(f"{self.command} {unquote(self.path)} {self.headers['Range'] or ''}")
        if fault == "stall":
            self.rfile.read(1)
        if fault in ("drop", "stall"):
            self.close_connection = True
        elif fault == "garble":
            self.answer(200, "<html>Sign in</html>")
        elif fault.isdigit():
            self.answer(int(fault), "", {"Location": "/elsewhere"})
        elif url.path == "/metadata":
            self.give_token(query["resource"], self.headers["Metadata"] == "true", "expires_on")
        elif url.path == "/tenant/oauth2/v2.0/token":
            self.serve_authority(dict(parse_qsl(body.decode())))
        else:
            self.serve_storage(url.path, query, body, fault)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)


if __name__ == "__main__":
    server = Server(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()
