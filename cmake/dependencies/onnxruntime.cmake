# ONNX Runtime's C header; an operator library links nothing of it. ONNXRUNTIME_ROOT names a copy.
function(_gantry_fetch_onnxruntime folder)
  _gantry_fetch_package("${folder}" "onnxruntime-cpp=1.24.2=*_cpu" libonnxruntime-dev)
endfunction()

gantry_header_dependency(onnxruntime HEADER onnxruntime_c_api.h FETCH _gantry_fetch_onnxruntime
  SUFFIXES include/onnxruntime include/onnxruntime/core/session
    usr/include/onnxruntime usr/include/onnxruntime/core/session)
