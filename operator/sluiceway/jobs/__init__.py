"""What a job needs from the queues, and what an admission means for the job. No I/O.

`kinds` reads each kind of job, `workload` makes its Workload, and `pods` deals with its Pods. `planners` turn the
present state into the next writes (`plans`), and `webhooks` change or refuse requests. The modules beside these
folders are what all of them use.
"""
