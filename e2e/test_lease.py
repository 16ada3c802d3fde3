"""Leader election on a real API server. Each change of leader is checked against every other elector."""

import contextlib
import time

import pytest

from e2e.support import forwarder
from e2e.support.asynchronous import in_a_loop, in_background, wait_for
from sluiceway.kube import client, credentials, errors, lease
from sluiceway.sandbox import loopback

# A Lease that cannot run out during a test: only a release hands it on.
LONG = {"duration": 600, "renew_deadline": 300, "retry_period": 200}
BUSY = LONG | {"retry_period": 0.05}
SHORT = {"duration": 2, "renew_deadline": 1.5, "retry_period": 0.2}


@pytest.fixture
def cluster(bare_cluster):
    return bare_cluster


class Election(contextlib.AsyncExitStack):
    def __init__(self, api):
        super().__init__()
        self.electors, self.clients, self.tasks, self.changes = {}, {}, {}, []
        self._api = api

    async def join(self, name, times, kubeconfig=None):
        def changed(leading):
            assert not leading or self.leaders() == [name]
            self.changes.append((name, leading))

        self.clients[name] = await self.enter_async_context(
            client.Client(credentials.load(kubeconfig or self._api.kubeconfig))
        )
        self.electors[name] = lease.Elector(
            self.clients[name], self._api.namespace, "leader", name, **times, on_change=changed
        )
        self.tasks[name] = await self.enter_async_context(in_background(self.electors[name].run()))

    def leaders(self):
        return [name for name, elector in self.electors.items() if elector.leading()]

    async def led_by(self, name):
        await wait_for(lambda: self.leaders() == [name])

    async def watching(self, name):
        await wait_for(lambda: self.clients[name].requests["GET"] >= 2)


@in_a_loop
async def test_a_released_lease_goes_to_one_of_the_standbys_which_did_not_poll(api):
    async with Election(api) as election:
        await election.join("first", BUSY)
        await election.led_by("first")
        for standby in ("second", "third"):
            await election.join(standby, LONG)
            await election.watching(standby)
        renewals = election.clients["first"].requests["PATCH"]
        await wait_for(lambda: election.clients["first"].requests["PATCH"] > renewals + 5)
        assert election.clients["second"].requests == {"GET": 2}

        await election.electors["first"].release()
        (next_leader,) = await wait_for(election.leaders)
        assert election.changes == [("first", True), ("first", False), (next_leader, True)]
        spec = api.get("Lease", "leader")["spec"]
        assert (spec["holderIdentity"], spec["leaseTransitions"]) == (next_leader, 1)


@pytest.mark.parametrize("method", ["get", "patch"])
@in_a_loop
async def test_one_failed_request_does_not_keep_the_lease_from_the_standby(api, monkeypatch, method):
    async def fail_once(*_arguments, **_options):
        monkeypatch.undo()
        raise errors.Unknown(502, "Bad Gateway")

    async with Election(api) as election:
        await election.join("first", LONG)
        await election.led_by("first")
        await election.join("second", LONG)
        monkeypatch.setattr(election.clients["first"], method, fail_once)
        await election.electors["first"].release()
        await election.led_by("second")


@in_a_loop
async def test_a_standby_releases_nothing(api):
    async with Election(api) as election:
        await election.join("first", LONG)
        await election.led_by("first")
        await election.join("second", LONG)
        await election.electors["second"].release()
        assert api.get("Lease", "leader")["spec"]["holderIdentity"] == "first"


@in_a_loop
async def test_a_leader_that_is_cut_off_stops_before_the_standby_starts(cluster, api, tmp_path):
    plane = cluster.plane
    with contextlib.closing(forwarder.Forwarder((loopback.HOST, 0), lambda: [(loopback.HOST, plane.port)])) as network:
        server = "https://{}:{}".format(*network.server_address)
        kubeconfig = plane.credentials.write_kubeconfig(tmp_path / "config", server, plane.credentials.tokens["admin"])
        async with Election(api) as election:
            await election.join("first", SHORT, kubeconfig)
            await election.led_by("first")
            await election.join("second", LONG)
            network.cut = True
            await election.led_by("second")
            await wait_for(lambda: ("first", False) in election.changes)

            network.cut = False
            await election.electors["second"].release()
            await election.led_by("first")


@in_a_loop
async def test_a_frozen_leader_knows_at_once_and_starts_a_new_term(api):
    async with Election(api) as election:
        await election.join("first", SHORT)
        await election.led_by("first")
        time.sleep(SHORT["renew_deadline"])  # noqa: ASYNC251 (this is the freeze)
        assert election.leaders() == []
        await election.led_by("first")
        assert election.changes[:3] == [("first", True), ("first", False), ("first", True)]


@in_a_loop
async def test_deleting_the_lease_does_not_make_a_second_leader(api):
    async with Election(api) as election:
        await election.join("first", LONG | {"retry_period": 0.5})
        await election.led_by("first")
        await election.join("second", LONG)
        await election.watching("second")
        api.delete("Lease", "leader")
        assert (await wait_for(lambda: api.find("Lease", "leader")))["spec"]["holderIdentity"] == "first"
        assert election.changes == [("first", True)]


@in_a_loop
async def test_a_leader_whose_lease_was_taken_steps_down(api):
    async with Election(api) as election:
        await election.join("first", BUSY)
        await election.led_by("first")
        api.patch("Lease", "leader", {"spec": {"holderIdentity": "someone-else"}})
        await wait_for(lambda: election.changes == [("first", True), ("first", False)])


def test_times_that_would_allow_two_leaders_are_refused():
    with pytest.raises(errors.SetupError, match=r"renewDeadline \(15s\) < leaseDuration \(15s\)"):
        lease.Elector(None, "default", "leader", "first", 15, 15, 2, print)
