"""Settle what only a whole document tells: running heads, headings that look like others, and levels.

The start is the kind that the model saw on the page alone, which a block keeps in its style. So the same pages always
give the same result, however often they are settled.
"""
