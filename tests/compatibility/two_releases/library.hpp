// What the test asks of each library. It names no type of gantry's, since those differ by release.
#pragma once

#include <driver_types.h>

#include <string>
#include <vector>

namespace two_releases {

/// A `gantry::result<int>`. Each export's value is the release that it was built with.
struct outcome {
  int code = 0, cuda_code = 0;
  std::string message;
  int value = 0;
};

struct job {
  float* y;
  int n;
};

/// The ways in which the export `fail` does so.
enum failure : int { throws_refusal, throws_other, returns_code };

/// Each `other` is the path of the library whose function is bound and called.
struct library {
  using copy_call = outcome(const char* other, const char* name, cudaStream_t on, float* y,
                            const float* x, int n);

  int release;
  void (*use_driver)(const std::vector<void*>& functions);
  copy_call* copy;          ///< with the descriptor of the export `copy`
  copy_call* copy_as_bare;  ///< with its types, and no contracts
  outcome (*bind_with_other_type)(const char* other);
  outcome (*bind_with_names_swapped)(const char* other);
  outcome (*run_job)(const char* other, cudaStream_t on, job given);
  outcome (*fail)(const char* other, failure how);
  /// Throws this release's `gantry::error`.
  void (*throw_refusal)();
  outcome (*call_throw_refusal)(const char* other);
};

/// Visits the entries of a driver table that a host function's call uses in both releases.
template <class Table, class Visitor>
void for_each_entry(Table& table, Visitor visit) {
  const auto each = [&](auto&... entries) { (visit(entries.function), ...); };
  each(table.stream_context, table.stream_capture, table.context_id, table.current_context,
       table.push_context, table.pop_context, table.context_device, table.device_attribute,
       table.pointer_attributes, table.pending_error, table.take_error);
}

}  // namespace two_releases
