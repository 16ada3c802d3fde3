"""Why one workload waits. `explanation` puts the answer together, and each other module gives one part of it."""
