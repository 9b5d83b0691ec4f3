"""Write the graph of six BERT layers, without weights, that `recalld.inference.multilingual` fills."""

from collections.abc import Iterator
from functools import partial

import onnx
from onnx import NodeProto, TensorProto, helper

from recalld.inference.multilingual import EPSILON, HALF, HEADS, LAYERS_FILE, WIDTH, layer_weights, quantised

# onnxruntime's own operators, into which it would fuse an exported BERT.
_fused = partial(helper.make_node, domain="com.microsoft")


def main() -> None:
    nodes = [node for layer in range(HALF) for node in _layer(layer, f"{layer - 1}.down_norm" if layer else "states")]
    source, result = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "length", WIDTH])
        for name in ("states", nodes[-1].output[0])
    )
    weights = [_left_out(name, each) for name, each in quantised(layer_weights(0)).items()]
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph(nodes, "layers", [source], [result], weights)
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), LAYERS_FILE.path)
    LAYERS_FILE.write_manifest([])


def _layer(layer: int, states: str) -> Iterator[NodeProto]:
    def name(part: str) -> str:
        return f"{layer}.{part}"

    def linear(part: str, source: str) -> NodeProto:
        inputs = [source, name(f"{part}.weight"), name(f"{part}.weight.scale"), "", name(f"{part}.bias")]
        return _fused("DynamicQuantizeMatMul", inputs, [name(part)])

    def add_and_norm(part: str, skipped: str) -> NodeProto:
        inputs = [name(part), skipped, name(f"{part}_norm.weight"), name(f"{part}_norm.bias")]
        return _fused("SkipLayerNormalization", inputs, [name(f"{part}_norm")], epsilon=EPSILON)

    rounded, scale, zero = map(name, ("rounded", "scale", "zero"))
    weight, bias, scales = (name(f"attention.{each}") for each in ("weight", "bias", "weight.scale"))
    yield helper.make_node("DynamicQuantizeLinear", [states], [rounded, scale, zero])
    yield _fused("QAttention", [rounded, weight, bias, scale, scales, "", zero], [name("attention")], num_heads=HEADS)
    yield linear("mix", name("attention"))
    yield add_and_norm("mix", states)
    yield linear("up", name("mix_norm"))
    yield _fused("Gelu", [name("up")], [name("gelu")])
    yield linear("down", name("gelu"))
    yield add_and_norm("down", name("mix_norm"))


def _left_out(name: str, array) -> TensorProto:
    tensor = TensorProto(name=name, dims=array.shape, data_type=helper.np_dtype_to_tensor_dtype(array.dtype))
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="given when a session opens")
    return tensor


if __name__ == "__main__":
    main()
