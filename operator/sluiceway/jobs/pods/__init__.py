"""What is done to the Pods of any job: reading their state, gating, placing and charging them, seeing them gone."""
