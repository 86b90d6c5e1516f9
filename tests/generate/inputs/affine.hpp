// A user's type, which a generated header knows only by its name and size.
#pragma once

struct affine {
  float scale, shift, bias;
};
