"""The controllers of the admission checks in `sluiceway.checks`. None watches anything until it has a check to answer.

A controller is one module, built from `served_checks`, `lazy_watch` and `check_states`, and started in `wiring`.
"""
