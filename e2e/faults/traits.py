"""The features that a job of the soak asks for. Each is drawn by itself, so that all pairs come up."""

import time

from e2e.faults import features, prerequisites, submissions
from sluiceway.api import times

SWEEP = {"sluiceway.dev/sweep": "sweep"}
SWEEP_LIMIT = {"sluiceway.dev/sweep-limit": "2"}
RESUMES = {"sluiceway.dev/checkpoint": "1s"}


def give(job, pick):
    job.user = pick.choice(features.USERS)
    job.local_queue += pick.choice(("", features.SPARE))
    job.labels[features.PURPOSE] = pick.choice(features.PURPOSES)
    if pick.random() < 0.4:
        job.annotations |= RESUMES
        job.run_seconds += pick.choice((0, 2))  # long enough to have had its turn
    if pick.random() < 0.15:
        job.annotations["sluiceway.dev/at-own-risk"] = "true"
    if pick.random() < 0.2:
        job.labels |= SWEEP
        job.annotations |= SWEEP_LIMIT
    if pick.random() < 0.05:
        job.annotations[prerequisites.NOT_BEFORE] = times.stamp(int(time.time()) + pick.randint(2, 10))
    if pick.random() < 0.2 and job.queue in features.QUEUES:
        job.claims = [{"name": features.CLAIM, "resourceClaimTemplateName": features.CLAIM}]
    if pick.random() < 0.2 and type(job) is submissions.Job and job.count > 1:
        job.annotations["kueue.x-k8s.io/job-min-parallelism"] = "1"
