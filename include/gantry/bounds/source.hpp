// Finds the PTX of the code that a device runs for a kernel. Any other PTX could compute something
// else, as source code may test `__CUDA_ARCH__`.
#pragma once

#include <gantry/bounds/parse.hpp>
#include <gantry/impl/binary/elf/expand.hpp>
#include <gantry/impl/binary/ptx/reader.hpp>
#include <gantry/impl/binary/ptx/shared_use.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct source_request {
  std::string_view symbol;
  std::uint32_t device;  ///< its architecture
  std::uint32_t source;  ///< that of the PTX that the running code was compiled from
};

inline defect lacks_ptx(const source_request& request, char suffix) {
  const std::string target = name_of({request.source, suffix, true});
  return text({"its code comes with no PTX for ", target, "; build it with nvcc -gencode arch=",
               target, ",code=", target, " as well, or with -lineinfo"});
}

/// Of a cubin or PTX. `kernel` gets the kernel's PTX alone.
inline defect take_source(std::string_view image, architecture target,
                          const source_request& request, std::string& kernel) {
  const std::string embedded = target.is_virtual ? "" : embedded_ptx(image);
  if (!target.is_virtual && embedded.empty()) return lacks_ptx(request, target.suffix);
  return extract_kernel(target.is_virtual ? ptx_text(image) : embedded, request.symbol, kernel);
}

inline defect find_in_part(const compiled_file& file, std::uint32_t part,
                           const source_request& request, std::string& kernel) {
  const std::string_view bytes = file.bytes_of(file.parts[part]);
  if (!is_fatbin(bytes)) return take_source(bytes, file.images[0].target, request, kernel);

  std::vector<fatbin_image> images;
  if (defect found = list_images(bytes, images); !found.empty()) return "its fatbin " + found;
  const fatbin_image* chosen = nullptr;
  for (const fatbin_image& image : images) {
    if (!runs_on(image.facts.target, request.device)) continue;
    if (chosen == nullptr || is_preferred(image.facts.target, chosen->facts.target))
      chosen = &image;
  }
  if (chosen == nullptr) return lacks_ptx(request, 0);
  const architecture source = {request.source, chosen->facts.target.suffix, true};
  for (const fatbin_image& image : images) {
    if (image.facts.format == image_format::ptx && image.facts.target == source) chosen = &image;
  }
  image_expander expander(bytes.size());
  std::string_view contents;
  const defect found = expander.expand(*chosen, contents);
  if (!found.empty()) return text({"its code for ", name_of(chosen->facts.target), " ", found});
  return take_source(contents, chosen->facts.target, request, kernel);
}

/// Ignores labels, strings and file numbers, which depend on what else the source file holds.
inline bool is_same_code(std::string_view one, std::string_view other) {
  const auto instructions = [](std::string_view ptx) {
    std::string words;
    for (ptx_tokens tokens(ptx); !tokens.peek().empty();) {
      const std::string_view word = tokens.take();
      if (word == ".loc" || word == ".file") tokens.take();
      const bool is_numbered =
          word[0] == '$' || word[0] == '"' || word.starts_with("__local_depot");
      if (!is_numbered && word != ".file" && word != "inlined_at") append(words, {word, " "});
      if (word == "inlined_at") tokens.take();
    }
    return words;
  };
  return instructions(one) == instructions(other);
}

/// Several source files may have a kernel of this name, and nothing tells whose is launched. So
/// they must agree. With `nvcc -rdc`, only the parts from before the link have PTX.
inline defect find_in_parts(const compiled_file& file, const source_request& request,
                            std::string& kernel) {
  std::vector<std::uint32_t> linked;
  std::vector<std::uint32_t> relocatable;
  for (const compiled_entry& entry : file.entries) {
    if (entry.symbol != request.symbol) continue;
    std::vector<std::uint32_t>& parts = entry.hidden ? relocatable : linked;
    if (parts.empty() || parts.back() != entry.part) parts.push_back(entry.part);
  }
  for (const std::uint32_t part : relocatable.empty() ? linked : relocatable) {
    std::string another;
    if (defect found = find_in_part(file, part, request, another); !found.empty()) return found;
    if (!kernel.empty() && !is_same_code(kernel, another)) {
      return "several source files have different kernels of this name; rename one, or put it in "
             "an unnamed namespace";
    }
    if (kernel.empty()) kernel = std::move(another);
  }
  if (!kernel.empty()) return {};
  for (const compiled_image& image : file.images) {
    if (!image.readable) return text({"its code ", image.obstacle});
  }
  return text({"'", file.label, "' does not have its code"});
}

}  // namespace detail
GANTRY_DETAIL_END
