// One call of a launcher as data with no templates, which is all that the checks see.
#pragma once

#include <gantry/argument/host_pointer.hpp>
#include <gantry/argument/number.hpp>
#include <gantry/core/status.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

class added_steps;
struct config_data;

/// What is called. Its name is worked out only for a message or a recorder.
struct callee {
  std::string (*name)(const callee& self);
  /// Of loaded code: its file, hash and compiler, for the debugging modes. It lives as the code
  /// does.
  std::string_view (*origin)(const callee& self) = nullptr;
  /// What its launcher adds to the route that every call takes, if anything.
  const added_steps* steps = nullptr;
};

/// What `call::usual_on` holds besides a device's ordinal.
enum : int { any_device = -2, unusual = -3 };

/// One pointer for each parameter: to a `buffer_`, `number_` or `host_argument`, or to the value.
/// If the signature has fields, one more follows: null, or an `attached_views` for each parameter.
struct argument_list {
  void* const* at;

  const buffer_argument& buffer(int index) const {
    return *static_cast<const buffer_argument*>(at[index]);
  }
  const host_argument& host(int index) const {
    return *static_cast<const host_argument*>(at[index]);
  }
  const number_argument& number(int index) const {
    return *static_cast<const number_argument*>(at[index]);
  }
};

struct call {
  const callee& target;
  const signature_description& signature;
  void* const* arguments;  ///< as in `argument_list`
  std::source_location where;
  /// The device on which the arguments are already known to be right; see usual.hpp.
  int usual_on = unusual;
  /// The config as the signature's formulas count it. Null for a host function.
  const config_data* shape = nullptr;

  std::string name() const { return target.name(target); }
  const buffer_argument& buffer(int index) const { return argument_list{arguments}.buffer(index); }
  const host_argument& host(int index) const { return argument_list{arguments}.host(index); }
  const number_argument& number(int index) const { return argument_list{arguments}.number(index); }
};

}  // namespace detail
GANTRY_DETAIL_END
