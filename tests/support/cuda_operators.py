"""Which nodes of a graph ONNX Runtime would run on the CPU, between two copies, in a session on CUDA.

The wheel lists its CUDA kernels only where CUDA loads. These are the operators that its documentation,
OperatorKernels.md, gives the CUDA provider for opset 18, less those that no palm network needs.
"""

import onnx
from onnx import TensorProto

# The operators that take floats and halves, and each further type with those that also take it.
_MOVING = "Cast Concat ConstantOfShape Expand Flatten Gather GatherElements Identity Reshape ScatterElements "
_MOVING += "ScatterND Shape Size Slice Split Squeeze Transpose Trilu Unsqueeze "
_ARITHMETIC = "Abs Add Clip CumSum Div Equal GatherND Greater GreaterOrEqual Less LessOrEqual Max Min Mod "
_ARITHMETIC += "Mul Neg Pow ReduceMax ReduceMin ReduceSum Sign Sub Tile TopK Where "
_FLOATING = """ArgMax ArgMin AveragePool BatchNormalization Ceil Conv ConvTranspose Cos DepthToSpace Einsum
    Elu Erf Exp Floor Gemm GlobalAveragePool GlobalMaxPool HardSigmoid InstanceNormalization IsNaN
    LayerNormalization LeakyRelu Log LogSoftmax MatMul MaxPool PRelu Pad Reciprocal ReduceL1 ReduceL2
    ReduceLogSumExp ReduceMean ReduceProd ReduceSumSquare Relu Resize Round Selu Sigmoid Sin Softmax Softplus
    SpaceToDepth Sqrt Tanh """
_KERNELS = {
    TensorProto.FLOAT: _MOVING + _ARITHMETIC + _FLOATING + "GridSample Range",
    TensorProto.FLOAT16: _MOVING + _ARITHMETIC + _FLOATING,
    TensorProto.INT64: _MOVING + _ARITHMETIC + "Range",
    TensorProto.INT32: _MOVING + _ARITHMETIC.replace("Clip ", "").replace("GatherND ", "") + "Range",
    TensorProto.UINT8: _MOVING + "Clip MaxPool Resize Where",
    TensorProto.BOOL: _MOVING + "And Equal If Not Or Pad Xor",
}


def left_on_the_cpu(path):
    """Arithmetic on constants and shapes does not count: it is folded away, or never on the GPU."""
    model = onnx.shape_inference.infer_shapes(onnx.load(path), data_prop=True)
    assert max(each.version for each in model.opset_import if not each.domain) <= 18
    graph = model.graph
    types = {each.name: each.type.tensor_type.elem_type for each in (*graph.input, *graph.value_info)}
    types |= {each.name: each.data_type for each in graph.initializer}
    data, left = {each.name for each in graph.input}, set()
    for node in graph.node:
        if data.isdisjoint(node.input) or node.op_type in ("Shape", "Size"):
            continue
        data.update(node.output)
        kind = types.get(node.input[node.op_type == "Where"]) or TensorProto.FLOAT
        if node.op_type not in _KERNELS.get(kind, "").split():
            left.add(f"{node.op_type} of {TensorProto.DataType.Name(kind)}")
    return left
