"""What a QueuePolicy or a setting adds to Kueue's rules: what may start, in what order, and who is safe.

Each is a `state.rule.Rule`, and the scheduler knows none of them by name. `in_force` says which apply where.
"""
