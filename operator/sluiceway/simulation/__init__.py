"""The queue manager in virtual time: estimated starts, and replays of job traces with their reports.

Nothing here uses the network, an event loop or the real clock.
"""
