// Chooses the checked copy for one launch, and compiles one if none fits.
#pragma once

#include <gantry/bounds/copy.hpp>
#include <gantry/bounds/report.hpp>
#include <gantry/impl/check/fit.hpp>
#include <gantry/impl/debug/marks.hpp>
#include <gantry/impl/dispatch/linked.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline void say(const call& made, std::string_view what) {
  std::fprintf(stderr, "%s\n",
               text({"gantry: ", made.name(), ": the mode 'bounds' ", what}).c_str());
}

/// "3 of its 78 global accesses, ...; TMA and other bulk copies", or nothing.
inline std::string gaps_text(const test_plan& plan, const std::vector<root_limits>& limits) {
  std::string gaps;
  for (const test_plan::tally* counted : {&plan.global, &plan.shared}) {
    if (counted->untraced == 0) continue;
    append(gaps, {"; the range of ", counted->untraced, " of its ", counted->all,
                  counted == &plan.global ? " global" : " shared",
                  " accesses, whose pointers cannot be traced to an argument or a variable"});
  }
  std::vector<bool> is_named(limits.size());
  for (const tested_range& range : plan.ranges) {
    if (limits[range.root].from != root_limits::unknown || is_named[range.root]) continue;
    is_named[range.root] = true;
    append(gaps, {"; the range of ", limits[range.root].title, ", whose size is not known"});
  }
  gaps += plan.untested;
  return gaps.empty() ? gaps : gaps.substr(2);
}

/// "tile" of "_ZZ9transposePfE4tile".
inline std::string variable_name(std::string_view symbol) {
  const std::string name = demangled(std::string(symbol).c_str());
  return name.substr(name.rfind(':') + 1);
}

inline std::vector<root_limits> limits_of(const kernel_source& source, const kernel_call& made,
                                          const call& flat, const device_facts& device) {
  const auto count = static_cast<int>(source.program.functions[0].parameters.size());
  const launch_limits words(made, flat, count, device);
  std::vector<root_limits> all;
  for (const address_root& root : source.flow.roots) {
    const ptx_name& name = source.program[root.name];
    root_limits& limits = all.emplace_back();
    if (root.offset >= 0) {
      limits = words.of_word(name.index, root.offset);
    } else if (name.what == ptx_name::shared || name.what == ptx_name::global) {
      const bool is_shared = name.what == ptx_name::shared;
      const auto index = static_cast<std::size_t>(root.name);
      limits.from = root_limits::extent;
      limits.address = source.addresses[index];
      limits.high = static_cast<std::int64_t>(is_shared ? name.bytes : source.sizes[index]);
      limits.title = text({is_shared ? "the shared variable '" : "the variable '",
                           variable_name(name.identifier), "'"});
      if (is_shared && name.bytes == 0) {
        limits.high = made.config.shared_bytes;
        limits.title = "the dynamic shared memory";
      }
    }
  }
  return all;
}

/// Blocks that wait for each other must all be resident, as they are with the original.
inline int resident_blocks_for(const kernel_call& made, const destination& at, bool may_wait) {
  const std::int64_t each = (made.config.grid.volume() - 1) / multiprocessors_of(at) + 1;
  if (each == 1 || (!may_wait && !made.config.cooperative)) return 1;
  int most = 0;
  static_cast<void>(at.cuda.resident_blocks(&most, at.placed->function, resident_threads(made),
                                            at.config.sharedMemBytes));
  return each <= most ? static_cast<int>(each) : 1;
}

/// All that the mode keeps of one kernel.
class checked_kernel final : public resource {
 public:
  static checked_kernel& of(const kernel& code) {
    if (code.checked.load() == nullptr) {
      auto* made = new checked_kernel;
      if (!code.checked.replace(nullptr, made)) delete made;
    }
    return static_cast<checked_kernel&>(*code.checked.load());
  }

