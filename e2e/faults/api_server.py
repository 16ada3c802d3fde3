"""An API server for the operator alone, so that it can be killed while the controllers and the checker miss nothing."""

from sluiceway.kube.blocking import client
from sluiceway.sandbox import credentials, loopback

_NAME = "second-apiserver"


class SecondApiServer:
    def __init__(self, plane, *flags):
        self._plane = plane
        self._port = loopback.claim_port()
        self._flags = flags
        self.url = f"https://{loopback.HOST}:{self._port}"
        token = plane.credentials.tokens[credentials.ADMIN]
        self.kubeconfig = plane.credentials.write_kubeconfig(plane.state / f"{_NAME}.kubeconfig", self.url, token)
        self._client = client.Client(self.kubeconfig)
        self._process = plane.spawn_api_server(_NAME, self._port, *self._flags)

    def wait_until_ready(self):
        self._plane.processes.wait_until(lambda: self._client.request("GET", "/readyz"), "the second API server")

    def restart(self):
        self._process.kill()
        self._process = self._plane.spawn_api_server(_NAME, self._port, *self._flags)
        self.wait_until_ready()

    def close(self):
        self._client.close()
