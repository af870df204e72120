"""Files and feeds in, typed rows out."""
