// Which GPUs a piece of device code runs on.
#pragma once

#include <gantry/impl/binary/bytes.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct architecture {
  std::uint32_t number = 0;  ///< 90 for compute capability 9.0; 0 for host code
  char suffix = 0;           ///< 'a' for that GPU alone, 'f' for its family, or 0
  bool is_virtual = false;   ///< the driver still has to compile it

  bool operator==(const architecture&) const = default;
};

/// "sm_90a", or "compute_90a" for code that the driver compiles.
inline std::string name_of(architecture target) {
  const std::string_view suffix(&target.suffix, target.suffix != 0 ? 1 : 0);
  return text({target.is_virtual ? "compute_" : "sm_", target.number, suffix});
}

/// Reads the "sm_90a" that `words` starts with. The number is 0 if it starts otherwise.
constexpr architecture parse_architecture(std::string_view words) {
  architecture target;
  if (!consume(words, "sm_") && !consume(words, "compute_")) return target;
  target.number = consume_decimal(words);
  if (words.starts_with('a') || words.starts_with('f')) target.suffix = words[0];
  return target;
}

/// `capability` is 10 * major + minor.
constexpr bool runs_on(architecture code, std::uint32_t capability) {
  if (code.suffix == 'a') return capability == code.number;
  if (capability < code.number) return false;
  return (code.is_virtual && code.suffix == 0) || capability / 10 == code.number / 10;
}

/// Of two images that both run, the driver takes machine code, then the newer, then the narrower.
constexpr bool is_preferred(architecture one, architecture other) {
  if (one.is_virtual != other.is_virtual) return other.is_virtual;
  if (one.number != other.number) return one.number > other.number;
  return one.suffix != other.suffix && (one.suffix == 'a' || other.suffix == 0);
}

}  // namespace detail
GANTRY_DETAIL_END
