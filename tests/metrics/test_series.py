"""Named cases, through the text of a scrape."""

import math

import pytest
from prometheus_client.parser import text_string_to_metric_families

from sluiceway.api import config
from sluiceway.core import view
from sluiceway.core.inputs import job_report
from sluiceway.metrics import collector
from tests.core import builders, driver
from tests.core.builders import cluster_queue, cohort, local_queue, owned, policy, queue, workload
from tests.metrics.reading import nonzero, parse, scrape, text

PREEMPTS = {"preemption": {"withinClusterQueue": "LowerPriority"}}


def test_guaranteed_and_max_follow_the_limits():
    world = driver.World(
        cluster_queue("a", {"cpu": (10, 5, 4)}, cohortName="eng"), cluster_queue("b", {"cpu": 6}, cohortName="eng")
    )
    assert {labels[:2]: n for labels, n in nonzero(scrape(world)["yunikorn_queue_resource"]).items()} == {
        ("root.eng.a", "guaranteed"): 10000,
        ("root.eng.a", "max"): 15000,
        ("root.eng.b", "guaranteed"): 6000,
        ("root.eng.b", "max"): 10000,
        ("root.eng", "guaranteed"): 16000,
        ("root.eng", "max"): 16000,
        ("root", "max"): 16000,
    }


def test_paths_stay_apart():
    world = driver.World(
        cluster_queue("ml", {"cpu": 1}),
        cluster_queue("gpu", {"cpu": 2}, cohortName="ml"),
        cluster_queue("ml.gpu", {"cpu": 3}),
        cluster_queue("ml-gpu", {"cpu": 4}),
        cohort("x", parentName="y"),
        cohort("y", parentName="x"),
        cluster_queue("lost", {"cpu": 5}, cohortName="x"),
        sluiceway={"metrics": {"yunikornLegacyNames": True}},
    )
    scraped = scrape(world)
    paths = {path for path, _ in scraped["yunikorn_queue_app"]}
    assert paths == {f"root.{path}" for path in ("ml@queue", "ml.gpu", "ml_dot_gpu", "ml-gpu", "lost", "@unplaced@")}
    assert scraped["yunikorn_root_ml_dot_gpu_queue_resource"]["guaranteed", "vcore"] == 3000
    assert scraped["yunikorn_root_queue_resource"]["max", "vcore"] == 15000
    assert scraped["yunikorn_root_ml_gpu_queue_app"]["running",] == 0
    assert scraped["sluiceway_cluster_queue_inactive"] == {("lost", "CohortCycle"): 1}


def test_a_preemption_shows_while_its_victim_stops_and_is_counted_once():
    world = driver.World(*queue("q", {"cpu": 2}, **PREEMPTS), owned(workload("low", "q", 2)))
    world.stubborn.add("low")
    world.apply(workload("high", "q", 1, priority=1))
    scraped = scrape(world)
    assert scraped["yunikorn_queue_resource"]["root", "preempting", "vcore"] == 2000
    assert nonzero(scraped["yunikorn_queue_app"]) == {("root.q", "resuming"): 1, ("root.q", "accepted"): 1}
    assert scraped["sluiceway_waiting_workloads"] == {("q", "Preempting"): 1}
    world.wait(7)
    world.let_stop("low")
    scraped = scrape(world)
    assert scraped["yunikorn_queue_resource"]["root", "preempting", "vcore"] == 0
    assert scraped["kueue_preempted_workloads_total"] == {("q", "InClusterQueue"): 1}
    assert scraped["kueue_workload_eviction_latency_seconds_sum"] == {("q", "Preempted"): 7}
    assert scraped["yunikorn_scheduler_trypreemption_latency_milliseconds_count"][()] >= 1

    world.finish("high")
    world.apply(workload("higher", "q", 1, priority=1))
    scraped = scrape(world)
    assert scraped["kueue_evicted_workloads_total"] == {("q", "Preempted", "", ""): 2}
    assert scraped["kueue_evicted_workloads_once_total"] == {("q", "Preempted", "", ""): 1}
    events = {("q", "admitted"): 4, ("q", "finished"): 1, ("q", "preempted"): 2, ("q", "evicted"): 0}
    assert scraped["sluiceway_workload_events_total"] == events


