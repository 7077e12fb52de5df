"""Running a function once, to record what it computes."""
