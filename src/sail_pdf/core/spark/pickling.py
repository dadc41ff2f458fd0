"""Let a UDF take along what it uses of this package, so that a worker needs only our dependencies.

An engine in this process has our code already, and sending it along would take longer than most small queries.
"""

import io
import pickle
import sys
from collections.abc import Callable
from functools import cached_property, lru_cache
from types import FunctionType
from typing import Any, TypeVar, cast

from pyspark import cloudpickle
from pyspark.sql import SparkSession

from .sessions import is_embedded

Udf = TypeVar("Udf", bound=Callable[[Any], Any])
CachedFunction = type(lru_cache(len))
NAMED = (FunctionType, type, CachedFunction)


class ByName(cloudpickle.Pickler):
    """Pickles our functions and classes as their names, wherever those lead back to them."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, NAMED) and str(value.__module__).startswith("sail_pdf."):
            name = value.__qualname__
            if getattr(sys.modules.get(value.__module__), name, None) is value:
                return name
        return super().reducer_override(value)


def pickled_for(spark: SparkSession, value: object) -> bytes:
    if not is_embedded(spark):
        return cloudpickle.dumps(value)
    ByName(pickled := io.BytesIO()).dump(value)
    return pickled.getvalue()


def udf_for(spark: SparkSession, udf: Udf) -> Udf:
    """Give what to hand to `mapInArrow` or `applyInArrow` in place of a function of ours."""
    send_code_with_udfs()
    if not is_embedded(spark):
        return udf
    pickled = pickled_for(spark, udf)
    return cast(Udf, lambda rows: pickle.loads(pickled)(rows))


def send_code_with_udfs() -> None:
    cloudpickle.register_pickle_by_value(sys.modules["sail_pdf"])
    reducers = cast(Any, cloudpickle.Pickler.dispatch_table)
    reducers[cached_property] = reduce_cached_property  # it holds a lock before Python 3.12
    reducers[CachedFunction] = reduce_cached_function  # it would be looked up by its name on the worker


def reduce_cached_property(cached: cached_property[Any]) -> tuple[Any, ...]:
    return cached_property, (cached.func,), {"attrname": cached.attrname}


def reduce_cached_function(cached: Any) -> tuple[Any, ...] | str:
    if not cached.__module__.startswith("sail_pdf."):
        return cached.__reduce__()
    return with_cache, (cached.__wrapped__, cached.cache_parameters()["maxsize"])


def with_cache(function: Callable[..., Any], size: int | None) -> Callable[..., Any]:
    return lru_cache(size)(function)