def test_a_head_that_yields_to_another_preemptor_is_a_skip():
    reclaims = {"cohortName": "all", "preemption": {"reclaimWithinCohort": "Any"}}
    queues = (each for name in "abc" for each in queue(name, {"cpu": 1}, **reclaims))
    world = driver.World(*queues, owned(workload("borrower", "c", 3)))
    world.create(workload("first", "a"), workload("second", "b"))
    world.deliver()
    skips = {}
    while not skips and world.manager.schedule(1):
        skips = nonzero(scrape(world)["kueue_admission_cycle_preemption_skips"])
    assert skips == {("b",): 1}
    world.settle()
    assert not nonzero(scrape(world)["kueue_admission_cycle_preemption_skips"])


def test_waits_are_observed_in_the_right_buckets():
    world = driver.World(*queue("q", {"cpu": 1}), workload("first", "q"), workload("second", "q"))
    world.wait(20)
    assert scrape(world)["sluiceway_oldest_waiting_seconds"]["q",] == 20
    world.finish("first")
    scraped = scrape(world)
    buckets = {labels[-1]: n for labels, n in scraped["kueue_admission_wait_time_seconds_bucket"].items()}
    assert " ".join(buckets) == "1 2.5 5 10 20 40 80 160 320 640 1280 2560 5120 10240 20480 40960 +Inf"
    assert (buckets["1"], buckets["10"], buckets["20"], buckets["+Inf"]) == (1, 1, 2, 2)
    assert len(scraped["kueue_local_queue_admission_wait_time_seconds_bucket"]) == 15
    assert scraped["kueue_admission_wait_time_seconds_sum"] == {("q", ""): 20}
    assert scraped["sluiceway_oldest_waiting_seconds"]["q",] == 0
    assert not scraped["kueue_admission_checks_wait_time_seconds_count"]


def checked_world():
    world = driver.World(builders.manifest("AdmissionCheck", "check", spec={"controllerName": "x"}))
    world.set_condition("AdmissionCheck", "check", "Active")
    strategy = {"admissionChecks": [{"name": "check"}]}
    world.apply(*queue("q", {"cpu": 1}, admissionChecksStrategy=strategy), workload("w", "q"))
    return world


def answer(world, state):
    (check,) = world.status("Workload", "w")["admissionChecks"]
    world.patch("Workload", "w", {"status": {"admissionChecks": [check | {"state": state}]}})
    world.settle()
    return scrape(world)


def test_quota_that_awaits_a_check_is_reserved_and_not_used():
    world = checked_world()
    world.wait(9)
    scraped = scrape(world)
    assert scraped["kueue_cluster_queue_resource_reservation"] == {("", "q", "default", "cpu"): 1}
    assert scraped["kueue_cluster_queue_resource_usage"] == {("", "q", "default", "cpu"): 0}
    assert scraped["sluiceway_waiting_workloads"] == {("q", "AdmissionChecks"): 1}
    assert not scraped["kueue_admitted_workloads_total"]
    assert answer(world, "Ready")["kueue_admission_checks_wait_time_seconds_sum"] == {("q", ""): 9}


def test_a_rejected_check_rejects_once():
    scraped = answer(checked_world(), "Rejected")
    assert nonzero(scraped["yunikorn_queue_app"]) == {("root.q", "rejected"): 1}
    assert scraped["kueue_evicted_workloads_total"] == {("q", "Deactivated", "AdmissionCheck", ""): 1}
    assert not scraped["kueue_workload_eviction_latency_seconds_count"]


def test_readiness_and_its_timeout():
    waiting = {"timeout": "30s", "recoveryTimeout": "10s"}
    world = driver.World(*queue("q", {"cpu": 2}), owned(workload("slow", "q")), waitForPodsReady=waiting)
    world.apply(owned(workload("quick", "q")))
    world.wait(4)
    world.manager.report(world.workload("quick")["metadata"]["uid"], job_report.JobReport(stopped=False, ready=True))
    world.settle()
    world.wait(30)
    assert scrape(world)["kueue_evicted_workloads_total"] == {("q", "PodsReadyTimeout", "WaitForStart", ""): 1}
    world.edit("ClusterQueue", "q", stopPolicy="HoldAndDrain")
    scraped = scrape(world)
    assert scraped["kueue_ready_wait_time_seconds_sum"] == {("q", ""): 4}
    assert scraped["kueue_admitted_until_ready_wait_time_seconds_sum"] == {("q", ""): 4}
    assert scraped["kueue_pods_ready_to_evicted_time_seconds_sum"] == {("q", "ClusterQueueStopped", ""): 30}


