"""What the tests of ONNX Runtime share."""

import sys
import unittest

import cupy
import onnx
import onnxruntime as ort


def session(library, graph):
    header = '<ir_version: 9, opset_import: ["": 18, "test": 1, "example": 1]>'
    options = ort.SessionOptions()
    options.log_severity_level = 4
    options.register_custom_ops_library(library)
    model = onnx.parser.parse_model(f"{header} graph {graph}")
    return ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def main():
    if not cupy.cuda.is_available():
        sys.exit(77)
    unittest.main()
