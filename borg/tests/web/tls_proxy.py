"""A TLS proxy on loopback that hands each request to the next replica in turn, as a load balancer would."""

import ssl
import subprocess
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from shutil import which
from urllib.parse import urlsplit

from borg.tests.postgres import unavailable


class _Forwarder(BaseHTTPRequestHandler):
    def forward(self):
        proxy = self.server
        with proxy.lock:
            replica = proxy.replicas[len(proxy.served) % len(proxy.replicas)]
            proxy.served.append((replica, self.command, self.path))
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        # Like nginx by default, it rewrites Host and does not say that the browser used TLS.
        headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
        with closing(HTTPConnection(urlsplit(replica).netloc, timeout=60)) as connection:
            connection.request(self.command, self.path, body, headers)
            response = connection.getresponse()
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.read())

    do_GET = do_POST = forward


@contextmanager
def tls_proxy(folder):
    """Set `replicas` to their URLs. `authority` is its own host and port, and `served` lists what went where."""
    if not which("openssl"):
        unavailable("openssl is not installed")
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=127.0.0.1 -days 1"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), _Forwarder) as proxy:
        proxy.socket = context.wrap_socket(proxy.socket, server_side=True, do_handshake_on_connect=False)
        proxy.authority, proxy.replicas, proxy.served = f"127.0.0.1:{proxy.server_port}", [], []
        proxy.lock = threading.Lock()
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
