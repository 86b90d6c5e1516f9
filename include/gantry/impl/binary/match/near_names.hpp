// Lists the names that someone may have meant when the one they asked for is missing.
#pragma once

#include <gantry/impl/binary/mangled/describe.hpp>
#include <gantry/impl/binary/match/mismatch.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// "scale" of "ns::scale<float, 4>".
constexpr std::string_view base_name(std::string_view name) {
  std::string_view last;
  while (!name.empty()) last = consume_part(name, "::");
  return consume_while(last, is_word_character);
}

/// Insertions, deletions and replacements, ignoring case. Names over 63 characters are all far
/// apart.
constexpr std::size_t edit_distance(std::string_view one, std::string_view other) {
  constexpr std::size_t longest = 63;
  if (one.size() > longest || other.size() > longest) return longest;
  std::size_t row[longest + 1] = {};
  for (std::size_t j = 0; j <= other.size(); ++j) row[j] = j;
  for (const char c : one) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= other.size(); ++j) {
      const char d = other[j - 1];
      const bool is_same = c == d || ((is_lower(c) || is_upper(c)) && (c ^ 32) == d);
      std::size_t best = diagonal + (is_same ? 0 : 1);
      if (row[j] + 1 < best) best = row[j] + 1;
      if (row[j - 1] + 1 < best) best = row[j - 1] + 1;
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row[other.size()];
}

/// Keeps the few nearest of the entries offered to it.
class near_names {
 public:
  explicit near_names(std::string_view wanted)
      : wanted_(base_name(wanted)), has_arguments_(wanted.ends_with('>')) {}

  void offer(const compiled_entry& entry) {
    std::string name = mangled_symbol(entry.symbol).template_name();
    const std::size_t distance = distance_to(base_name(name));
    if (distance >= kept_[capacity - 1].distance) return;
    // The template is right, so its arguments are what was wrong.
    if (has_arguments_ && base_name(name) == wanted_) name = mangled_symbol(entry.symbol).name();
    const std::string words = text({shortened(name, 120), entry.hidden ? " (hidden)" : ""});
    for (const near_name& other : kept_) {
      if (other.words == words) return;
    }
    std::size_t at = capacity - 1;
    for (; at != 0 && kept_[at - 1].distance > distance; --at) kept_[at] = kept_[at - 1];
    kept_[at] = {distance, words};
  }

  /// "; near names: a, b". With nothing near, it gives a few of the names there are.
  std::string clause() const {
    const bool has_near = kept_[0].distance < far;
    std::string out;
    for (const near_name& one : kept_) {
      if (one.distance >= (has_near ? far : absent)) break;
      append(out, {!out.empty() ? ", "
                   : has_near   ? "; near names: "
                                : "; its names include ",
                   one.words});
    }
    return out;
  }

 private:
  static constexpr std::size_t capacity = 6, far = 1000, absent = 1001;

  struct near_name {
    std::size_t distance = absent;
    std::string words;
  };

  std::size_t distance_to(std::string_view name) const {
    if (name.empty() || wanted_.empty()) return far;
    const bool is_longer = name.size() > wanted_.size();
    const std::string_view longer = is_longer ? name : wanted_;
    const std::string_view shorter = is_longer ? wanted_ : name;
    const std::size_t extra = longer.size() - shorter.size();
    // Code generators append numbers, as in "gemm_rcr_0" and "strided_0d1d2c34".
    if (shorter.size() >= 3 && longer.starts_with(shorter)) {
      return extra < 2 ? extra : is_longer ? 2 : 4;
    }
    const std::size_t allowed = 1 + wanted_.size() / 4;
    if (extra <= allowed) {
      if (const std::size_t edits = edit_distance(name, wanted_); edits <= allowed) return edits;
    }
    return shorter.size() >= 4 && contains(longer, shorter) ? far - 1 : far;
  }

  std::string_view wanted_;
  bool has_arguments_;
  near_name kept_[capacity];
};

}  // namespace detail
GANTRY_DETAIL_END
