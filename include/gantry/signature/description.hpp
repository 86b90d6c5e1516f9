// A signature as run-time data. Every check and message works from this, never from templates.
#pragma once

#include <cstdint>
#include <gantry/signature/type.hpp>
#include <string_view>

GANTRY_DETAIL_BEGIN

/// How much of a signature was compared with the code it launches, from least to most.
enum class GANTRY_DETAIL_VISIBLE evidence_level {
  none,   ///< nothing
  sizes,  ///< the count and each size: tells `int` from `int64_t`
  kinds,  ///< also integer from floating: tells `int` from `float`
  types,  ///< whole types: tells `half*` from `float*`
};

namespace detail {

/// `pointer != nullptr`, for constant expressions. With -fsanitize=null or
/// -fno-delete-null-pointer-checks, g++ can tell there that null is null, but not that the address
/// of an inline variable is not.
template <class T>
constexpr bool is_set(T* pointer) {
  if (std::is_constant_evaluated() && !__builtin_constant_p(pointer != nullptr)) return true;
  return pointer != nullptr;
}

/// An integer of either signedness, exactly.
__extension__ using wide_int = __int128;

inline constexpr int max_rank = 8;
inline constexpr int max_factors = 6;
inline constexpr int max_dimensions = 255;
/// Of a signature that has fields: its parameters and its fields together.
inline constexpr int max_with_fields = 512;

/// A constant times some dimensions, or "_". Any other formula is one dimension of its own.
struct extent {
  std::int64_t coefficient = 1;
  bool any = false;
  std::uint8_t factor_count = 0;
  std::uint8_t factors[max_factors] = {};  ///< indices into the signature's dimensions
};

/// How a dimension gets its value. The parser writes `a > b` as `b < a`, and `!a` as `a == 0`.
enum class operation : std::uint8_t {
  name,
  axis,  ///< of the config: `number` is 0 for grid.x, up to 5 for block.z
  number,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  cdiv,
  round_up,
  min,
  max,
  less,
  less_equal,
  equal,
  not_equal,
  both,
  either,
};

constexpr bool has_operands(operation op) { return op > operation::number; }
constexpr bool gives_truth(operation op) { return op >= operation::less; }

/// A name that extents use, or one step of a formula. Its operands come before it in the table.
struct dimension {
  std::string_view name = {};  ///< the name, or the formula as it was written
  int parameter = -1;  ///< for a name, the index of the parameter that gives it; -1 if views do
  operation op = operation::name;
  std::uint8_t left = 0, right = 0;
  std::int64_t number = 0;

  constexpr bool is_free() const { return op == operation::name && parameter < 0; }
};

/// What an entry such as `expects` or `grid_is` asks of a call, for one axis.
struct demand {
  enum { grid_x = 0, block_x = 3, shared_bytes = 6, truth = 7 };

  int of = truth;  ///< an axis as in `operation::axis`, `shared_bytes` or `truth`
  int value = 0;   ///< the index of a dimension
};

enum class role : std::uint8_t {
  in,
  out,
  inout,
  pointer,  ///< a buffer known from the prototype alone, so with no contract
  scalar,
  host,
};

inline constexpr const char* role_names[] = {"in", "out", "inout", "pointer", "scalar", "host"};

constexpr bool is_buffer(role what) { return what <= role::pointer; }

enum class contract_kind {
  shape,
  strides,
  bytes,
  aligned,
  nullable,
  index32,
  multiple_of,
  in_range,
  passed_as,
  folded_integer,
  folded_null,
  no_alias,
  slack,
  field,
  expects,
  grid_is,
  block_is,
  shared_at_least,
  unknown,
};

/// A kind's place in a set of them.
constexpr unsigned bit_of(contract_kind kind) { return 1U << static_cast<int>(kind); }

/// Where a field lies in the parameter that holds it.
struct field_place {
  int owner = -1;   ///< the index of that parameter; -1 if this is no field
  int offset = -1;  ///< in bytes; -1 for the buffer that a whole span or tensor map stands for
  int index = -1;   ///< in an array of pointers
  bool is_implied = false;                    ///< by the parameter's type, and not by a `field`
  const type_description* element = nullptr;  ///< of a buffer, without const; null for void
};

struct parameter_description {
  role what = role::scalar;
  bool nullable = false;
  bool index32 = false;
  bool has_range = false;
  bool may_be_folded = false;   ///< Triton may have compiled it in as `folded_bits`
  bool has_volume = false;      ///< the buffer is dense, and `volume` is the product of its shape
  unsigned contracts = 0;       ///< the `bit_of` each kind that was declared
  std::uint32_t alignment = 1;  ///< a power of two
  std::uint32_t slack = 0;      ///< the bytes past its end that the kernel may read
  int rank = -1;                ///< of the shape and the strides; -1 if neither is declared
  extent volume = {};           ///< 0 where the shape does not say
  const extent* shape = nullptr;
  const extent* strides = nullptr;  ///< null means dense
  const extent* bytes = nullptr;
  const type_description* type = nullptr;       ///< as the caller passes it: `const float*`, `int`
  const type_description* passed_as = nullptr;  ///< as the callee's prototype has it
  std::uint64_t multiple_of = 1;
  std::uint64_t folded_bits = 0;
  wide_int lowest = 0;
  wide_int highest = 0;
  std::string_view name = {};  ///< empty in a prototype
  field_place place = {};

  constexpr bool has(contract_kind kind) const { return (contracts & bit_of(kind)) != 0; }
};

/// The checks of fields, formulas, demands and `no_alias`. They are reached through the
/// description, so that a file with none of these does not compile them.
struct extended_checks;
const extended_checks& extended();

/// The parameters are those that a caller passes, in order. A host function's stream is not one.
/// The fields of all parameters follow them in the same table.
struct signature_description {
  const parameter_description* parameters = nullptr;
  const dimension* dimensions = nullptr;
  int parameter_count = 0;
  int dimension_count = 0;
  int first_value = 0;  ///< all parameters before this one are buffers
  bool has_free_dimensions = false;
  int stream_position = -1;  ///< where the callee takes its stream; -1 if it takes none
  const type_description* result = nullptr;

  int field_count = 0;
  int demand_count = 0;
  const demand* demands = nullptr;
  bool has_formulas = false;
  bool names_config = false;                        ///< an extent has a name such as grid.x
  const extended_checks& (*extension)() = nullptr;  ///< `extended`, if it is needed

  /// The same signature, with each field as a parameter of its own.
  constexpr signature_description flattened() const {
    signature_description flat = *this;
    flat.parameter_count += field_count;
    flat.field_count = 0;
    return flat;
  }

  constexpr bool has_demand(int of) const {
    for (int i = 0; i < demand_count; ++i) {
      if (demands[i].of == of) return true;
    }
    return false;
  }

  constexpr bool needs_config() const {
    for (int i = 0; i < demand_count; ++i) {
      if (demands[i].of != demand::truth) return true;
    }
    return names_config;
  }
};

}  // namespace detail
GANTRY_DETAIL_END
