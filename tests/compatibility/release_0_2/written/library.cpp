// The symbols of three exports as gantry 0.2 wrote them, with signature records of version 1.
// Users' libraries hold such symbols, so this file includes nothing of gantry and never changes.
#include <cstdint>

namespace {

struct outcome {
  std::int32_t code, cuda_code, argument;
  char reason[1024], message[1024];
};
const outcome success = {};

const void* last_outcome() { return &success; }

/// Each function returns one of these, so that a caller can tell which entry it reached.
constexpr int checked = 1, unchecked = 2;

int unchecked_pack(void*, const void*, int, void*) { return unchecked; }

}  // namespace

template <class Entry>
struct export_table {
  std::uint64_t size;
  const void* (*outcome)();
  Entry* entry;
};

struct batch {
  const float* parts[2];
  float* y;
  int n;
};

extern "C" {

int pack(void*, const void*, int, void*) { return checked; }
int mirror(void*, const void*, int, void*) { return checked; }
int merge(batch, void*) { return checked; }

// Functions with no record. The second returns cudaErrorMemoryAllocation.
void double_size(const std::int64_t* size, std::int64_t* doubled) { *doubled = 2 * *size; }
int fail(float*, void*) { return 2; }

// An export with fields, `expects` or `no_alias` offers no entry without its checks.
extern const export_table<decltype(pack)> gantry_export_pack = {24, last_outcome, unchecked_pack};
extern const export_table<decltype(mirror)> gantry_export_mirror = {24, last_outcome, mirror};
extern const export_table<decltype(merge)> gantry_export_merge = {24, last_outcome, merge};

// clang-format off
extern const char gantry_signature_pack[] =
    // magic, size and version
    "GANTRYSG\300\1\0\0\1\0\0\0"
    // 3 parameters, the stream at 3, returns<int>
    "2\0\0\0\3\0\0\0\3\0\0\0&\0\0\0\4\0\0\0\0\0\0\0\0\0\0\0\2\0\0\0\4\0\0\0\3\0\0\0int\3\0\0\0int"
    "\0\0\0\0"
    // out<"y", int, shape<"cdiv(n, 8)">>
    "z\0\0\0\1\0\0\0y\1\0\0\0'\0\0\0\10\0\0\0\1\0\0\0\0\0\0\0\2\0\0\0\4\0\0\0\4\0\0\0int*\3\0\0\0i"
    "nt\0\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\12\0\0\0cdiv(n, 8)\0\0\0\0\0\0\0\0"
    // in<"x", float, shape<"n+1", 2>, slack<12>>; a record leaves `slack` out
    "\205\0\0\0\1\0\0\0x\0\0\0\0007\0\0\0\10\0\0\0\1\0\0\0\1\0\0\0\4\0\0\0\4\0\0\0\14\0\0\0const f"
    "loat*\13\0\0\0const float\0\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\5\0\0\0n+1,2\0\0\0\0\0\0\0\0"
    // scalar<"n", int>
    "o\0\0\0\1\0\0\0n\4\0\0\0&\0\0\0\4\0\0\0\0\0\0\0\0\0\0\0\2\0\0\0\4\0\0\0\3\0\0\0int\3\0\0\0int"
    "\0\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

extern const char gantry_signature_mirror[] =
    // magic, size and version
    "GANTRYSG\354\1\0\0\1\0\0\0"
    // 3 parameters, the stream at 3, returns<int>
    "2\0\0\0\3\0\0\0\3\0\0\0&\0\0\0\4\0\0\0\0\0\0\0\0\0\0\0\2\0\0\0\4\0\0\0\3\0\0\0int\3\0\0\0int"
    "\0\0\0\0"
    // out<"y", float, shape<"n">, no_alias>
    "u\0\0\0\1\0\0\0y\1\0\0\0+\0\0\0\10\0\0\0\1\0\0\0\0\0\0\0\4\0\0\0\4\0\0\0\6\0\0\0float*\5\0\0"
    "\0float\0\0\0\0\10\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0\1\0\0\0n\0\0\0\0\0\0\0\0"
    // in<"x", float, shape<"n">>
    "\201\0\0\0\1\0\0\0x\0\0\0\0007\0\0\0\10\0\0\0\1\0\0\0\1\0\0\0\4\0\0\0\4\0\0\0\14\0\0\0const f"
    "loat*\13\0\0\0const float\0\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\0\0\0n\0\0\0\0\0\0\0\0"
    // scalar<"n", int>
    "o\0\0\0\1\0\0\0n\4\0\0\0&\0\0\0\4\0\0\0\0\0\0\0\0\0\0\0\2\0\0\0\4\0\0\0\3\0\0\0int\3\0\0\0int"
    "\0\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    // expects<"n >= 2">, expects<"n % 4 == 0 || n < 4">
    "1\0\0\0DMD1\2\0\0\0\7\0\0\0\6\0\0\0n >= 2\7\0\0\0\23\0\0\0n % 4 == 0 || n < 4";

extern const char gantry_signature_merge[] =
    // magic, size and version
    "GANTRYSG;\3\0\0\1\0\0\0"
    // 1 parameter, the stream at 1, returns<int>
    "2\0\0\0\1\0\0\0\1\0\0\0&\0\0\0\4\0\0\0\0\0\0\0\0\0\0\0\2\0\0\0\4\0\0\0\3\0\0\0int\3\0\0\0int"
    "\0\0\0\0"
    // scalar<"p", frozen_export::batch,
    //        field<in<"parts", float, shape<"n/2">, nullable>, &batch::parts>,
    //        field<out<"y", float, shape<"n">, no_alias>, &batch::y>,
    //        field<scalar<"n", int>, &batch::n>>
    "\323\2\0\0\1\0\0\0p\4\0\0\0H\0\0\0 \0\0\0\0\0\0\0\0\0\0\0\10\0\0\0 \0\0\0\24\0\0\0frozen_expo"
    "rt::batch\24\0\0\0frozen_export::batch\0\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\227\0\0\0FLD1\0\0"
    "\0\0\0\0\0\0\207\0\0\0\5\0\0\0parts\0\0\0\0007\0\0\0\10\0\0\0\1\0\0\0\1\0\0\0\4\0\0\0\4\0\0\0"
    "\14\0\0\0const float*\13\0\0\0const float\0\0\0\0\1\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\3\0\0\0n/2\0\0\0\0\0\0\0\0\227\0\0\0FLD1"
    "\10\0\0\0\1\0\0\0\207\0\0\0\5\0\0\0parts\0\0\0\0007\0\0\0\10\0\0\0\1\0\0\0\1\0\0\0\4\0\0\0\4"
    "\0\0\0\14\0\0\0const float*\13\0\0\0const float\0\0\0\0\1\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\3\0\0\0n/2\0\0\0\0\0\0\0\0\205\0\0"
    "\0FLD1\20\0\0\0\377\377\377\377u\0\0\0\1\0\0\0y\1\0\0\0+\0\0\0\10\0\0\0\1\0\0\0\0\0\0\0\4\0\0"
    "\0\4\0\0\0\6\0\0\0float*\5\0\0\0float\0\0\0\0\10\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\0\0\0n\0\0\0\0\0\0\0\0\177\0\0\0FLD1\30"
    "\0\0\0\377\377\377\377o\0\0\0\1\0\0\0n\4\0\0\0&\0\0\0\4\0\0\0\0\0\0\0\0\0\0\0\2\0\0\0\4\0\0\0"
    "\3\0\0\0int\3\0\0\0int\0\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    // expects<"n % 2 == 0">
    "\32\0\0\0DMD1\1\0\0\0\7\0\0\0\12\0\0\0n % 2 == 0";
// clang-format on
}
