"""Package hosts and a company proxy, on loopback."""

import base64
import hashlib
import io
import json
import select
import socket
import ssl
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        host = self.server
        host.seen.append((self.command, self.path, self.headers))
        body = host.files.get(self.path.replace("%2f", "/"))
        status = host.status or (404 if body is None else 200)
        if host.token and self.headers["Authorization"] != f"Bearer {host.token}":
            status = 401
        body = body if status == 200 else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body * (self.command != "HEAD"))

    do_HEAD = do_PUT = do_GET

    def do_CONNECT(self):
        self.server.seen.append((self.command, self.path, self.headers))
        port = int(self.path.rpartition(":")[2])
        with socket.create_connection(("127.0.0.1", port)) as far:
            self.send_response(200)
            self.end_headers()
            ends = {self.connection: far, far: self.connection}
            while data := (ready := select.select(ends, [], [])[0][0]).recv(1 << 16):
                ends[ready].sendall(data)
        self.close_connection = True

    def log_message(self, *_):
        pass


class Host(ThreadingHTTPServer):
    """Serves `files`. As a proxy, it tunnels to loopback whatever name is asked for."""

    token = status = None

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.seen = {}, []
        self.name = f"127.0.0.1:{self.server_port}"
        self.url = f"http{'s' if certificate else ''}://{self.name}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass

    def publish(self, name, source="", under="", **manifest):
        """Version 1.0.0 of an npm package. Returns its entry for a lock file."""
        manifest |= {"name": name, "version": "1.0.0"}
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            for file, text in {"package.json": json.dumps(manifest), "index.js": source}.items():
                entry = tarfile.TarInfo(f"package/{file}")
                entry.size = len(text)
                archive.addfile(entry, io.BytesIO(text.encode()))
        path = f"{under}/{name}/-/{name.rpartition('/')[2]}-1.0.0.tgz"
        integrity = (
            "sha512-" + base64.b64encode(hashlib.sha512(buffer.getvalue()).digest()).decode()
        )
        version = manifest | {"dist": {"tarball": self.url + path, "integrity": integrity}}
        listing = {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
        self.files |= {path: buffer.getvalue(), f"{under}/{name}": json.dumps(listing).encode()}
        return {"version": "1.0.0", "resolved": self.url + path, "integrity": integrity}


def make_certificate(file):
    """Its own authority, with its key in the same file."""
    names = "subjectAltName=IP:127.0.0.1,DNS:packages.invalid"
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-nodes", "-subj", "/CN=tests", "-addext", names, "-keyout", "-", "-out", "-"]
    file.write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)
    return file
