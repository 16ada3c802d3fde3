"""Nodes, what is taken from them, and where pods go. Nothing here knows of queues or quota.

host       A Node, and what is taken from it.
domain     The hosts that agree on a level of a Topology, and on every wider one.
claim      The capacity that a workload's topologyAssignment takes, whether or not its Pods exist.
demand     What one pod set asks of nodes.
room       How many pods, or slices, of one demand each domain could take.
problem    The pod sets of one workload that need places, with their flavors and counts.
spread     A number of pods for each host.
"""
