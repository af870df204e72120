"""Club aliases, competitions and pinned timestamp roots."""
