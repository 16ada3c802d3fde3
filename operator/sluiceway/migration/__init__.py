"""The move from Kueue and the way back, each as a list of steps that can be printed, run, and run again."""
