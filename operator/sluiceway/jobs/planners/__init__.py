"""The life of each sort of job. A planner turns the present state into the next writes, and makes none of them.

Only planners go here, and the steps that several of them share.
"""