def test_failed_rises_only_once_the_pods_have_stopped():
    world = driver.World(*queue("q", {"cpu": 1}), owned(workload("w", "q", maximumExecutionTimeSeconds=5)))
    world.stubborn.add("w")
    world.wait(10)
    assert nonzero(scrape(world)["yunikorn_queue_app"]) == {("root.q", "failing"): 1}
    world.let_stop("w")
    world.delete("Workload", "w")
    world.settle()
    assert nonzero(scrape(world)["yunikorn_queue_app"]) == {("root.q", "failed"): 1}


def test_resource_seconds():
    world = driver.World(*queue("q", {"cpu": 4}), workload("w", "q", {"cpu": "1500m"}))
    world.wait(10)
    world.finish("w")
    world.wait(100)
    assert scrape(world)["sluiceway_local_queue_resource_seconds_total"] == {("q", "team/q", "default", "cpu"): 15}


def test_recent_usage():
    scope = {"admissionMode": "UsageBasedAdmissionFairSharing"}
    sharing = {"usageHalfLifeTime": "10s", "usageSamplingInterval": "10s"}
    world = driver.World(
        *queue("q", {"cpu": 4}, admissionScope=scope), workload("w", "q", 4), admissionFairSharing=sharing
    )
    assert scrape(world)["kueue_local_queue_admission_fair_sharing_usage"] == {("q", "team", "q"): 2}


def test_limits_and_reservations():
    limits = {"queue": {"runningWorkloads": 3}, "perLocalQueue": {"resources": {"cpu": "4500m"}}}
    rules = policy("q", backfill={"reserveAfterSeconds": 0}, limits=limits)
    world = driver.World(*queue("q", {"cpu": 4}), rules, workload("first", "q", 1, maximumExecutionTimeSeconds=100))
    started = world.now
    world.edit("QueuePolicy", "q", limits={"perLocalQueue": {"resources": {"cpu": "5500m"}}})
    world.apply(workload("big", "q", 4))
    scraped = scrape(world)
    assert nonzero(scraped["yunikorn_queue_resource"])["root.q", "maxRunningApps", "apps"] == 3
    assert scraped["sluiceway_queue_policy_info"] == {("q", "q"): 1}
    assert scraped["sluiceway_running_workloads_limit"] == {("q", "queue"): 3}
    assert scraped["sluiceway_resource_limit"] == {("q", "perLocalQueue", "cpu"): 5.5}
    assert scraped["sluiceway_backfill_start_time_seconds"] == {("q",): started + 100}
    assert scraped["sluiceway_backfill_reserved_resources"] == {("q", "default", "cpu"): 4}
    world.finish("first")
    assert not scrape(world)["sluiceway_backfill_start_time_seconds"]


def test_a_deleted_queue_keeps_only_yunikorns_counter():
    world = driver.World(*queue("doomed", {"cpu": 1}, cohortName="doomed-too"), workload("w", "doomed"))
    world.finish("w")
    scrape(world)
    for kind in ("ClusterQueue", "LocalQueue"):
        world.delete(kind, "doomed")
    world.settle()
    left = [line for line in text(world.manager).splitlines() if "doomed" in line]
    assert left == ['yunikorn_queue_app_total{queue="root.doomed-too.doomed",state="completed"} 1.0']


def test_a_restart_counts_what_is_live_and_not_what_had_ended():
    world = driver.World(
        *queue("q", {"cpu": 1}), workload("done", "q"), workload("runs", "q"), workload("lost", "typo")
    )
    world.finish("done")
    world.restart()
    world.settle()
    scraped = scrape(world)
    assert scraped["yunikorn_scheduler_application_submission_total"] == {
        ("new",): 2,
        ("accepted",): 1,
        ("rejected",): 0,
    }
    assert not scraped["yunikorn_queue_app_total"] and not scraped["kueue_admitted_workloads_total"]
    assert scraped["sluiceway_waiting_workloads"] == {("", "NoQueue"): 1}


