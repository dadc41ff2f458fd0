"""Makes labelled pages, and trains the layout model on them. See docs/layout.md."""
