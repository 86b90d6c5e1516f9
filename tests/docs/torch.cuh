// The snippets of docs/torch.md declare all that they use. This has them compiled by nvcc.
#pragma once
