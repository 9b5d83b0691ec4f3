"""Opens an ONNX model in the way that suits a service."""

from pathlib import Path

import onnxruntime


def open_session(model: Path) -> onnxruntime.InferenceSession:
    """Return a session that runs each input on one core, and may be called from many threads."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # The arena and the memory plans would keep the most memory they ever needed for good.
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
