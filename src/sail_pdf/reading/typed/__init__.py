"""Glyphs in, words out, whatever order the file stores them in."""
