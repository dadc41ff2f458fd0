"""The search page's HTML, style and scripts."""
