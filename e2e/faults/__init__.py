"""Two operator replicas on a real API server, a steady load of Jobs, the faults done to them, and the judge of it."""
