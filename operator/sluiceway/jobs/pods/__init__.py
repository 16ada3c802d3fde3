"""What is done to the Pods of any job: reading their state, sending them to nodes, charging them, seeing them gone."""
