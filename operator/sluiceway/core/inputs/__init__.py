"""What the manager is told, apart from Workloads: the other stored objects, and the reports of job controllers."""
