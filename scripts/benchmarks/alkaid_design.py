"""Gives a perceptron's quantized weights and quantizers to alkaid's array tracer, and writes its Verilog."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from alkaid.codegen import RTLModel
from alkaid.trace import FVArray, trace
from alkaid.trace.ops import quantize, relu
from alkaid.types import CombLogic
from onnx import helper, numpy_helper

TOP = "peer"


def apply_quant(node: onnx.NodeProto, x: Any, scale: float, zero_point: float, bits: float) -> Any:
    """QONNX's Quant, for constants and for traced values. It saturates, and rounds ties to even."""
    attributes = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
    signed, fraction = attributes["signed"], -np.log2(scale)
    if zero_point or fraction % 1 or attributes["narrow"] or attributes["rounding_mode"] != b"ROUND":
        raise ValueError(f"{node.name} is no fixed-point quantizer")
    return quantize(x, signed, int(bits - signed - fraction), int(fraction), "SAT", "RND_CONV")


def trace_model(model: Path, input_bits: int, input_integer_bits: int) -> CombLogic:
    """The graph up to its Softmax, for an input of FIXED<input_bits,input_integer_bits>."""
    graph = onnx.load(model).graph
    values: dict[str, Any] = {tensor.name: numpy_helper.to_array(tensor).astype(float) for tensor in graph.initializer}
    port = next(port for port in graph.input if port.name not in values)
    ones = np.ones(port.type.tensor_type.shape.dim[-1].dim_value, int)
    inputs = FVArray.from_kif(ones, ones * (input_integer_bits - 1), ones * (input_bits - input_integer_bits))
    values[port.name] = inputs
    operators = {"MatMul": np.matmul, "Add": np.add, "Relu": relu}
    for node in graph.node:
        operands = [values[name] for name in node.input]
        if node.op_type == "Softmax":
            return trace(inputs, operands[0])
        is_quant = node.op_type == "Quant"
        values[node.output[0]] = apply_quant(node, *operands) if is_quant else operators[node.op_type](*operands)
    raise ValueError(f"{model} has no Softmax")


def write_verilog(logic: CombLogic, folder: Path, latency_cutoff: float, ternary_fuse: bool) -> tuple[list[Path], int]:
    """The design's sources, and its pipeline stages."""
    # A longer pipeline of an earlier run would leave sources behind.
    shutil.rmtree(folder / "src", ignore_errors=True)
    design = RTLModel(logic, folder, TOP, latency_cutoff=latency_cutoff, ternary_fuse=ternary_fuse)
    design.write()
    return sorted((folder / "src").rglob("*.v")), design.latency
