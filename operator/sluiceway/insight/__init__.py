"""What the queues look like, and why a workload waits, as data. No I/O, and no terminal or page.

A `situation` runs the operator's own manager over stored objects. `reports` and `explain` read it, and
answer in the forms of `shapes`, which are also the commands' JSON.

An answer is for a reader, who may not read every namespace. Whatever speaks of another workload goes through `naming`
or `rows.some`, and an operator's message that can name one through `quotes`.
"""
