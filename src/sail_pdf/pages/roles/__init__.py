"""Tell what each block of text is for, by comparing it with the rest of its document.

Only a block's text, box and type count, never the role that it had. So the same pages always give the same result.
"""
