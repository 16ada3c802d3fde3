"""`sluiceway ui`, in headless Chromium."""

from e2e.support import browser, commands, manifests, queueing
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
            assert "Estimated start: in " in page.text("#explanation") and "workload/runs" in page.text("#explanation")

            api.delete("Workload", "runs")
            wait_for(lambda: page.text("#explanation .badge") == "Running", "the page to follow by itself")

            choose("queue", "")
            wait_for(lambda: page.text("#workloads h2") == "Workloads")
            page.evaluate("document.getElementById('search').focus()")
            page.call("Input.insertText", text=f"{api.namespace}/fail")
            choose("workload", f"{api.namespace}/failed")
            wait_for(lambda: MARKUP in page.text("#explanation"))
            assert MARKUP in page.text("#workloads") and "workload/waits" not in page.text("#workloads")
            assert page.evaluate("[document.title, document.querySelectorAll('main img').length]") == ["Sluiceway", 0]

            backgrounds = set()
            for scheme in ("light", "dark"):
                page.open(f"{url}#queue={queue.name}&workload={api.namespace}/waits", scheme=scheme, width=400)
                backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
                assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            assert len(backgrounds) == 2

            assert page.heard("Runtime.exceptionThrown") == page.heard("Log.entryAdded") == []
            asked = [each["request"]["url"] for each in page.heard("Network.requestWillBeSent")]
            assert asked and all(address.startswith(url) for address in asked)

        wait_for(lambda: "does not answer" in page.text("#status"))
