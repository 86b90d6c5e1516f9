// The symbols of an export as gantry 0.1 wrote them, with a signature record of version 1.
// Users' libraries hold such symbols, so this file includes nothing of gantry and never changes.
#include <cstdint>

namespace {

struct outcome {
  std::int32_t code, cuda_code, argument;
  char reason[1024], message[1024];
};
outcome last = {};

const outcome* last_outcome() { return &last; }

int unchecked(void*, const void*, void*, void*, int, long long* calls) {
  last = {};
  ++*calls;
  return 0;
}

}  // namespace

extern "C" {

/// The checked entry. It refuses every call, so that a caller can tell which of the two it reached.
int shrink(void*, const void*, void*, void*, int, long long*) {
  last = {5, 0, 4, "is refused by the entry", "gantry: shrink: is refused by the entry"};
  return 1;
}

int bare() { return 7; }

struct export_table {
  std::uint64_t size;
  decltype(last_outcome)* outcome;
  decltype(unchecked)* entry;
};
extern const export_table gantry_export_shrink = {24, last_outcome, unchecked};

// clang-format off
extern const char gantry_signature_shrink[] =
    // magic, size and version
    "GANTRYSG\341\2\0\0\1\0\0\0"
    // 5 parameters, the stream at 3, returns<cudaError_t>
    ">\0\0\0\5\0\0\0\3\0\0\0002\0\0\0\4\0\0\0\0\0\0\0\0\0\0\0\6\0\0\0\4\0\0\0\11\0\0\0cudaError"
    "\11\0\0\0cudaError\0\0\0\0"
    // out<"y", __half, shape<"n", 4>, strides<8, 1>, aligned<16>>
    "|\0\0\0\1\0\0\0y\1\0\0\0-\0\0\0\10\0\0\0\1\0\0\0\0\0\0\0\4\0\0\0\2\0\0\0\7\0\0\0__half*\6\0"
    "\0\0__half\0\0\0\0\0\0\0\0\20\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0\0\0\3\0\0\0n,4\3\0\0\0008,1\0\0\0\0"
    // in<"x", float, shape<"2*n">, nullable, index32>
    "\203\0\0\0\1\0\0\0x\0\0\0\0007\0\0\0\10\0\0\0\1\0\0\0\1\0\0\0\4\0\0\0\4\0\0\0\14\0\0\0const "
    "float*\13\0\0\0const float\0\0\0\0\3\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\3\0\0\0002*n\0\0\0\0\0\0\0\0"
    // inout<"workspace", void, bytes<"8*n">>
    "}\0\0\0\11\0\0\0workspace\2\0\0\0)\0\0\0\10\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\5\0\0\0voi"
    "d*\4\0\0\0void\0\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\3\0\0\0008*n"
    // scalar<"n", int, in_range<0, 100>, multiple_of<2>>
    "o\0\0\0\1\0\0\0n\4\0\0\0&\0\0\0\4\0\0\0\0\0\0\0\0\0\0\0\2\0\0\0\4\0\0\0\3\0\0\0int\3\0\0\0in"
    "t\0\0\0\0\4\0\0\0\1\0\0\0\2\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0d\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    // host<"calls", long long>
    "\220\0\0\0\5\0\0\0calls\5\0\0\0C\0\0\0\10\0\0\0\1\0\0\0\0\0\0\0\2\0\0\0\10\0\0\0\16\0\0\0lon"
    "g long int*\15\0\0\0long long int\10\0\0\0long int\0\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";
// clang-format on
}
