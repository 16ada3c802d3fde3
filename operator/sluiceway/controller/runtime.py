"""What the parts of the operator share, and the loop that turns the manager's decisions into requests."""

import asyncio
import functools
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

import kopf

from sluiceway.api import config, records, resources
from sluiceway.controller.watch import sources
from sluiceway.controller.write import alarms, dispatch, events, work_queues
from sluiceway.core import manager
from sluiceway.core.inputs import catalog
from sluiceway.core.state import observers
from sluiceway.kube import client, clock
from sluiceway.metrics import job_stats, snapshots

log = logging.getLogger(__name__)

STEPS_AT_A_TIME = 1000  # some milliseconds of scheduling, since webhooks share the event loop
SECONDS_BETWEEN_REVIEWS = 0.25  # of reasons, so that those take a few percent of a core at most


class Runtime:
    def __init__(self, settings: config.Configuration, api: client.Client) -> None:
        self.config = settings
        self.client = api  # fenced: its writes go out only while this process leads
        self.manager = manager.Manager(settings, clock.now)
        self.registry = kopf.OperatorRegistry()
        self.dispatcher = dispatch.Dispatcher(settings.sluiceway.max_writes_in_flight, self._work_ended, self.kick)
        self.events = events.Events(api, self.kick)
        self.stats = job_stats.JobStats()
        self.feeds: dict[resources.Resource, sources.Feed] = {}
        self.work_queues: list[work_queues.WorkQueue[Any]] = []
        self.workers: Callable[[], list[snapshots.Worker]] = list  # those of a MultiKueue manager
        self.history: Callable[[], snapshots.History | None] = lambda: None
        self.led_since = 0.0
        self.writes_to_resend = 0
        self.elected = False
        self.unsynced: set[resources.Resource] = set()  # kinds that need a census before anything is decided
        self.synced_once = False
        self.obstacles: dict[str, str] = {}  # other reasons to decide nothing, by whoever raised them
        self.crash: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._on_leading: list[Callable[[], None]] = []
        self._kicked = False
        self._reviewed_at = 0.0
        self._alarm = alarms.Alarm(self.kick)
        self.manager.observers.append(_Arrivals(self))
        of_devices = resources.DEVICE_INPUTS if settings.device_mappings else ()  # an older Kubernetes lacks them
        of_usage = (resources.USAGE_RECORDS,) if self.manager.ledger else ()
        of_history = (resources.RUN_TIME_SUMMARIES,) if settings.sluiceway.history.enable else ()
        optional = (*of_devices, *of_history)
        for resource in (*optional, *of_usage, *resources.DECISION_INPUTS):
            observe = functools.partial(self.manager.observe, resource.kind)
            forget = functools.partial(self.manager.forget, resource.kind)
            self.watch(sources.Source(resource, observe, forget, optional=resource in optional))

    @property
    def acting(self) -> bool:
        """Whether this process may decide and write now."""
        return self.elected and not self.unsynced and not self.obstacles

    def watch(self, source: sources.Source) -> None:
        """Call before the watches start."""
        self.feeds[source.resource] = sources.Feed(source)
        self.unsynced.add(source.resource)

    def observe(self, resource: resources.Resource, body: sources.Body) -> None:
        """Take in a whole object from a reply, ahead of the watch."""
        self.feeds[resource].observe(body)
        self.kick()

    def work_queue(
        self, name: str, reconcile: Callable[[work_queues.Key], Awaitable[None]]
    ) -> work_queues.WorkQueue[work_queues.Key]:
        """A queue that runs only while acting, with the same urgency as admissions."""
        queue = work_queues.WorkQueue(name, reconcile, self.kick)
        self.work_queues.append(queue)
        self.dispatcher.urgent.append(dispatch.Lane(queue.take))
        return queue

    def on_workload(self, callback: Callable[[records.Workload], None]) -> None:
        """The callback gets the new record, or the last one of a Workload that is gone. It must only take note."""
        self.manager.observers.append(_Relay(workload=callback))

    def on_catalog(self, callback: Callable[[catalog.Change], None]) -> None:
        self.manager.observers.append(_Relay(other=callback))

    def on_leading(self, callback: Callable[[], None]) -> None:
        """Called each time this process starts to lead. Job reports do not outlive a term, so they are made anew."""
        self._on_leading.append(callback)

    def kick(self) -> None:
        """Have the loop look at the manager soon."""
        if not self._kicked:
            self._kicked = True
            asyncio.get_running_loop().call_soon(self._step)

    def _step(self) -> None:
        self._kicked = False
        try:
            self.manager.tick()
            if self.acting:
                self._act()
            elif self.manager.backlog:
                self.kick()
            self._set_alarm()
        except Exception as error:
            self._fail(error)

    def _act(self) -> None:
        if not self.manager.leading:
            self.manager.lead()
            self.led_since = clock.now()
            for callback in self._on_leading:
                callback()
            log.info("Admitting workloads", extra={"workloads": len(self.manager.workloads)})
        self.manager.schedule(STEPS_AT_A_TIME)
        self._review_reasons()
        self.dispatcher.pump()
        if self.manager.has_work or (self.manager.has_writes and not self.dispatcher.full):
            self.kick()

    def _review_reasons(self) -> None:
        if self.manager.unreviewed and time.monotonic() >= self._reviewed_at + SECONDS_BETWEEN_REVIEWS:
            self.manager.review_reasons(STEPS_AT_A_TIME)
            self._reviewed_at = time.monotonic()
        if self.manager.unreviewed:
            self._alarm.ring_within(self._reviewed_at + SECONDS_BETWEEN_REVIEWS - time.monotonic() + 0.002)

    def _set_alarm(self) -> None:
        now, reason_due = clock.now(), self.manager.next_reason_due() if self.acting else None
        # A reason that is already due waits for a request to end, which kicks.
        deadlines = [self.manager.timers.next_due(), reason_due if reason_due and reason_due > now - 0.01 else None]
        if due := min(filter(None, deadlines), default=None):
            self._alarm.ring_within(due - now + 0.002)

    def _work_ended(self, task: "asyncio.Task[None]") -> None:
        if not task.cancelled() and (error := task.exception()):
            self._fail(error)
        self.kick()

    def _fail(self, error: BaseException) -> None:
        """Memory can no longer be trusted. Stopping loses nothing, since all of it is rebuilt from the API server."""
        self.obstacles["crash"] = str(error)
        if not self.crash.done():
            self.crash.set_exception(error)


class _Arrivals(observers.Observer):
    """A flood of new Workloads keeps the API server as busy as one of admissions. Those of jobs are our own writes."""

    def __init__(self, running: Runtime) -> None:
        self._runtime = running

    def workload_changed(self, transition: observers.Transition) -> None:
        if transition.old is None and transition.new and not transition.new.owners and self._runtime.acting:
            self._runtime.dispatcher.count_towards_burst()


class _Relay(observers.Observer):
    def __init__(
        self,
        workload: Callable[[records.Workload], None] | None = None,
        other: Callable[[catalog.Change], None] | None = None,
    ) -> None:
        self._workload, self._other = workload, other

    def workload_changed(self, transition: observers.Transition) -> None:
        if self._workload and (record := transition.new or transition.old):
            self._workload(record)

    def catalog_changed(self, change: catalog.Change) -> None:
        if self._other:
            self._other(change)
