from .chunking import chunk_pages as chunk_pages
from .embedding import embed as embed
from .extracting import fields as fields
from .extracting import table_values as table_values
from .markdown import to_markdown as to_markdown
from .reading import read_pages as read_pages
from .sql import register as register
