// Makes the readers act as on a machine with neither libzstd nor liblz4.
#pragma once

#include <gantry/impl/binary/elf/expand.hpp>
#include <utility>

namespace gantry_test {

class without_decompressors {
 public:
  without_decompressors() = default;
  without_decompressors(const without_decompressors&) = delete;
  without_decompressors& operator=(const without_decompressors&) = delete;
  ~without_decompressors() { gantry::detail::installed_decompressors() = {zstd_, lz4_}; }

 private:
  using table = gantry::detail::decompressors;
  decltype(table::zstd) zstd_ =
      std::exchange(gantry::detail::installed_decompressors().zstd, nullptr);
  decltype(table::lz4) lz4_ = std::exchange(gantry::detail::installed_decompressors().lz4, nullptr);
};

}  // namespace gantry_test
