"""The `prekick` command: options in, terminal output out, no logic."""
