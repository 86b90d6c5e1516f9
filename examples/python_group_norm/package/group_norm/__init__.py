"""A prebuilt group norm. `ops` takes any framework's tensors, and `torch_op` registers it."""
