"""From a job to its Workload, and from that Workload's admission back to pod templates, whatever the kind."""
