"""The queue manager: who waits, who runs, and what must be written about it. No I/O, and the clock is handed in.

`manager` is the way in, and `view` is for those that only read. One admission goes this way (docs/develop/tour.md):

1. `manager.observe` takes in a Workload, and `sync.accounting.update` makes it pending in its ClusterQueue.
2. `scheduler.cycle`, the fast form of `scheduler.reference`, nominates each queue's head and orders them.
3. `scheduler.decisions.admit` charges its quota, in memory.
4. `lifecycle.workload_writes` turns that into a status patch, which the caller sends.
5. After `manager.written`, `manager.may_start` lets the job start.

The words, beyond those of Kueue's API:

record             A Workload as it is stored, in compact form.
tree               The Cohorts and ClusterQueues that can lend to each other. A queue with no cohort is a tree of one.
pair               A flavor and a resource: the thing that has a quota.
charge             The quota that a workload holds. It is *assumed* until its admission is stored.
pass, round        Scheduling a tree until nothing more can start; and one turn for each of its queues.
head               The workload that a ClusterQueue puts forward in a round.
starter            A queue's first workload that can start.
nomination         The flavors that a head would get, and the victims that it would preempt.
victim             A workload that is preempted to make room for another.
held quota         What is kept for a preemptor while its victims stop.
actual, planned    A tree's usage now, and once those victims have gone and their preemptors run.
trial              A copy of a tree's usage on which something is tried out.
equivalence class  The pending workloads of a queue that ask for the same, and are tried as one.
inadmissible       Tried, did not fit, and set aside until something changes. The other pending ones are *active*.
rule               What a policy adds to Kueue's scheduling.
hold               What a rule keeps for a waiting workload from some time on.
claim              The capacity on nodes that a workload's place takes. `topology` has the other words about nodes.
ledger             What was used, by day. An *account* is one LocalQueue's part of it, and a *tally* a sum over it.
report             What a job's controller says of the job: ready, stopped, finished.
"""
