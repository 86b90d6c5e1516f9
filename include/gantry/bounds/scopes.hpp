// Which declaration a name in PTX means. Inline assembly declares its own, inside braces.
#pragma once

#include <gantry/bounds/program.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

class ptx_scopes {
 public:
  explicit ptx_scopes(std::vector<ptx_name>& names) : names_(names) {}

  void open() { opened_at_.push_back(declared_.size()); }

  void close() {
    if (opened_at_.empty()) return;
    for (; declared_.size() > opened_at_.back(); declared_.pop_back()) {
      visible_[declared_.back()].pop_back();
    }
    opened_at_.pop_back();
  }

  bool is_open() const { return !opened_at_.empty(); }

  int add(const ptx_name& name) {
    names_.push_back(name);
    return static_cast<int>(names_.size() - 1);
  }

  int declare(const ptx_name& name) {
    visible_[name.identifier].push_back({add(name), 0});
    declared_.push_back(name.identifier);
    return visible_[name.identifier].back().name;
  }

  /// Declares each name of `.reg .b32 a, %r<9>` or `.shared .align 4 .b8 tile[64]`, and gives the
  /// last; -1 if there is none.
  int declare(ptx_words words, ptx_name like) {
    std::uint64_t lanes = 1;
    int last = -1;
    for (ptx_words part : split_list(words)) {
      for (; !part.empty() && !is_ptx_name(part[0].text); part = part.subspan(1)) {
        if (type_bits(part[0].text) != 0) like.bits = type_bits(part[0].text);
        if (vector_length(part[0].text) != 0) lanes = vector_length(part[0].text);
      }
      if (part.empty()) continue;
      ptx_name name = like;
      name.identifier = part[0].text;
      name.bytes = lanes * like.bits / 8;
      if (lanes != 1) name.bits = 0;
      const std::uint64_t count = read_lengths(part, name);
      last = declare(name);
      visible_[name.identifier].back().count = count;
    }
    return last;
  }

  /// -1 if no open scope declares it.
  int find(std::string_view identifier) {
    if (const entry* exact = innermost(identifier); exact != nullptr && exact->count == 0) {
      return exact->name;
    }
    const std::size_t stem = identifier.find_last_not_of("0123456789") + 1;
    const entry* series = innermost(identifier.substr(0, stem));
    std::string_view digits = identifier.substr(stem);
    const std::uint32_t number = consume_decimal(digits);
    if (series == nullptr || number >= series->count) return -1;
    // A series may be far longer than the text, so its members get their names when they are used.
    const std::uint64_t key = static_cast<std::uint64_t>(series->name) << 32 | number;
    const auto [member, is_new] = members_.try_emplace(key, 0);
    if (is_new) {
      ptx_name name = names_[static_cast<std::size_t>(series->name)];
      name.identifier = identifier;
      member->second = add(name);
    }
    return member->second;
  }

 private:
  struct entry {
    int name;
    std::uint64_t count;  ///< of a series such as `%r<9>`; otherwise 0
  };

  /// Multiplies the name's size by each `[length]`, and gives the `<count>` of a series.
  static std::uint64_t read_lengths(ptx_words words, ptx_name& name) {
    std::uint64_t count = 0;
    for (std::size_t i = 1; i + 1 < words.size() && words[i].text != "="; ++i) {
      if (words[i].text != "[" && words[i].text != "<") continue;
      count = ptx_tokens(words[i + 1].text).take_number();
      if (words[i].text == "[") name.bytes *= std::exchange(count, 0);
    }
    return count;
  }

  const entry* innermost(std::string_view identifier) const {
    const auto found = visible_.find(identifier);
    return found == visible_.end() || found->second.empty() ? nullptr : &found->second.back();
  }

  std::vector<ptx_name>& names_;
  std::unordered_map<std::string_view, std::vector<entry>> visible_;
  std::unordered_map<std::uint64_t, int> members_;
  std::vector<std::string_view> declared_;
  std::vector<std::size_t> opened_at_;
};

}  // namespace detail
GANTRY_DETAIL_END
