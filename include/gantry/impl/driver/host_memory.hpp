// What the operating system knows about an address that the driver does not.
#pragma once

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <gantry/core/platform.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Being mapped is not enough: CUDA keeps freed device memory mapped, with no access.
GANTRY_DETAIL_COLD inline bool is_host_readable(std::uintptr_t address) {
  // A page in use is not read, as that would move it back from the GPU at each launch.
  const auto page_size = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  unsigned char resident = 0;
  void* page = reinterpret_cast<void*>(address / page_size * page_size);
  if (mincore(page, 1, &resident) == 0 && (resident & 1) != 0) return true;
  // Linux reads the 8 bytes of a signal mask before it refuses the operation -1, so this changes
  // nothing. Unlike `process_vm_readv` it is allowed in any container.
  return syscall(SYS_rt_sigprocmask, -1L, address / 8 * 8, nullptr, 8L) != 0 && errno != EFAULT;
}

}  // namespace detail
GANTRY_DETAIL_END