  /// Empty if the kernel cannot be checked, which is said once.
  shared<const checked_copy> prepare(const kernel_call& made, const call& flat,
                                     const destination& at, std::vector<root_limits>& limits) {
    const lock guard(guard_);
    in_context& kept = contexts_[at.context.id()];
    if (kept.is_unchecked) return {};
    const std::int64_t start = clock_nanoseconds();
    const std::size_t copies_before = kept.copies.size();
    shared<const checked_copy> copy;
    defect obstacle = kept.source ? "" : read_source(made.code(), *at.placed, kept.source);
    if (obstacle.empty()) {
      limits = limits_of(*kept.source, made, flat, *at.device);
      obstacle = choose(kept, facts_for(made, at, *kept.source, limits), copy);
    }
    if (obstacle.empty()) {
      obstacle = driver_obstacle(copy_attributes(*at.placed, copy->function));
    }
    if (!obstacle.empty()) return stop_checking(made, kept, obstacle), shared<const checked_copy>();

    const test_plan& plan = copy->plan;
    for (const tested_range& range : plan.ranges) {
      if (range.may_be_widened) limits[range.root].round_out(range.width);
    }
    if (kept.copies.size() != copies_before && (debug_modes() & log_mode) != 0) {
      say(made, text({"traces ", plan.global.all - plan.global.untraced, " of ", plan.global.all,
                      " global accesses; preparing took ", (clock_nanoseconds() - start) / 1000000,
                      " ms"}));
    }
    const std::string gaps = has_spoken_ ? "" : gaps_text(plan, limits);
    if (!gaps.empty()) say(made, "does not check " + gaps);
    has_spoken_ = has_spoken_ || !gaps.empty();
    return copy;
  }

  void stop_checking(const call& made, unsigned long long context, std::string_view why) {
    const lock guard(guard_);
    stop_checking(made, contexts_[context], why);
  }

 private:
  struct in_context {
    shared<const kernel_source> source;
    std::vector<shared<const checked_copy>> copies;
    bool is_unchecked = false;
  };

  void stop_checking(const call& made, in_context& kept, std::string_view why) {
    kept.is_unchecked = true;
    if (!std::exchange(has_stopped_, true)) say(made, text({"cannot check it: ", why}));
  }

  /// A word of a struct with no fields is a pointer if the code or the driver says so.
  static rewrite_facts facts_for(const kernel_call& made, const destination& at,
                                 const kernel_source& source,
                                 const std::vector<root_limits>& limits) {
    rewrite_facts facts;
    for (std::size_t i = 0; i < limits.size(); ++i) {
      facts.is_pointer.push_back(source.flow.roots[i].is_pointer || limits[i].is_buffer ||
                                 limits[i].from == root_limits::allocation);
    }
    facts.resident_blocks = resident_blocks_for(made, at, source.may_wait);
    facts.threads = resident_threads(made);
    // Rounding up lets one copy serve more launches and costs no registers: they are allotted to
    // 128 threads at a time, and a block of 256 can still have the maximum for each thread.
    if (facts.resident_blocks == 1) {
      facts.threads = facts.threads > 256 ? (facts.threads + 127) / 128 * 128 : 256;
    }
    return facts;
  }

  /// Finds a copy that follows all these pointers and leaves room for this launch, or makes one.
  static defect choose(in_context& kept, rewrite_facts wanted, shared<const checked_copy>& chosen) {
    for (std::size_t i = 0; !kept.copies.empty() && i < wanted.is_pointer.size(); ++i) {
      if (kept.copies.back()->facts.is_pointer[i]) wanted.is_pointer[i] = true;
    }
    for (const shared<const checked_copy>& copy : kept.copies) {
      if (copy->facts.is_pointer == wanted.is_pointer && copy->facts.threads >= wanted.threads &&
          copy->facts.resident_blocks >= wanted.resident_blocks) {
        chosen = copy;
        return {};
      }
    }
    auto* made = new checked_copy;
    chosen = kept.copies.emplace_back(made);
    made->source = kept.source;
    made->facts = std::move(wanted);
    made->facts.addresses = kept.source->addresses;
    return compile(*made);
  }

  mutex guard_;
  std::unordered_map<unsigned long long, in_context> contexts_;
  bool has_spoken_ = false, has_stopped_ = false;
};

}  // namespace detail
GANTRY_DETAIL_END
