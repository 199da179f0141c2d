"""Translates a TFLite graph to ONNX. It knows the operators of MediaPipe's two hand models, and no others."""

from typing import Any

import numpy as np
import onnx
import tflite
from onnx import helper, numpy_helper

DTYPES = {
    tflite.TensorType.FLOAT32: np.float32,
    tflite.TensorType.FLOAT16: np.float16,
    tflite.TensorType.INT32: np.int32,
}
CHANNELS_FIRST, CHANNELS_LAST = [0, 3, 1, 2], [0, 2, 3, 1]


def tflite_to_onnx(flatbuffer: bytes) -> bytes:
    """The same network, taking one float image shaped (1, 3, height, width) named `image`."""
    return _Translator(flatbuffer).translate().SerializeToString()


class _Translator:
    """Walks the operators in order. TFLite keeps channels last; every 4-D value here has them first."""

    def __init__(self, flatbuffer: bytes) -> None:
        self.model = tflite.Model.GetRootAs(flatbuffer)
        self.graph = self.model.Subgraphs(0)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.values = {self.graph.Inputs(0): "image"}
        self.half_precision_source: dict[int, int] = {}

    def translate(self) -> onnx.ModelProto:
        for index in range(self.graph.OperatorsLength()):
            operator = self.graph.Operators(index)
            name = tflite.opcode2name(self.model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
            if name == "DEQUANTIZE":
                self.half_precision_source[operator.Outputs(0)] = operator.Inputs(0)
            else:
                self.values[operator.Outputs(0)] = self._operator(name, operator)
        image_shape = [self._shape(self.graph.Inputs(0))[axis] for axis in CHANNELS_FIRST]
        inputs = [helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, image_shape)]
        outputs = [
            helper.make_tensor_value_info(self.values[tensor], onnx.TensorProto.FLOAT, self._shape(tensor))
            for tensor in self.graph.OutputsAsNumpy()
        ]
        graph = helper.make_graph(self.nodes, "hand", inputs, outputs, self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)

    def _operator(self, name: str, operator: Any) -> str:
        first, *rest = operator.InputsAsNumpy()
        x, shape = self.values[first], self._shape(operator.Outputs(0))
        match name:
            case "CONV_2D":
                options = _options(operator, tflite.Conv2DOptions)
                return self._convolve(x, options, self._array(rest[0]).transpose(0, 3, 1, 2), rest[1], 1)
            case "DEPTHWISE_CONV_2D":
                options = _options(operator, tflite.DepthwiseConv2DOptions)
                kernel = self._array(rest[0]).transpose(3, 0, 1, 2)
                return self._convolve(x, options, kernel, rest[1], len(kernel))
            case "FULLY_CONNECTED":
                total = self._node("Gemm", x, self._array(rest[0]), self._array(rest[1]), transB=1)
                return self._activate(total, _options(operator, tflite.FullyConnectedOptions))
            case "ADD":
                total = self._node("Add", x, self.values[rest[0]])
                return self._activate(total, _options(operator, tflite.AddOptions))
            case "PRELU":
                return self._prelu(x, self._array(rest[0]).reshape(-1, 1, 1, 1))
            case "LOGISTIC":
                return self._node("Sigmoid", x)
            case "MAX_POOL_2D":
                options = _options(operator, tflite.Pool2DOptions)
                window = [options.FilterHeight(), options.FilterWidth()]
                return self._node("MaxPool", x, kernel_shape=window, **_sliding(options))
            case "MEAN":
                return self._node("Flatten", self._node("GlobalAveragePool", x))
            case "PAD":
                return self._node("Pad", x, self._array(rest[0])[CHANNELS_FIRST].T.ravel().astype(np.int64))
            case "RESIZE_BILINEAR":
                sizes = np.array(shape, np.int64)[CHANNELS_FIRST]
                return self._node("Resize", x, "", "", sizes, mode="linear")
            case "RESHAPE":
                last = self._node("Transpose", x, perm=CHANNELS_LAST)
                return self._node("Reshape", last, np.array(shape, np.int64))
            case "CONCATENATION":
                axis = _options(operator, tflite.ConcatenationOptions).Axis()
                return self._node("Concat", x, *(self.values[tensor] for tensor in rest), axis=axis)
        raise NotImplementedError(f"TFLite operator {name}")

    def _convolve(self, x: str, options: Any, kernel: np.ndarray, bias: int, groups: int) -> str:
        total = self._node("Conv", x, kernel, self._array(bias), group=groups, **_sliding(options))
        return self._activate(total, options)

    def _prelu(self, x: str, slopes: np.ndarray) -> str:
        # ONNX Runtime leaves its blocked memory layout for every PRelu, but not for these four nodes.
        below = self._node("Conv", x, slopes, group=len(slopes))
        above = self._node("Conv", self._node("Relu", x), 1 - slopes, group=len(slopes))
        return self._node("Add", above, below)

    def _activate(self, x: str, options: Any) -> str:
        match options.FusedActivationFunction():
            case tflite.ActivationFunctionType.NONE:
                return x
            case tflite.ActivationFunctionType.RELU6:
                return self._node("Clip", x, np.array(0, np.float32), np.array(6, np.float32))
        raise NotImplementedError(f"TFLite activation {options.FusedActivationFunction()}")

    def _node(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, array: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def _array(self, index: int) -> np.ndarray:
        if index in self.half_precision_source:
            return self._array(self.half_precision_source[index]).astype(np.float32)
        tensor = self.graph.Tensors(index)
        data = self.model.Buffers(tensor.Buffer()).DataAsNumpy()
        return data.view(DTYPES[tensor.Type()]).reshape(self._shape(index))

    def _shape(self, index: int) -> list[int]:
        return self.graph.Tensors(index).ShapeAsNumpy().tolist()


def _options(operator: Any, kind: type) -> Any:
    options, table = kind(), operator.BuiltinOptions()
    options.Init(table.Bytes, table.Pos)
    return options


def _sliding(options: Any) -> dict[str, Any]:
    padding = "SAME_UPPER" if options.Padding() == tflite.Padding.SAME else "VALID"
    return {"strides": [options.StrideH(), options.StrideW()], "auto_pad": padding}
