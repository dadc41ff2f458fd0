"""The one place that loads onnxruntime."""

import os
from types import ModuleType


def load_onnxruntime() -> ModuleType:
    """Import it with its telemetry off: otherwise the import itself writes a device id and queues events."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime
