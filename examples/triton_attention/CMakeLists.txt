gantry_add_example(triton_attention NEEDS triton)
if(TARGET example.triton_attention)
  gantry_add_triton_kernel(example.triton_attention SOURCE attention.py
    TYPES q=*bf16:16 kt=*bf16:16 v=*bf16:16 out=*fp32:16 scale=fp32
    CONSTANTS TOKENS=64 CHANNELS=128 WARPS 8 WRITES out)
endif()
