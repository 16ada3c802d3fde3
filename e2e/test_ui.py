"""`sluiceway ui`, in headless Chromium."""

import contextlib
import shutil
import signal
import subprocess

import pytest

from e2e.support import browser, commands, forwarder, manifests, queueing
from e2e.support.waiting import wait_for

MARKUP = "<img src=x onerror=document.title=1><b>bold</b>"


def test_the_page(api, unique, tmp_path):
    queue = queueing.Queue(api, unique, cpu=4)
    api.create(manifests.workload("runs", "q", {"cpu": 3}, maximumExecutionTimeSeconds=3600))
    queue.wait_for_usage(3)
    api.create_all(manifests.workload("waits", "q", {"cpu": 2}), manifests.workload("failed", "none"))
    finished = {"type": "Finished", "status": "True", "reason": "Failed", "message": MARKUP}
    api.patch_status("Workload", "failed", {"conditions": [finished | {"lastTransitionTime": "2026-01-01T00:00:00Z"}]})

    def choose(key, value):
        page.click(f'a[data-key="{key}={value}"]')

    with browser.page(tmp_path) as page:
        with commands.running(api.kubeconfig, "ui") as next_line:
            page.open(url := next_line())
            choose("queue", queue.name)
            wait_for(lambda: page.text("#workloads h2") == queue.name)
            assert "3 / 4" in page.text("#queues [aria-current]")

            choose("workload", f"{api.namespace}/waits")
            wait_for(lambda: "too little unused quota" in page.text("#explanation"))
            wait_for(lambda: "Estimated start: in " in page.text("#explanation"))
            assert "workload/runs" in page.text("#explanation")
            assert page.evaluate("document.title") == f"workload/waits · {queue.name} · Sluiceway"

            api.delete("Workload", "runs")
            wait_for(lambda: page.text("#explanation .badge") == "Running", "the page to follow by itself")

            choose("queue", "")
            wait_for(lambda: page.text("#workloads h2") == "Jobs")
            page.type("#search", f"{api.namespace}/fail")
            choose("workload", f"{api.namespace}/failed")
            wait_for(lambda: MARKUP in page.text("#explanation"))
            assert MARKUP in page.text("#workloads") and "workload/waits" not in page.text("#workloads")
            assert page.evaluate("document.querySelectorAll('main img').length") == 0

            backgrounds = set()
            for scheme in ("light", "dark"):
                page.open(f"{url}#queue={queue.name}&workload={api.namespace}/waits", scheme=scheme, width=400)
                backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
                assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            assert len(backgrounds) == 2

            assert page.heard("Runtime.exceptionThrown") == page.heard("Log.entryAdded") == []
            asked = [each["request"]["url"] for each in page.heard("Network.requestWillBeSent")]
            assert asked and all(address.startswith(url) for address in asked)

        wait_for(lambda: page.text("#status") == "Stale" and "does not answer" in page.text("#notes"))


@pytest.mark.sandbox
def test_without_contact_the_page_says_so_and_the_command_says_it_once(cluster, api, unique, tmp_path):
    queue = queueing.Queue(api, unique, cpu=1)
    api.create(manifests.workload("runs", "q", maximumExecutionTimeSeconds=3000))
    queue.wait_for_usage(1)

    def wait_until_stale(why):
        wait_for(lambda: page.text("#status") == "Stale" and why in page.text("#notes"))
        assert "Last contact with the cluster: " in page.text("#notes")
        assert page.evaluate("document.title").startswith("Stale")

    with contextlib.ExitStack() as stack:
        link = forwarder.Forwarder(("127.0.0.1", 0), lambda: [("127.0.0.1", cluster.plane.port)])
        stack.callback(link.close)
        logins, kubeconfig = cluster.plane.credentials, tmp_path / "kubeconfig"
        logins.write_kubeconfig(kubeconfig, f"https://127.0.0.1:{link.server_address[1]}", logins.tokens["admin"])
        ca_file = shutil.copy(logins.ca_file, tmp_path)
        kubeconfig.write_text(kubeconfig.read_text().replace(str(logins.ca_file), ca_file))
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        ui = stack.enter_context(
            subprocess.Popen([*commands.PROGRAM, "ui"], env=commands.environment(kubeconfig), **pipes)
        )
        stack.callback(ui.kill)
        page = stack.enter_context(browser.page(tmp_path / "browser"))
        page.open(f"{ui.stdout.readline().strip()}#queue={queue.name}")
        wait_for(lambda: page.text("#status") == "Live" and " left" in page.text("#workloads"))

        link.cut = True  # the connections hang, and this change is lost on them
        api.create(manifests.workload("meanwhile", "q"))
        wait_until_stale("127.0.0.1")
        assert "meanwhile" not in page.text("#workloads")
        link.cut = False
        wait_for(lambda: page.text("#status") == "Live" and "meanwhile" in page.text("#workloads"), timeout=30)

        ui.send_signal(signal.SIGSTOP)
        wait_until_stale("The page's server does not answer")

        (tmp_path / "ca.crt").unlink()  # a sandbox that stops takes its files along
        ui.send_signal(signal.SIGCONT)
        wait_until_stale("Cannot reach")
        said = [ui.stderr.readline()[:26] for _ in range(4)]
        ui.terminate()
        assert said[1:] == ["warning: the page is stale", "The page is live again.\n", "warning: the page is stale"]
        assert ui.stderr.read() == ""
