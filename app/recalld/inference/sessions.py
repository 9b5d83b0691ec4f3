"""Opens an ONNX model in the way that suits a service."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray


def open_session(model: Path, weights: Mapping[str, NDArray[Any]] | None = None) -> onnxruntime.InferenceSession:
    """Return a session that runs each input on one core, and may be called from many threads.

    `weights` are those that the file leaves out. The session copies them.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # The arena and the memory plans would keep the most memory they ever needed for good.
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    if weights:
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(each) for each in weights.values()]
        options.add_external_initializers(list(weights), values)
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
