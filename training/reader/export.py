"""Writes the trained network as an ONNX file with int8 weights."""

import tempfile
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Tokenizer
from torch import Tensor, nn

from training.reader.network import REACH, Network


class _OneInput(nn.Module):
    """The network for a single input without padding, with the terms of each distance worked out beforehand."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        with torch.no_grad():
            self.terms = [tuple(map(torch.clone, layer.position_terms(network.positions))) for layer in network.layers]

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        return self.network.run(ids, self.terms, REACH, None)


def export(network: Network, tokenizer: Tokenizer, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    with tempfile.TemporaryDirectory() as scratch:
        torch.onnx.export(
            _OneInput(network.eval()),
            (torch.ones(1, 12, dtype=torch.int64),),
            whole := Path(scratch) / "whole.onnx",
            input_names=["ids"],
            output_names=["tokens", "relations"],
            dynamic_axes={"ids": {1: "length"}, "tokens": {1: "length"}},
            opset_version=20,
            dynamo=False,
        )
        # Seven bits, because full ones overflow on processors without VNNI. The position terms stay as floats.
        quantize_dynamic(
            whole,
            folder / "network.onnx",
            op_types_to_quantize=["MatMul"],
            nodes_to_exclude=_position_products(whole),
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )


def _position_products(model: Path) -> list[str]:
    graph = onnx.load(model).graph
    flat = {each.name for each in graph.initializer if len(each.dims) == 2}
    return [node.name for node in graph.node if node.op_type == "MatMul" and node.input[1] not in flat]
