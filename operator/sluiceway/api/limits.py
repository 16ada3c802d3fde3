"""The largest input that Sluiceway takes. docs/reference/limits.md says what happens beyond each."""

NESTING = 100  # levels of maps and lists in one object
COHORT_LEVELS = 32  # Cohorts from a tree's root down to a ClusterQueue
RESERVATIONS = 1000  # that have not ended
RESOURCE_NAMES = 256  # different ones in one workload: as many as a ClusterQueue can cover
# Containers, requests, limits, tolerations, node selector entries and node affinity terms, over all pod sets.
POD_ENTRIES = 2048
PLACED_LEAVES = 100_000  # hosts, or other domains of the last level, in one pod set's topologyAssignment
OUT_OF_STOCK_FLAVORS = 64  # that a workload remembers: as many as a resource group can have
POD_RULES = 32  # required pod affinity and anti-affinity terms and spread constraints, in one workload that is placed
PODS_SELECTED = 20_000  # that those terms and constraints make placement look at, together
HOST_PORTS = 32  # and inline disks, of one pod, that placement minds
DEVICE_SELECTIONS = 64  # different requests with selectors or alternatives that are counted node by node
NODE_FAILURES = 1024  # that a Topology remembers
AVOIDED_NODES = 64  # that a workload remembers
CLAIM_TEMPLATES = 16  # different ones in one workload
SELECTOR_TOKENS = 2000  # of a DRA selector
SELECTOR_DEPTH = 40  # of its operators, calls and brackets
SELECTOR_STEPS = 25_000  # over all device models: for one workload's templates, one DeviceClass, or all selections
DEVICE_ATTRIBUTE_VALUES = 32  # different ones of an attribute that selectors are held to
USAGE_ENTRIES = 400  # in one UsageRecord: so many fit into etcd with the longest names and amounts
USAGE_USERS = 20_000  # in one LocalQueue's month
USER_CHARACTERS = 253  # of a submitter's name
USERS_WITH_SERIES = 20  # for each budget: those who have used most of it
PAST_RUNS = 8  # that a workload remembers until the ledger has them
TIMELINE_SPANS = 16  # waits and runs that a Workload keeps of those that the history has
UNSTORED_SPANS = 64  # and of those that it does not have yet
RUN_NODES = 1024  # that the history names for one run
RESOURCE_CHARACTERS = 317  # of a resource's name
HISTORY_LABELS = 16
SMALLEST_BATCH_BYTES = 8192  # what a HistoryBatch counts as at least, which bounds their number
FILE_BYTES = 512 * 2**20  # of a file that `simulate` reads, once unpacked
FILE_LINES = 20_000_000
DESCRIBED_NODES = 20_000  # in all the Racks of a simulation or a sandbox
ROW_CHARACTERS = 2**20  # of one job in a CSV or SWF trace
SERIES_WITHOUT_QUOTA = 32  # for each queue, the requested resources that no quota covers and that get series
