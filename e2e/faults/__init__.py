"""Two operator replicas on a real control plane, a steady load of jobs, the faults done to them, and the checker."""
