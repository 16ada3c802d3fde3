"""What a workload asks for, and what it is charged."""
