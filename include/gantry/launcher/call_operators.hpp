// The typed `operator()` and `try_call` that every launcher has. A right call takes the first
// overload of each. The others match only wrong calls, and turn each into one sentence.
#pragma once

#include <gantry/argument/fields_slot.hpp>
#include <gantry/argument/refusal.hpp>
#include <gantry/core/stream.hpp>
#include <gantry/launcher/config.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

template <class T>
concept stream_like = std::is_convertible_v<T, stream>;

template <class Config, class... Given>
inline constexpr bool starts_with = false;
template <class Config, class First, class... Rest>
inline constexpr bool starts_with<list<Config>, First, Rest...> =
    std::is_convertible_v<First, Config>;
template <class... Given>
inline constexpr bool starts_with<list<>, Given...> = true;

/// Whether the stream's place is followed by a config, if the launcher takes one.
template <class Config, class... Given>
inline constexpr bool has_opening = false;
template <class Config, class First, class... Rest>
inline constexpr bool has_opening<Config, First, Rest...> = starts_with<Config, Rest...>;

/// Stands for a config in braces that was written where the stream belongs.
struct braced_config {
  template <class... Parts>
    requires(sizeof...(Parts) > 1)
  braced_config(Parts&&...) {}
};

template <bool HasStream, bool HasConfig>
struct wrong_opening {};

template <bool HasStream, bool HasConfig>
void refuse_call(wrong_opening<HasStream, HasConfig>) {
  static_assert(HasStream,
                "gantry: the first argument must be a cudaStream_t or a gantry::stream; for the "
                "default stream write gantry::legacy_stream, and for a framework's handle "
                "gantry::stream::adopt(handle)");
  static_assert(!HasStream || HasConfig,
                "gantry: a config must follow the stream: {blocks, threads}, gantry::cover(n, "
                "threads) or a gantry::config");
}

template <class... Given>
using opening_of = wrong_opening<starts_with<list<stream>, Given...>, false>;

template <class Parameters, class Stream, class... Given>
consteval auto diagnose_call() {
  if constexpr (stream_like<Stream>) {
    return diagnose(Parameters{}, list<Given...>{});
  } else {
    return wrong_opening<false, true>{};
  }
}

template <class Parameters, class Stream, class... Given>
using diagnosis = decltype(diagnose_call<Parameters, Stream, Given...>());

/// What a launcher's throwing form makes of its `try_` form's outcome.
GANTRY_DETAIL_THROWS inline void unwrap(const status& outcome) { require(outcome); }
template <class T>
GANTRY_DETAIL_THROWS T unwrap(result<T>&& outcome) {
  return std::move(outcome).value();
}

/// `Derived` has `Outcome run(stream, const Config&..., void** arguments, source_location) const`.
/// `Configs` is a list of the one config type that follows the stream, or an empty list.
template <class Derived, class Outcome, class Configs, class Parameters>
class call_operators;

template <class Derived, class Outcome, class... Config, class... Parameter>
class call_operators<Derived, Outcome, list<Config...>, list<Parameter...>> {
  using value = decltype(unwrap(std::declval<Outcome>()));
  using configs = list<Config...>;

 public:
  /// For `accepts`.
  using detail_parameters = list<Parameter...>;

  /// For callers that convert run-time values themselves. `arguments` is as in `call`.
  using detail_configs = configs;
  GANTRY_DETAIL_INLINE Outcome detail_run(stream on, const Config&... shape,
                                          void** arguments) const {
    return static_cast<const Derived&>(*this).run(on, shape..., arguments, std::source_location());
  }

  /// Throws `gantry::error`. A forwarding wrapper passes its own caller's line last.
  GANTRY_DETAIL_THROWS GANTRY_DETAIL_INLINE value
  operator()(stream on, const Config&... shape, const slot<Parameter>&... arguments,
             std::source_location where = std::source_location::current()) const {
    if constexpr ((takes_views<Parameter> || ...)) {
      return unwrap(run_with_views(on, shape..., arguments..., where));
    } else {
      void* pointers[] = {pointer_to<reduced<Parameter>>(arguments)..., nullptr};
      return unwrap(static_cast<const Derived&>(*this).run(on, shape..., pointers, where));
    }
  }

  GANTRY_DETAIL_INLINE Outcome
  try_call(stream on, const Config&... shape, const slot<Parameter>&... arguments,
           std::source_location where = std::source_location::current()) const {
    if constexpr ((takes_views<Parameter> || ...)) {
      return run_with_views(on, shape..., arguments..., where);
    } else {
      void* pointers[] = {pointer_to<reduced<Parameter>>(arguments)..., nullptr};
      return static_cast<const Derived&>(*this).run(on, shape..., pointers, where);
    }
  }

  template <class Stream, class... Given,
            class Why = diagnosis<detail_parameters, Stream, Given...>>
    requires(!std::is_same_v<Why, all_right>)
  value operator()(Stream&&, const Config&..., Given&&...) const {
    refuse_call(Why{});
    __builtin_trap();
  }
  template <class Stream, class... Given,
            class Why = diagnosis<detail_parameters, Stream, Given...>>
    requires(!std::is_same_v<Why, all_right>)
  Outcome try_call(Stream&&, const Config&..., Given&&...) const {
    refuse_call(Why{});
    __builtin_trap();
  }

  template <class... Given>
    requires(!has_opening<configs, Given...>)
  value operator()(Given&&...) const {
    refuse_call(opening_of<Given...>{});
    __builtin_trap();
  }
  template <class... Given>
    requires(!has_opening<configs, Given...>)
  Outcome try_call(Given&&...) const {
    refuse_call(opening_of<Given...>{});
    __builtin_trap();
  }

  template <class... Given>
  value operator()(braced_config, Given&&...) const {
    refuse_call(wrong_opening<false, sizeof...(Given) != 0>{});
    __builtin_trap();
  }
  template <class... Given>
  Outcome try_call(braced_config, Given&&...) const {
    refuse_call(wrong_opening<false, sizeof...(Given) != 0>{});
    __builtin_trap();
  }

 private:
  GANTRY_DETAIL_INLINE Outcome run_with_views(stream on, const Config&... shape,
                                              const slot<Parameter>&... arguments,
                                              std::source_location where) const {
    attached_views views[] = {views_of<Parameter>(arguments)...};
    void* pointers[] = {pointer_to<reduced<Parameter>>(arguments)..., views};
    return static_cast<const Derived&>(*this).run(on, shape..., pointers, where);
  }
};

}  // namespace detail

/// Whether run-time values of these types, given after the config, would compile.
template <class Launcher, class... Arguments>
concept accepts = detail::all_pass(typename std::remove_cvref_t<Launcher>::detail_parameters{},
                                   detail::list<Arguments...>{});

GANTRY_DETAIL_END
