"""Passes TCP connections on, as kube-proxy does for a Service."""

import contextlib
import secrets
import select
import socket
import socketserver
import threading


class Forwarder(socketserver.ThreadingTCPServer):
    """Each connection goes to one of the addresses that `backends()` gives. While `cut`, bytes vanish."""

    daemon_threads = True
    allow_reuse_address = True
    request_queue_size = 128

    def __init__(self, address, backends):
        self.address_family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        super().__init__(address, None)
        self.cut = False
        self._backends = backends
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def finish_request(self, request, client_address):
        if not (backends := self._backends()):
            return
        with contextlib.suppress(OSError), socket.create_connection(secrets.choice(backends)) as backend:
            other = {request: backend, backend: request}
            while True:
                for source in select.select(list(other), [], [])[0]:
                    if not (data := source.recv(2**16)):
                        return
                    if not self.cut:
                        other[source].sendall(data)

    def close(self):
        self.shutdown()
        self.server_close()


class Tunnel(Forwarder):
    """An HTTP or SOCKS5 proxy on loopback. It notes each host and port that is `asked` for, and leads to `backend`."""

    def __init__(self, backend):
        self.asked = set()
        super().__init__(("127.0.0.1", 0), lambda: [backend])

    def url(self, scheme):
        return "{}://{}:{}".format(scheme, *self.server_address)

    def finish_request(self, request, client_address):
        greeting = request.recv(2**16)
        if greeting.startswith(b"CONNECT "):
            self.asked.add(greeting.split()[1].decode())
            request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        elif greeting.startswith(b"\x05"):
            request.sendall(b"\x05\x00")
            named = request.recv(2**16)[5:]  # after the version, command, type of address and length of the name
            self.asked.add(f"{named[:-2].decode()}:{int.from_bytes(named[-2:])}")
            request.sendall(b"\x05\x00\x00\x01" + bytes(6))
        else:
            return
        super().finish_request(request, client_address)
