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
