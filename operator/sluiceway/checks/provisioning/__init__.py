"""Holding a reserved workload back until a node autoscaler has made its nodes.

stored    The ProvisioningRequests and PodTemplates that exist.
requests  What is asked of the autoscaler.
answers   What its answer means for the check.
plans     The writes that follow.
"""
