"""Let a UDF take along what it uses of this package, so that a worker needs only our dependencies."""

import sys
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, cast

from pyspark import cloudpickle


def send_code_with_udfs() -> None:
    cloudpickle.register_pickle_by_value(sys.modules["sail_pdf"])
    reducers = cast(Any, cloudpickle.Pickler.dispatch_table)
    reducers[cached_property] = reduce_cached_property  # it holds a lock before Python 3.12
    reducers[type(lru_cache(len))] = reduce_cached_function  # it would be looked up by its name on the worker


def reduce_cached_property(cached: cached_property[Any]) -> tuple[Any, ...]:
    return cached_property, (cached.func,), {"attrname": cached.attrname}


def reduce_cached_function(cached: Any) -> tuple[Any, ...] | str:
    if not cached.__module__.startswith("sail_pdf."):
        return cached.__reduce__()
    return with_cache, (cached.__wrapped__, cached.cache_parameters()["maxsize"])


def with_cache(function: Callable[..., Any], size: int | None) -> Callable[..., Any]:
    return lru_cache(size)(function)
