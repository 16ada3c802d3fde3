"""Every number by which scheduling departs from trying everything. None depends on load, a cache or a pause."""

# In a tree of more ClusterQueues than this, a failed head costs its queue no round, and fair sharing is damped.
FEW_QUEUES = 8

# In a smaller tree, a queue loses at most this many rounds of a pass to heads that fail.
FUTILE_TURNS = 16

# In a larger one, the order is worked out afresh for this many heads of a round, and then once for all the rest.
HEADS_CHOSEN_SINGLY = 8

# A workload whose pod sets get in each other's way is tried with at most this many choices of flavors.
FLAVOR_SCANS = 64

# The holds of this many queues, those blocked longest, bind the whole tree. The others bind only their own queues.
BINDING_QUEUES = 8

# A preemptor takes the first victims found, and not those of the cheapest place, if it needs more nodes than this.
HOSTS_TO_CLEAR = 256
# That place is chosen among this many candidates.
CANDIDATES_BY_PLACE = 2000

# Where losses are weighed, victims of one priority are compared this many at a time, the newest first.
CANDIDATES_BY_LOSS = 2000

# At most this many sets of victims are chosen by place, each without those that could not be preempted or moved.
SETS_BY_PLACE = 4
# A workload must fit beside this many of the next starts of Reservations in its tree.
NEXT_STARTS = 16
# And beside this many of the later ones at which more is set aside than at any before.
FULLER_STARTS = 16
