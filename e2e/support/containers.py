"""What a kubelet does for one of the operator's Pods: its volumes, its environment, its process and its probes."""

import base64
import ssl
import sys
import urllib.error
import urllib.request

from sluiceway.api import config
from sluiceway.kube import credentials as logins
from sluiceway.sandbox import credentials, loopback


class Container:
    """A local process, at a loopback address of its own. It logs in as a Pod does, with no kubeconfig.

    `environment` goes over the Pod's. `prelude` is Python to run before the operator starts.
    """

    def __init__(self, plane, pod, ip, environment=None, prelude=""):
        self.name, self.ip, self.labels = pod["metadata"]["name"], ip, pod["metadata"]["labels"]
        (self.spec,) = pod["spec"]["containers"]
        self.ports = {port["name"]: port["containerPort"] for port in self.spec["ports"]}
        self._plane, self._pod, self._prelude = plane, pod, prelude
        self._root = plane.state / self.name
        for mount in self.spec["volumeMounts"]:
            self._root.joinpath(mount["mountPath"].lstrip("/")).mkdir(parents=True, exist_ok=True)
            volume = next(volume for volume in pod["spec"]["volumes"] if volume["name"] == mount["name"])
            for name, content in self._files(volume).items():
                self.project(f"{mount['mountPath']}/{name}", content)
        host, port = self._api_server()
        variables = {"KUBERNETES_SERVICE_HOST": host, "KUBERNETES_SERVICE_PORT": str(port)}
        variables |= {variable["name"]: self._value(variable) for variable in self.spec.get("env", [])}
        self.process = self._start(variables | (environment or {}))

    def project(self, path, content):
        """Put a file in a volume, or replace it."""
        credentials.write_private(self._root / str(path).lstrip("/"), content).chmod(0o644)

    def url(self, probe):
        get = self.spec[probe]["httpGet"]
        return f"{get.get('scheme', 'HTTP').lower()}://{self.ip}:{self.ports[get['port']]}{get['path']}"

    def passes(self, probe):
        """A kubelet verifies no certificate."""
        unverified = ssl.create_default_context()
        unverified.check_hostname = False
        unverified.verify_mode = ssl.CERT_NONE
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=unverified)
        )
        try:
            opener.open(self.url(probe), timeout=60).close()
        except urllib.error.HTTPError as error:
            error.close()
            raise
        return True

    def stop(self):
        """SIGTERM, and the exit status."""
        return self.process.stop()

    def _value(self, variable):
        if secret := variable.get("valueFrom", {}).get("secretKeyRef"):
            return self._files({"secret": {"secretName": secret["name"]}})[secret["key"]].decode()
        return variable["value"]

    def _api_server(self):
        return loopback.HOST, self._plane.port

    def _start(self, environment):
        _, *arguments = self.spec["command"] + self.spec["args"]
        arguments = [argument.replace("=/", f"={self._root}/") for argument in arguments]
        arguments += self._addresses(arguments)
        program = (
            "import pathlib; from sluiceway.kube import credentials; from sluiceway.cli import main\n"
            f"credentials.SERVICE_ACCOUNT = pathlib.Path('{self._root}{logins.SERVICE_ACCOUNT}')\n"
            f"{self._prelude}\nmain.app()"
        )
        command = [sys.executable, "-c", program, *arguments]
        environment = environment | {"TMPDIR": str(self._root / "tmp")}
        return self._plane.processes.spawn(f"{self.name}-{self.ip}", command, cwd=self._root, env=environment)

    def _addresses(self, arguments):
        """A Pod has its network and its file system to itself. Here it has one address and one directory."""
        (config_file,) = (each.removeprefix("--config=") for each in arguments if each.startswith("--config="))
        settings, _ = config.load(config_file)
        return [
            f"--webhook-address={self.ip}:{settings.webhook.port}",
            f"--metrics-address={self.ip}{settings.metrics.bind_address}",
            f"--health-address={self.ip}{settings.health.health_probe_bind_address}",
        ]

    def _files(self, source):
        namespace = self._pod["metadata"]["namespace"]
        client = self._plane.client.within(namespace)
        match source:
            case {"projected": {"sources": sources}}:
                return {name: content for each in sources for name, content in self._files(each).items()}
            case {"serviceAccountToken": {"path": name}}:
                token = self._plane.service_account_token(namespace, self._pod["spec"]["serviceAccountName"])
                return {name: token.encode()}
            case {"downwardAPI": {"items": [{"path": name, "fieldRef": {"fieldPath": "metadata.namespace"}}]}}:
                return {name: namespace.encode()}
            case {"configMap": {"name": name}}:
                return {key: text.encode() for key, text in client.get("ConfigMap", name)["data"].items()}
            case {"secret": {"secretName": name}}:
                return {key: base64.b64decode(text) for key, text in client.get("Secret", name)["data"].items()}
            case {"emptyDir": _} | {"persistentVolumeClaim": _}:
                return {}
        raise NotImplementedError(source)


class PageContainer(Container):
    def _addresses(self, arguments):
        return [f"--address={self.ip}:{self.ports['page']}"]


class HistoryContainer(Container):
    """A claim is a directory that outlives the Pod."""

    def _addresses(self, arguments):
        return [f"--health-address={self.ip}:{self.ports['health']}"]

    def _value(self, variable):
        if "valueFrom" in variable:
            return super()._value(variable)
        folder, _, file = variable["value"].rpartition("/")
        (mount,) = (mount for mount in self.spec["volumeMounts"] if mount["mountPath"] == folder)
        (volume,) = (volume for volume in self._pod["spec"]["volumes"] if volume["name"] == mount["name"])
        claim = self._plane.state / "claims" / volume["persistentVolumeClaim"]["claimName"]
        claim.mkdir(parents=True, exist_ok=True)
        return str(claim / file)
