"""Work that no request waits for: jobs and the scheduler's pass."""
