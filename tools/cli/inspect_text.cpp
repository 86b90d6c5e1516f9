// `gantry inspect`: the text form.
#include <map>

#include "inspect.hpp"

namespace gantry_tool {
namespace {

void print(pieces parts) { print_line(stdout, text(parts)); }

std::string extents_text(required_extents extents) {
  return text({extents.x, " x ", extents.y, " x ", extents.z});
}

std::string declaration_text(const compiled_parameter& parameter) {
  // Where only the size is known, its own column already says so.
  const bool is_only_size = type_text(parameter) == in_bytes(parameter.size);
  std::string words = is_only_size ? "" : type_text(parameter);
  if (!parameter.name.empty()) append(words, {" ", parameter.name});
  if (parameter.has_role && parameter.what != role::scalar && parameter.what != role::pointer) {
    append(words, {"  [", word_for(parameter.what), parameter.contracts.empty() ? "" : ", ",
                   parameter.contracts, "]"});
  } else if (!parameter.contracts.empty()) {
    append(words, {"  [", parameter.contracts, "]"});
  }
  return words;
}

void print_parameter(const compiled_parameter& parameter, std::size_t position) {
  const std::string size = parameter.size == 0 ? "? bytes" : in_bytes(parameter.size);
  const std::string declaration = declaration_text(parameter);
  std::printf("    %2zu  %*s", position, parameter.size == 1 ? 10 : 11, size.c_str());
  const char* gap = parameter.size == 1 ? "   " : "  ";
  print({declaration.empty() ? "" : gap, declaration});
  for (const compiled_parameter& field : parameter.fields) {
    const std::string place = field.offset < 0 ? "its buffer" : text({"at byte ", field.offset});
    print({"          ", place, ": ", declaration_text(field)});
  }
}

void print_entry(const compiled_entry& entry) {
  const char* why_hidden = entry.kind == entry_kind::kernel ? " (not yet linked)" : " (hidden)";
  print({"  ", entry.name, entry.hidden ? why_hidden : ""});
  if (entry.symbol != entry.name) print({"    symbol: ", entry.symbol});
  print({"    evidence: ", name_of(entry.evidence),
         entry.has_record ? ", from a signature record" : ""});
  if (entry.is_tile) print({"    block: 1, as for any Tile kernel"});
  if (entry.block.x != 0 && !entry.is_tile) print({"    block: ", extents_text(entry.block)});
  if (entry.max_threads != 0) print({"    threads: at most ", entry.max_threads});
  if (entry.cluster.x != 0) {
    print({"    cluster: ", extents_text(entry.cluster),
           entry.grid_counts_clusters ? "; the grid counts clusters" : ""});
  } else if (entry.needs_cluster) {
    print({"    cluster: must be given at launch"});
  }
  if (entry.has_parameters && entry.parameters.empty()) print({"    no parameters"});
  std::size_t position = 0;
  for (const compiled_parameter& parameter : entry.parameters) {
    print_parameter(parameter, ++position);
  }
  for (const std::string& condition : entry.expects) print({"    expects: ", condition});
  if (!entry.result.type.spelling.empty()) print({"    returns: ", entry.result.type.spelling});
}

void print_triton(const triton_facts& facts) {
  const gantry::triton::description& kernel = facts.kernel;
  print({"    shared memory: ", in_bytes(kernel.shared_bytes)});
  if (kernel.cooperative) print({"    launch: cooperative"});
  if (kernel.dependent) print({"    launch: dependent"});
  for (const gantry::triton::scratch& memory : kernel.hidden) {
    print(
        {"    hidden pointer: ",
         memory.size == 0 ? "null" : text({in_bytes(memory.size), " of scratch for each block"})});
  }
}

}  // namespace

void print_text(const listing& selected) {
  const triton_facts* triton = selected.triton;
  if (triton == nullptr) {
    print({selected.file.label, ": ", name_of(selected.file.format)});
  } else {
    print({selected.file.label, ": Triton ", triton->version, triton->version.empty() ? "" : " ",
           "entry"});
  }
  std::string heading = "functions";
  const auto print_under_heading = [&](const compiled_entry& entry) {
    if (!heading.empty()) std::putchar('\n');
    if (!heading.empty()) print({heading, ":"});
    heading.clear();
    print_entry(entry);
    if (triton != nullptr) print_triton(*triton);
  };
  selected.for_each_function(print_under_heading);

  // A large library has thousands of images, so the unread ones are only counted.
  std::map<std::string, std::size_t> unread;
  for (const compiled_image& image : selected.file.images) {
    if (!selected.selects(image)) continue;
    heading = text({name_of(image.target), " ", word_for(image.format)});
    if (!image.readable) ++unread[text({heading, " that ", image.obstacle})];
    selected.for_each_kernel(image, print_under_heading);
  }
  if (!unread.empty()) std::puts("\nonly the driver can read:");
  for (const auto& [what, count] : unread) {
    print({"  ", what, ": ", count, count == 1 ? " image" : " images"});
  }
}

}  // namespace gantry_tool
