// The description of a compiled Triton kernel. Generated headers spell these structs out with
// designated initialisers, so a later release may only append members, whose defaults keep today's
// meaning.
#pragma once

#include <cstdint>
#include <gantry/core/text.hpp>
#include <string>
#include <string_view>
#include <vector>

GANTRY_DETAIL_BEGIN
namespace triton {

/// How a host tensor descriptor reaches the kernel.
struct tensor_format {
  std::uint32_t rank = 0;               ///< 0 if the parameter is no tensor descriptor
  std::vector<std::uint32_t> box = {};  ///< row-major; empty if the kernel takes no tensor map
  std::uint32_t data_type = 0;          ///< a `CUtensorMapDataType`
  std::uint32_t swizzle = 0;            ///< a `CUtensorMapSwizzle`
  bool fp4_padded = false;              ///< the map counts two values for each element
  std::uint32_t flag_count = 0;         ///< without a map: the options that it takes, all false
};

/// One argument that the compiled kernel takes from its caller.
struct parameter {
  std::string type = {};  ///< as Triton spells it: "i32", "*fp16"; a pointer for a descriptor
  std::string name = {};  ///< empty if unknown
  std::uint32_t divisibility = 1;  ///< of the integer or the address; a power of two
  tensor_format tensor = {};
};

/// Memory that each block needs for itself.
struct scratch {
  std::uint32_t size = 0;
  std::uint32_t alignment = 1;
};

/// All that a launch needs besides the cubin.
struct description {
  std::string name = {};  ///< the symbol
  std::vector<parameter> parameters = {};
  std::vector<scratch> hidden = {};  ///< after the parameters: global, then profile scratch
  std::uint32_t warps = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t cluster[3] = {1, 1, 1};  ///< the blocks of one program
  bool cooperative = false;
  bool dependent = false;
};

/// One specialisation of a kernel, as a generated header embeds it.
struct specialisation {
  description kernel = {};
  std::string_view cubin = {};
  std::uint64_t seal = 0;    ///< a hash of both, which binding checks
  std::string version = {};  ///< Triton's, for the report of a fault; empty if unknown
};

}  // namespace triton

namespace detail {

/// 64-bit FNV-1a. It catches accidents, not forgery.
class content_hash {
 public:
  void add_number(std::uint64_t number) {
    for (int shift = 0; shift < 64; shift += 8) add_byte(static_cast<char>(number >> shift));
  }
  void add_numbers(std::initializer_list<std::uint64_t> numbers) {
    for (const std::uint64_t number : numbers) add_number(number);
  }
  void add_text(std::string_view bytes) {
    add_number(bytes.size());
    for (const char byte : bytes) add_byte(byte);
  }
  std::uint64_t value() const { return value_; }

 private:
  void add_byte(char byte) { value_ = (value_ ^ static_cast<unsigned char>(byte)) * 0x100000001b3; }

  std::uint64_t value_ = 0xcbf29ce484222325;
};

/// Old headers hold old seals, so a member that is added later is hashed only if it is not default.
inline std::uint64_t triton_seal(const triton::description& kernel, std::string_view cubin) {
  content_hash hash;
  hash.add_text(cubin);
  hash.add_text(kernel.name);
  hash.add_numbers({kernel.parameters.size(), kernel.hidden.size(), kernel.warps,
                    kernel.shared_bytes, kernel.cluster[0], kernel.cluster[1], kernel.cluster[2],
                    kernel.cooperative ? 1U : 0U, kernel.dependent ? 1U : 0U});
  for (const triton::parameter& each : kernel.parameters) {
    const triton::tensor_format& tensor = each.tensor;
    hash.add_text(each.type);
    hash.add_text(each.name);
    hash.add_numbers({each.divisibility, tensor.rank, tensor.box.size(), tensor.data_type,
                      tensor.swizzle, tensor.fp4_padded ? 1U : 0U, tensor.flag_count});
    for (const std::uint32_t side : tensor.box) hash.add_number(side);
  }
  for (const triton::scratch& each : kernel.hidden) hash.add_numbers({each.size, each.alignment});
  return hash.value();
}

}  // namespace detail
GANTRY_DETAIL_END
