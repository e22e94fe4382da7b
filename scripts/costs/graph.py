"""Writes ONNX models."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

QONNX = "qonnx.custom_op.general"
INPUT = "x"


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: Any, element: type = np.float32) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value, element), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def node(self, op: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """Inputs that are not names become float constants."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        name = f"{op}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, names, [name], name, domain=domain, **attributes))
        return name

    def quant(self, x: Any, scale: Any, bits: int, signed: bool, narrow: bool = False) -> str:
        if signed and bits == 1:
            return self.node("BipolarQuant", x, scale, domain=QONNX)
        return self.node("Quant", x, scale, 0, bits, domain=QONNX, signed=int(signed), narrow=int(narrow))

    def qdq(self, x: str, scale: float, zero_point: int) -> str:
        zero = self.constant(zero_point, np.int8)
        return self.node("DequantizeLinear", self.node("QuantizeLinear", x, scale, zero), scale, zero)

    def save(self, path: Path, frame: Sequence[int], output: str) -> None:
        x = helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, [1, *frame])
        y = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "generated", [x], [y], self.constants)
        opsets = [helper.make_opsetid("", 13), helper.make_opsetid(QONNX, 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
