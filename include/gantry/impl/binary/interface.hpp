// What the rest of gantry asks of a compiled file.
#pragma once

#include <gantry/core/status.hpp>
#include <gantry/impl/binary/entry.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline constexpr std::uint64_t max_file_size = std::uint64_t{16} << 30;

/// A file's bytes, mapped instead of copied, since a reader touches little of a large library.
/// The file must not shrink while it is mapped. Replacing it by a rename is safe.
class mapped_file {
 public:
  mapped_file() = default;
  mapped_file(const mapped_file&) = delete;
  mapped_file& operator=(const mapped_file&) = delete;
  ~mapped_file();

  /// Call it once. Fails with `errc::unreadable_file`.
  status open(const std::string& path, std::source_location where = {});
  std::string_view bytes() const { return {static_cast<const char*>(address_), size_}; }

 private:
  void* address_ = nullptr;
  std::size_t size_ = 0;
};

enum class reading : std::uint8_t {
  device_code,     ///< a cubin, a fatbin, PTX, or the kernels inside host code
  host_functions,  ///< a host library, leaving its embedded kernels unread
  everything,
};

/// Replaces `file` with what `bytes` say, or fails with `errc::invalid_file`, calling them `label`.
status read_compiled(std::string_view bytes, std::string_view label, reading wanted,
                     compiled_file& file, std::source_location where = {});

/// Refuses a file with no image for a GPU of this `capability`, which is 10 * major + minor.
status check_architecture(const compiled_file& file, std::uint32_t capability,
                          const subject& about = {});

/// The entry with its name, and with its parameters' types if its symbol gives them. Readers leave
/// this for later because a library has many thousands of symbols, and a caller wants few.
compiled_entry described(const compiled_entry& read);

/// Compares a signature with a `described` entry that `source` gave, and sets `evidence` to what
/// every parameter was compared by. Fails with `errc::signature_mismatch`.
status verify(const signature_description& signature, const compiled_entry& entry,
              std::string_view source, const subject& about, evidence_level& evidence);

struct entry_request {
  /// A symbol, or a name as source code has it, with or without its template arguments and leading
  /// scopes.
  std::string_view name;
  const signature_description* signature = nullptr;
  entry_kind kind = entry_kind::kernel;
  /// 10 * major + minor, to consider only code that runs there; 0 considers all code.
  std::uint32_t capability = 0;
  std::source_location where = {};
  bool with_hidden = false;  ///< also consider the host functions that are not exported
};

struct entry_match {
  compiled_entry entry;  ///< with a capability, from the image that the driver would take
  evidence_level evidence = evidence_level::none;
};

/// Finds the entry that a name and a signature mean, and verifies the signature against it.
/// Succeeds with `evidence_level::none` if the file says nothing of the parameters.
/// After `errc::unreadable_code`, the driver may still find the kernel.
status find_entry(const compiled_file& file, const entry_request& request, entry_match& match);

}  // namespace detail
GANTRY_DETAIL_END
