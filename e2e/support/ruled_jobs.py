"""Generated nodes, Pods and Jobs, with the rules that kube-scheduler's filters read."""

import random

from e2e.support import manifests, queueing, racks, versions
from e2e.support.racks import GPU, HOSTNAME, RACK

DRA, DRIVER, ZONE = "resource.k8s.io/v1", "gpu.example.com", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
APPS = ("red", "green", "blue")
REQUESTS = (
    {"podset-unconstrained-topology": "true"},
    {"podset-unconstrained-topology": "true"},
    {"podset-preferred-topology": RACK},
    {"podset-required-topology": RACK},
)


def term(key, label, value):
    return {"topologyKey": key, "labelSelector": {"matchLabels": {label: value}}}


def affinity(kind, *terms):
    return {"affinity": {kind: {REQUIRED: list(terms)}}}


def devices(node, models):
    listed = [{"name": f"d{n}", "attributes": {"model": {"string": model}}} for n, model in enumerate(models)]
    pool = {"name": node, "generation": 1, "resourceSliceCount": 1}
    spec = {"driver": DRIVER, "nodeName": node, "pool": pool, "devices": listed}
    return manifests.manifest(DRA, "ResourceSlice", node, spec=spec)


def claim_template(name, model=None):
    selectors = [{"cel": {"expression": f"device.attributes['{DRIVER}'].model == '{model}'"}}] if model else []
    request = {"name": "device", "exactly": {"deviceClassName": "devices", "selectors": selectors}}
    return manifests.manifest(DRA, "ResourceClaimTemplate", name, spec={"spec": {"devices": {"requests": [request]}}})


def volume_and_claim(name, volume, zone, mode):
    in_zone = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]}
    shared = {"accessModes": [mode], "storageClassName": ""}
    source = {"csi": {"driver": "csi.example.com", "volumeHandle": volume}, "capacity": {"storage": "1Gi"}}
    source["nodeAffinity"] = {"required": {"nodeSelectorTerms": [in_zone]}}
    wanted = {"volumeName": volume, "resources": {"requests": {"storage": "1Gi"}}}
    return (
        manifests.manifest("v1", "PersistentVolume", volume, spec=shared | source),
        manifests.manifest("v1", "PersistentVolumeClaim", name, spec=shared | wanted),
    )


class Generator:
    """`used` says by job which kinds of rule it has."""

    KINDS = (
        "port",
        "host network",
        "apart",
        "away from others",
        "together",
        "beside others",
        "spread",
        "volume",
        *(["device"] if versions.DRA else []),
    )

    def __init__(self, seed, unique):
        self.random = random.Random(seed)
        self.hosts = [unique(f"{rack}{number}") for rack in "abcd" for number in (1, 2, 3)]
        self.used = {}
        self._unique = unique

    def cluster(self):
        pick = self.random.choice
        made = [manifests.manifest(DRA, "DeviceClass", "devices", spec={})]
        made += [claim_template("any"), claim_template("large", "large")]
        for host in self.hosts:
            rack = host[-2]
            labels = {RACK: rack, ZONE: "east" if rack in "ab" else "west", "pool": self._unique("pool")}
            node = racks.node(host, labels, {GPU: pick((4, 8, 8))})
            taint = pick((None, None, None, None, GPU, "example.com/broken"))
            node["spec"] = {"taints": [{"key": taint, "effect": "NoSchedule"}] if taint else []}
            made += [node, devices(host, [pick(("large", "small"))] * pick((1, 2)))]
        made += volume_and_claim("shared", self._unique("shared"), "east", "ReadWriteMany")
        made += volume_and_claim("sole", self._unique("sole"), "west", "ReadWriteOncePod")
        return [manifest for manifest in made if versions.DRA or manifest["apiVersion"] != DRA]

    def stranger(self, name):
        """A Pod of no queue, which is on its node from the start."""
        template = self._template(name, [self.random.choice(("port", "away from others", "none"))])
        template["metadata"]["name"] = name
        template["spec"]["nodeName"] = self.random.choice(self.hosts)
        return {"apiVersion": "v1", "kind": "Pod", **template}

    def job(self, name):
        first = self.KINDS[len(self.used) % len(self.KINDS)]
        self.used[name] = {first, *self.random.sample(self.KINDS, self.random.choice((0, 0, 1)))}
        template = self._template(name, sorted(self.used[name]))
        request = self.random.choice(REQUESTS)
        template["metadata"]["annotations"] |= {queueing.PREFIX + key: value for key, value in request.items()}
        return manifests.job(name, "q", count=self.random.choice((1, 2, 2, 3, 4)), template=template)

    def _template(self, name, kinds):
        pick = self.random.choice
        template = manifests.pod_template({GPU: 1})
        template["metadata"]["labels"] = {"app": pick(APPS)}
        spec = template["spec"]
        for kind in kinds:
            key = pick((HOSTNAME, HOSTNAME, RACK, ZONE))
            own = term(key, "batch.kubernetes.io/job-name", name)
            if kind in ("port", "host network"):
                port = pick((80, 81))
                spec["hostNetwork"] = kind == "host network"
                on_host = {} if spec["hostNetwork"] else {"hostPort": port, "hostIP": pick(("", "127.0.0.2"))}
                spec["containers"][0]["ports"] = [{"containerPort": port, **on_host}]
            elif kind in ("apart", "away from others"):
                others = term(pick((HOSTNAME, HOSTNAME, RACK)), "app", pick(APPS))
                spec |= affinity("podAntiAffinity", own if kind == "apart" else others)
            elif kind in ("together", "beside others"):
                spec |= affinity("podAffinity", own if kind == "together" else term(key, "app", pick(APPS)))
            elif kind == "spread":
                policy = pick(({}, {"minDomains": 2}, {"nodeAffinityPolicy": "Ignore"}))
                spec["topologySpreadConstraints"] = [
                    own | policy | {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
                ]
            elif kind == "volume":
                spec["volumes"] = [{"name": "v", "persistentVolumeClaim": {"claimName": pick(("shared", "sole"))}}]
            elif kind == "device":
                spec["resourceClaims"] = [{"name": "c", "resourceClaimTemplateName": pick(("any", "large"))}]
        return template
