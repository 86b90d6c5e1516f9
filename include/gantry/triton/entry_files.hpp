// Finds and opens the files of one entry in Triton's cache.
#pragma once

#include <filesystem>
#include <gantry/impl/binary/interface.hpp>
#include <gantry/impl/binary/match/spelling.hpp>
#include <set>

GANTRY_DETAIL_BEGIN
namespace detail {

inline constexpr std::size_t max_metadata_size = std::size_t{1} << 20;
inline constexpr std::size_t max_entry_file_size = std::size_t{256} << 20;

/// Without the mark of the group file, which lists the others.
inline std::filesystem::path entry_stem(std::filesystem::path file) {
  const std::string stem = file.stem().string();
  return file.replace_filename(stem.starts_with("__grp__") ? stem.substr(7) : stem);
}

/// Sets `stem` to the path that all the entry's files share, without an extension. `path` is the
/// entry's folder, or any file in it.
inline status find_entry_stem(const std::string& path, std::source_location where,
                              std::string& stem) {
  namespace fs = std::filesystem;
  std::error_code problem;
  if (!fs::is_directory(path, problem)) {
    stem = entry_stem(path).string();
    return mapped_file().open(path, where);
  }
  std::set<std::string> stems;
  for (fs::directory_iterator at(path, problem); !problem && at != fs::directory_iterator();
       at.increment(problem)) {
    // A JSON file alone may be anybody's, so it counts only if there is no other sign of a kernel.
    const fs::path& file = at->path();
    const std::string name = file.filename().string();
    const bool is_sign = name.ends_with(".cubin") || name.ends_with(".ttir") ||
                         (name.starts_with("__grp__") && name.ends_with(".json"));
    if (name.starts_with('.')) continue;
    if (is_sign) stems.insert(entry_stem(file).string());
    if (name.ends_with(".json")) stem = entry_stem(file).string();
  }
  if (problem) {
    return fail(errc::unreadable_file, {.where = where},
                {"cannot read '", path, "': ", problem.message()});
  }
  if (stems.size() > 1) {
    return fail(errc::ambiguous_name, {.where = where},
                {"'", path, "' holds ", stems.size(), " kernels; name the file of one, such as '",
                 *stems.begin(), ".json'"});
  }
  if (!stems.empty()) stem = *stems.begin();
  if (!stem.empty()) return {};
  return fail(errc::unreadable_file, {.where = where},
              {"'", path, "' holds no Triton kernel; name the folder in the cache that has its ",
               ".json and .cubin"});
}

/// One file of an entry.
class entry_file {
 public:
  entry_file(std::string given_path, std::source_location where)
      : path(std::move(given_path)), where_(where) {}

  bool exists() const {
    std::error_code problem;
    return std::filesystem::exists(path, problem);
  }

  status open(std::size_t limit = max_entry_file_size) {
    status outcome = mapping_.open(path, where_);
    if (!outcome.ok() || bytes().size() <= limit) return outcome;
    return fail(errc::unreadable_file, {.where = where_},
                {"cannot read '", path, "': it has ", bytes().size(), " bytes, and the limit is ",
                 limit >> 20, " MiB"});
  }

  std::string_view bytes() const { return mapping_.bytes(); }

  status judge(const defect& found) const {
    if (found.empty()) return {};
    return fail(errc::invalid_file, {.where = where_}, {"'", path, "' ", found});
  }

  std::string path;

 private:
  mapped_file mapping_;
  std::source_location where_;
};

/// Whether a path names a Triton entry: a folder, its JSON or IR, or a cubin with a sign of Triton
/// beside it.
inline bool is_triton_entry(const std::string& path) {
  std::error_code problem;
  if (std::filesystem::is_directory(path, problem)) return true;
  const std::string extension = std::filesystem::path(path).extension().string();
  if (is_one_of(extension, " .json .ttir .ttgir .source ")) return true;
  const auto has = [&](const char* sibling) {
    return entry_file(entry_stem(path).string() + sibling, {}).exists();
  };
  // Any sign of Triton will do, so that a file missing from the entry is named.
  const std::filesystem::path stem = entry_stem(path);
  const auto group = stem.parent_path() / ("__grp__" + stem.filename().string() + ".json");
  return extension == ".cubin" && (has(".ttir") || has(".ttgir") || has(".source") ||
                                   std::filesystem::exists(group, problem));
}

}  // namespace detail
GANTRY_DETAIL_END
