"""The queue manager: who waits, who runs, and what must be written about it. No I/O, and the clock is handed in.

`manager` is the way in. `placement` is the one place where a workload changes state, `scheduler` decides, and
`lifecycle` turns state and decisions into writes.
"""
