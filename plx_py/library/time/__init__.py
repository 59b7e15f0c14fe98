"""Date, Time and durations."""
