from .core.errors import Error as Error
from .core.spark.sessions import local_spark as local_spark
from .ocr.api import write_pages as write_pages
from .review.api import write_review as write_review
from .search.build.api import write_index as write_index
from .search.query.querying import SearchIndex as SearchIndex
from .searchable.api import write_searchable as write_searchable
from .serve.api import serving as serving
