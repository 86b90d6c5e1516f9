// Reads one entry of Triton's cache, and checks each of its files against the others.
#pragma once

#include <gantry/impl/binary/match/mismatch.hpp>
#include <gantry/impl/binary/ptx/shared_use.hpp>
#include <gantry/triton/abi.hpp>
#include <gantry/triton/entry_files.hpp>
#include <gantry/triton/metadata.hpp>
#include <gantry/triton/parameters.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct triton_entry {
  triton::description kernel;
  std::string cubin;
  std::string ptx;      ///< empty if the entry has none
  compiled_file code;   ///< what the cubin says, labelled with its path; without its bytes
  std::string version;  ///< Triton's; empty before 3.3
};

/// The name that Triton 3.3 and newer give the folder of a hash: its digits in base 32.
inline std::string cache_key(std::string_view hash) {
  std::string key;
  unsigned bits = 0;
  unsigned held = 0;
  for (const char digit : text({hash, "0"})) {
    bits =
        bits << 4 | static_cast<unsigned>(is_digit(digit) ? digit - '0' : (digit - 'a' + 10) & 15);
    held += 4;
    if (held >= 5) key += "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[bits >> (held -= 5) & 31];
  }
  return key;
}

class entry_reader {
 public:
  entry_reader(const std::string& stem, std::source_location where)
      : stem_(stem), where_(where), json_(stem + ".json", where), cubin_(stem + ".cubin", where) {}

  status read(triton_entry& entry) {
    status outcome = json_.open(max_metadata_size);
    if (outcome.ok()) outcome = json_.judge(metadata_reader().read(json_.bytes(), metadata_));
    if (outcome.ok()) outcome = read_cubin(entry);
    if (outcome.ok()) outcome = read_ir(entry.code);
    if (outcome.ok()) outcome = json_.judge(check_description(metadata_.kernel));
    if (!outcome.ok()) return outcome;
    abi_.lay_out(metadata_.kernel);
    outcome = blame(cubin_, contradiction(metadata_.kernel, abi_, entry.code));
    if (outcome.ok()) outcome = blame(cubin_, shared_shortfall(embedded_ptx(entry.cubin)));
    if (outcome.ok()) outcome = check_ptx(entry);
    if (outcome.ok()) outcome = check_folder();
    entry.kernel = metadata_.kernel;
    entry.version = metadata_.version;
    return outcome;
  }

 private:
  /// Fails if there is a reason `why` this file and the metadata cannot belong together.
  status blame(const entry_file& file, const std::string& why) const {
    if (why.empty()) return {};
    return fail(errc::invalid_file, {metadata_.kernel.name, where_},
                {"'", file.path, "' and '", json_.path, "' are not from one build: ", why});
  }

  status read_cubin(triton_entry& entry) {
    status outcome = cubin_.open();
    if (!outcome.ok()) return outcome;
    entry.cubin = cubin_.bytes();
    outcome = read_compiled(entry.cubin, cubin_.path, reading::device_code, entry.code, where_);
    entry.code.code = {};
    if (!outcome.ok()) return outcome;
    if (entry.code.format != file_format::cubin) return cubin_.judge("is not a cubin");
    const architecture target = entry.code.images[0].target;
    if (metadata_.capability == 0 || metadata_.capability == target.number) return {};
    return blame(cubin_, text({"the code is for ", name_of(target), ", but the metadata says sm_",
                               metadata_.capability}));
  }

  /// Gluon has no `.ttir`, and TRITON_STORE_BINARY_ONLY keeps only the `.source`. Before sm_90,
  /// only that file shows which parameters make up a tensor descriptor.
  status read_ir(const compiled_file& code) {
    const bool has_maps = !metadata_.maps.empty() || code.images[0].target.number >= 90;
    const char* chosen = ".ttir";
    for (const char* extension : {".source", ".ttgir", ".ttir"}) {
      if (entry_file(stem_ + extension, where_).exists()) chosen = extension;
    }
    if (!has_maps && source_has_descriptors()) chosen = ".source";

    triton::description& kernel = metadata_.kernel;
    entry_file file(stem_ + chosen, where_);
    ir_function function;
    status outcome = file.open();
    if (outcome.ok()) outcome = file.judge(read_ir_function(file.bytes(), function));
    if (outcome.ok()) outcome = file.judge(read_parameters(function, kernel.parameters));
    if (!outcome.ok()) return outcome;
    if (unescaped(function.name) != kernel.name) {
      return blame(file, text({"the IR is that of '", shortened(function.name, 160), "'"}));
    }
    if (!has_maps) {
      if (!code.entries.empty()) count_flags(code.entries[0].parameters.size(), kernel);
    } else if (!attach_maps(metadata_.maps, kernel.parameters)) {
      return blame(file, "they list different tensor descriptors");
    }
    return {};
  }

  bool source_has_descriptors() const {
    entry_file source(stem_ + ".source", where_);
    ir_function function;
    return source.open().ok() && read_ir_function(source.bytes(), function).empty() &&
           has_descriptors(function);
  }

  std::string shared_shortfall(std::string_view ptx) const {
    const std::uint64_t used = shared_use(ptx).least_bytes();
    if (used <= metadata_.kernel.shared_bytes) return {};
    return text({"the code uses at least ", used,
                 " bytes of shared memory, but the metadata gives ",
                 metadata_.kernel.shared_bytes});
  }

  /// The PTX is not needed, but it tells floats from integers, which the cubin does not.
  status check_ptx(triton_entry& entry) const {
    entry_file ptx(stem_ + ".ptx", where_);
    if (!ptx.exists()) return {};
    compiled_file code;
    status outcome = ptx.open();
    if (outcome.ok()) {
      outcome = read_compiled(ptx.bytes(), ptx.path, reading::device_code, code, where_);
    }
    entry.ptx = code.code;
    if (outcome.ok()) outcome = blame(ptx, contradiction(metadata_.kernel, abi_, code));
    return outcome.ok() ? blame(ptx, shared_shortfall(ptx.bytes())) : outcome;
  }

  /// Triton names the folder after the metadata's hash, and the group file keeps that name when the
  /// entry is copied elsewhere.
  status check_folder() const {
    const std::filesystem::path json = json_.path;
    entry_file group((json.parent_path() / ("__grp__" + json.filename().string())).string(),
                     where_);
    if (metadata_.hash.size() != 64 || !group.open(max_metadata_size).ok()) return {};
    const std::size_t end = group.bytes().find("/" + json.filename().string() + "\"");
    if (end == std::string_view::npos) return {};
    std::string_view folder = group.bytes().substr(0, end);
    folder.remove_prefix(folder.find_last_of("/\"") + 1);
    const std::string key = cache_key(metadata_.hash);
    const bool is_other = (folder.size() == key.size() && folder != key) ||
                          (folder.size() == metadata_.hash.size() && folder != metadata_.hash);
    return blame(group, is_other ? "the metadata has the hash of another cache entry" : "");
  }

  std::string stem_;
  std::source_location where_;
  entry_file json_, cubin_;
  triton_metadata metadata_;
  triton_abi abi_;
};

/// `path` is the entry's folder, or any file in it. Needs no GPU.
GANTRY_DETAIL_COLD inline status read_triton_entry(const std::string& path, triton_entry& entry,
                                                   std::source_location where = {}) {
  std::string stem;
  const status found = find_entry_stem(path, where, stem);
  return found.ok() ? entry_reader(stem, where).read(entry) : found;
}

}  // namespace detail
GANTRY_DETAIL_END
