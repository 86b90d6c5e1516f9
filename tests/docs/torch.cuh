// The snippets of docs/reference/torch.md declare all that they use. This has them compiled by
// nvcc.
#pragma once
