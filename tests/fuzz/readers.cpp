// One libFuzzer program for all the readers, so that they are compiled once. See
// docs/internals/fuzzing.md.
#include <sys/resource.h>

#include <gantry/bounds/rewrite.hpp>

#include "seeds.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

using namespace gantry_fuzz;

void check_record(std::string_view bytes) {
  compiled_entry function;
  function.symbol = "recorded";
  if (read_record(bytes, function).empty()) check_function(function);
}

void check_symbol(std::string_view bytes) {
  mangled_symbol(bytes).name();  // Only this reads the input itself, whose end is guarded.
  compiled_entry function;
  function.symbol = bytes;
  function.kind = entry_kind::host_function;
  check_function(function);
}

void check_ptx(std::string_view bytes) {
  check_file(bytes);
  shared_use(bytes).least_bytes();
}

/// Rewrites each kernel, from the part of the text that is extracted for it.
void check_rewriting(std::string_view bytes) {
  int left = 4;
  for (const auto& [name, item] : ptx_outline(bytes).items) {
    std::string alone;
    if (item.what != ptx_item::kernel || left-- <= 0) continue;
    ptx_program program;
    if (!extract_kernel(bytes, name, alone).empty() || !parse_kernel(alone, name, program).empty())
      continue;
    const value_flow flow(program);
    test_plan plan;
    const rewrite_facts facts = {
        std::vector(flow.roots.size(), true),
        std::vector<std::uint64_t>(program.names.size(), bytes.size() % 2)};
    kernel_rewriter(program, flow, facts, plan).write();
  }
}

struct reader {
  std::string_view name;
  bool (*takes)(std::string_view);  ///< keeps a corpus from drifting to another format
  void (*check)(std::string_view);
};

constexpr bool is_anything(std::string_view bytes) { return !bytes.empty(); }

constexpr reader readers[] = {
    {"elf", [](std::string_view bytes) { return is_elf(bytes) && !is_cubin(bytes); }, check_file},
    {"archive", is_archive, check_file},
    {"cubin", is_cubin, check_file},
    {"fatbin", is_fatbin, check_file},
    {"ptx", is_anything, check_ptx},
    {"rewriter", is_anything, check_rewriting},
    {"triton", is_anything, check_triton_entry},
    {"folder", is_anything, check_folder},
    {"record", is_anything, check_record},
    {"symbol", is_anything, check_symbol}};

const reader* chosen = nullptr;

std::string_view view_of(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// Now and then it repeats a few bytes until the input is full, which finds unbounded recursion and
/// quadratic work. Coverage alone gives libFuzzer no reason to try that.
std::size_t mutate(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  const std::size_t period = 1 + (seed >> 8) % 8;
  if (seed % 256 != 0 || size <= period || size >= most) return LLVMFuzzerMutate(data, size, most);
  const std::size_t at = period + (seed >> 11) % (size - period);
  const std::size_t added = (most - size) / period * period;
  std::memmove(data + at + added, data + at, size - at);
  for (std::size_t i = at; i < at + added; ++i) data[i] = data[i - period];
  return size + added;
}

}  // namespace

// libFuzzer passes over options that begin with two dashes.
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  std::string_view first = *count > 1 ? (*words)[1] : "";
  if (consume(first, "--seed=")) {
    const seed_writer seeds(first);
    for (int i = 2; i < *count; ++i) {
      for (const auto& file : fs::recursive_directory_iterator((*words)[i])) seeds.add_file(file);
    }
    std::exit(0);
  }
  for (const reader& each : readers) {
    if (first == text({"--", each.name})) chosen = &each;
  }
  // A small stack, so that an input of a few kilobytes can overflow it.
  const rlimit stack = {2 << 20, 2 << 20};
  if (chosen != nullptr) return setrlimit(RLIMIT_STACK, &stack);
  std::fputs(
      "usage: fuzz.readers --READER [LIBFUZZER_OPTION...] CORPUS_OR_FILE...\n"
      "       fuzz.readers --seed=CORPORA FOLDER...\n",
      stderr);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (!chosen->takes(view_of(data, size))) return -1;
  chosen->check(view_of(data, size));
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  if (chosen->check != check_triton_entry) return mutate(data, size, most, seed);
  // An entry is mostly its cubin, so mutating it as a whole would seldom touch the metadata.
  packed_entry packed(view_of(data, size));
  const std::size_t favoured = seed % 3;
  std::string& part = packed.parts[favoured < 2 ? favoured : seed / 3 % packed_entry::part_count];
  const std::size_t before = part.size();
  part.resize(before + (most > size ? most - size : 1));
  part.resize(mutate(reinterpret_cast<std::uint8_t*>(part.data()), before, part.size(), seed));
  return packed.joined().copy(reinterpret_cast<char*>(data), most);
}
