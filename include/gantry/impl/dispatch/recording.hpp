// How a recorder keeps a launch, and reads its arguments back.
#pragma once

#include <gantry/impl/message.hpp>
#include <gantry/launcher/recorder.hpp>

GANTRY_DETAIL_BEGIN

// NOLINTNEXTLINE(misc-definitions-in-headers): weak where it is not inline
GANTRY_DETAIL_SPECIAL_BODY recorded_launch::recorded_launch(const detail::call& made,
                                                            const detail::config_data& shape,
                                                            const detail::resource* owner)
    : kernel_(made.name()), config_(shape), signature_(&made.signature), owner_(owner) {
  for (int i = 0; i < signature_->parameter_count; ++i) {
    bytes_.append(static_cast<const char*>(made.arguments[i]), type_at(i).size);
  }
}

GANTRY_DETAIL_BODY status recorded_launch::read(int position,
                                                const detail::type_description& wanted, void* out,
                                                std::source_location where) const {
  if (position < 1 || position > argument_count()) {
    return detail::fail(errc::invalid_value, {kernel_, where},
                        {"has arguments 1 to ", argument_count(), ", but no ", position});
  }
  const detail::type_description& type = type_at(position - 1);
  if (type.kind != wanted.kind || type.size != wanted.size) {
    return detail::fail(
        errc::invalid_value, {kernel_, where, position, signature_->parameters[position - 1].name},
        {"is of type ", detail::spelled(type.name), ", not ", detail::spelled(wanted.name)});
  }
  std::size_t offset = 0;
  for (int i = 0; i < position - 1; ++i) offset += type_at(i).size;
  bytes_.copy(static_cast<char*>(out), type.size, offset);
  return {};
}

GANTRY_DETAIL_BODY void recorder::record(recording_sink& sink, const detail::call& made,
                                         const detail::config_data& shape,
                                         const detail::resource* owner) {
  auto& self = static_cast<recorder&>(sink);
  const detail::lock guard(self.mutex_);
  self.launches_.emplace_back(made, shape, owner);
}

GANTRY_DETAIL_END