def test_a_follower_counts_nothing_and_a_former_leader_keeps_its_counts():
    world = driver.World(*queue("q", {"cpu": 1}), workload("w", "q"))
    world.manager.stand_down()
    world.set_condition("Workload", "w", "Finished", reason="Succeeded")
    world.deliver()
    scraped = text(world.manager)
    assert 'kueue_finished_workloads{cluster_queue="q",replica_role="follower"} 1' in scraped
    assert 'kueue_admitted_workloads_total{cluster_queue="q",priority_class="",replica_role="leader"} 1' in scraped
    assert "kueue_finished_workloads_total" not in scraped and "yunikorn_" not in scraped


def test_half_a_cluster_is_not_reported():
    scraped = parse(text(driver.World(*queue("q", {"cpu": 1})).manager, synced=False, synced_once=False))
    assert scraped["sluiceway_synced"] == {(): 0} and "kueue_pending_workloads" not in scraped


@pytest.mark.parametrize(
    ("block", "served"),
    [
        ({"enable": False}, set()),
        ({"enable": True}, {"plain", "chosen"}),
        ({"enable": True, "localQueueSelector": {"matchLabels": {"metrics": "on"}}}, {"chosen"}),
    ],
)
def test_local_queue_metrics_follow_their_setting(block, served):
    chosen = driver.merged(local_queue("chosen", "q"), {"metadata": {"labels": {"metrics": "on"}}})
    manifests = cluster_queue("q", {"cpu": 2}), local_queue("plain", "q"), chosen
    world = driver.World(
        *manifests, workload("a", "plain"), workload("b", "chosen"), metrics={"localQueueMetrics": block}
    )
    lines = [line for line in text(world.manager).splitlines() if "_local_queue_" in line.partition("{")[0]]
    assert {name for name in ("plain", "chosen") if any(f'{name}"' in line for line in lines)} == served
    assert len(scrape(world)["sluiceway_pending_workloads"]) == 4


def test_each_family_has_a_switch():
    names = [*collector.FAMILIES, "process"]
    manifests = *queue("q", {"cpu": 1}), workload("w", "q")
    assert not text(driver.World(*manifests, sluiceway={"metrics": {"disabledFamilies": names}}).manager)
    world = driver.World(*manifests, sluiceway={"metrics": {"disabledFamilies": ["kueue_admitted_workloads_total"]}})
    assert scrape(driver.World(*manifests)).keys() - scrape(world).keys() == {"kueue_admitted_workloads_total"}


def test_a_feature_gate_turns_its_families_off():
    manifests = queue("q", {"cpu": 1})
    world = driver.World(*manifests, featureGates={"MetricsForCohorts": False})
    assert scrape(driver.World(*manifests)).keys() - scrape(world).keys() == {"kueue_cluster_queue_info"}


def test_an_unknown_family_is_refused():
    with pytest.raises(config.ConfigError, match=r"'kueue_pending_workload'; did you mean kueue_pending_workloads\?"):
        driver.World(sluiceway={"metrics": {"disabledFamilies": ["kueue_pending_workload"]}})


def test_users_text_stays_a_label_value():
    odd = 'a"} 1\nkueue_fake{x="\\n%s'
    world = driver.World(*queue("q", {"cpu": 1}), workload("w", "q", {odd: 2}))
    samples = [each for family in text_string_to_metric_families(text(world.manager)) for each in family.samples]
    values = {(each.name, each.labels.get("resource")): each.value for each in samples}
    assert values["kueue_cluster_queue_resource_pending", odd] == 2
    assert values["kueue_cluster_queue_lending_limit", "cpu"] == math.inf
    assert "kueue_fake" not in {name for name, _ in values}


def test_kueues_switch_for_the_resource_gauges():
    served = text(driver.World(*queue("q", {"cpu": 1}), metrics={"enableClusterQueueResources": False}).manager)
    assert "kueue_cluster_queue_status" in served
    assert "kueue_cluster_queue_nominal_quota" not in served


def test_a_queue_with_a_reservation_for_each_local_queue_reports_the_first():
    rules = policy("q", backfill={"reserveAfterSeconds": 0}, limits={"perLocalQueue": {"runningWorkloads": 9}})
    world = driver.World(*queue("q", {"cpu": 4}), local_queue("other", "q"), rules)
    world.apply(
        workload("first", "q", 3, maximumExecutionTimeSeconds=100), workload("a", "q", 2), workload("b", "other", 2)
    )
    assert len(view.reservations(world.manager.forest.queues["q"].tree)) == 2
    assert scrape(world)["sluiceway_backfill_reserved_resources"] == {("q", "default", "cpu"): 2}
