"""Serves one small package for each package manager, and a page."""

import io
import json
import ssl
import subprocess
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PAGE = "<p id=answer></p><script>answer.innerText = 6 * 7</script>"
COORDINATES = "<groupId>test</groupId><artifactId>greeting</artifactId><version>1</version>"
POM = (
    f"<project><modelVersion>4.0.0</modelVersion>{COORDINATES}<packaging>pom</packaging></project>"
)


def _npm_tarball():
    packed = io.BytesIO()
    text = json.dumps({"name": "greeting", "version": "1.0.0"}).encode()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        entry = tarfile.TarInfo("package/package.json")
        entry.size = len(text)
        archive.addfile(entry, io.BytesIO(text))
    return packed.getvalue()


def _wheel():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in {
            "METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1\n",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "RECORD": "",
        }.items():
            archive.writestr(f"greeting-1.dist-info/{name}", text)
    return packed.getvalue()


def _files(url):
    version = {"name": "greeting", "version": "1.0.0", "dist": {"tarball": f"{url}/greeting.tgz"}}
    index = {"name": "greeting", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
    wheel = "greeting-1-py3-none-any.whl"
    return {
        "/": PAGE.encode(),
        "/greeting": json.dumps(index).encode(),
        "/greeting.tgz": _npm_tarball(),
        "/simple/greeting/": f'<!DOCTYPE html><a href="/{wheel}">{wheel}</a>'.encode(),
        f"/{wheel}": _wheel(),
        "/test/greeting/1/greeting-1.pom": POM.encode(),
    }


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.paths.append(self.path)
        body = self.server.files.get(self.path)
        body = body or _files(f"{self.server.scheme}://{self.headers['Host']}").get(self.path)
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", len(body or b""))
        self.end_headers()
        return body or b""

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


class PackageSite(ThreadingHTTPServer):
    """Has the package `greeting`. With a certificate, it speaks TLS."""

    def __init__(self, address, certificate=None):
        super().__init__(address, _Handler)
        self.scheme = "https" if certificate else "http"
        self.paths = []
        self.files = {}  # A test adds its own here, by their paths.
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_):
        """A browser opens connections that it never uses."""


def make_certificate(file, name):
    """Writes a certificate that signs itself, with its key beside it."""
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}"]
    command += ["-addext", f"subjectAltName=DNS:{name}"]
    command += ["-out", file, "-keyout", file.with_suffix(".key")]
    subprocess.run(command, check=True, capture_output=True)
    return file
