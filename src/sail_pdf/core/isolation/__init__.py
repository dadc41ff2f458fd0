"""Child processes that keep a crash, a hang or a runaway to one page."""
