"""Reservations: quota and nodes that are set aside for some time, for somebody or for maintenance.

1. While one is active, the running workloads that it names are *covered* by it, the oldest first. What is covered does
   not count against their queue's quota. All other work must fit into what is left of the cohort tree's total.
2. A workload is *firm* unless it can resume or accepts the risk. A firm one starts only if it ends before, or fits
   beside, each start that is ahead. The others are held back only shortly before a start, and are evicted first.
3. Whatever is still in the way is evicted, early enough for its Pods to stop.

Nothing of this is stored. It follows from the Reservations, the admissions and the time.
"""
