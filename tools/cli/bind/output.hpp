// Writes files so that a reader sees either the old contents or all of the new.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "options.hpp"

namespace gantry_tool {

inline defect replace_file(const std::string& path, std::string_view contents) {
  namespace fs = std::filesystem;
  const auto refusal = [&](const char* why) { return text({"cannot write '", path, "': ", why}); };
  std::error_code ignored;
  // A rename would replace a link or a device itself.
  const bool exists = fs::exists(path, ignored);
  if (exists && !fs::is_regular_file(path, ignored)) return refusal("it is not a regular file");
  const fs::path target = exists ? fs::canonical(path, ignored) : fs::path(path);

  std::string temporary = (target.parent_path() / ".gantry-XXXXXX").string();
  const int file = mkstemp(temporary.data());
  if (file < 0) return refusal(std::strerror(errno));
  const mode_t mask = umask(0);
  umask(mask);
  // Some file systems have no permissions to set.
  static_cast<void>(fchmod(file, 0666 & ~mask));
  int problem = 0;
  while (problem == 0 && !contents.empty()) {
    const ssize_t written = write(file, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) problem = errno;
    if (written > 0) contents.remove_prefix(static_cast<std::size_t>(written));
  }
  if (close(file) != 0 && problem == 0) problem = errno;
  if (problem == 0 && std::rename(temporary.c_str(), target.c_str()) != 0) problem = errno;
  if (problem == 0) return {};
  unlink(temporary.c_str());
  return refusal(std::strerror(problem));
}

inline std::string make_word(const std::string& path) {
  std::error_code ignored;
  std::string out;
  for (const char c : std::filesystem::absolute(path, ignored).string()) {
    if (c == ' ' || c == '#') out += '\\';
    if (c == '$') out += '$';
    out += c;
  }
  return out;
}

inline std::string make_rule(const std::string& output, const std::set<std::string>& inputs) {
  std::string out = make_word(output) + ":";
  for (const std::string& input : inputs) append(out, {" \\\n  ", make_word(input)});
  return out + "\n";
}

}  // namespace gantry_tool
