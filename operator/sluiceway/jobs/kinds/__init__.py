"""How each kind of job is read and edited: the descriptions in `kinds.yaml`, and a module for a kind that needs code.

What is true of one kind goes here. When a job starts or stops is for `planners`.
"""
