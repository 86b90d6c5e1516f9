// Writes the text of messages, and makes failures of it.
#pragma once

#include <cstdio>
#include <gantry/core/status.hpp>
#include <gantry/impl/body.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY void piece::append_to(std::string& out) const {
  char digits[32] = {};
  const auto size = sizeof digits;
  switch (form_) {
    case form::text:
      out.append(text_, bits_);
      return;
    case form::integer:
      std::snprintf(digits, size, "%lld", static_cast<long long>(bits_));
      break;
    case form::natural:
      std::snprintf(digits, size, "%llu", bits_);
      break;
    case form::address:
      std::snprintf(digits, size, "0x%llx", bits_);
      break;
    case form::real:
      std::snprintf(digits, size, "%.12g", __builtin_bit_cast(double, bits_));
  }
  out.append(digits);
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY void append(std::string& out, pieces parts) {
  for (const piece& part : parts) part.append_to(out);
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY std::string text(pieces parts) {
  std::string out;
  append(out, parts);
  return out;
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY void set_line(failure& made, std::string_view path,
                                                    unsigned line) {
  made.file = path;
  made.line = line;
  if (line != 0) append(made.message, {" (", path.substr(path.rfind('/') + 1), ":", line, ")"});
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status fail(errc code, const subject& about, pieces reason,
                                                  cudaError_t cuda_code) {
  auto* made = new failure;
  status owner(made);
  made->code = code;
  made->cuda_code = cuda_code;
  made->argument = about.argument;
  made->kernel = about.kernel;
  made->parameter = about.parameter;
  append(made->reason, reason);

  std::string& message = made->message;
  append(message, {"gantry: ", about.kernel, about.kernel.empty() ? "" : ": "});
  if (about.argument != 0) append(message, {"argument ", about.argument, " "});
  if (!about.parameter.empty()) append(message, {"'", about.parameter, "' "});
  if (about.argument != 0 && made->reason.starts_with("field '")) {
    message.insert(message.size() - 1, ",");  // "argument 1 'p', field 'q' is null"
  }
  append(message, {made->reason});
  set_line(*made, about.where.file_name(), about.where.line());
  return owner;
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status restated(const status& failed,
                                                      std::source_location where,
                                                      std::string_view kernel, pieces more) {
  const failure& why = status_access::of(failed);
  subject about = {kernel.empty() ? why.kernel : kernel, where, why.argument, why.parameter};
  // The report of a bad access names its argument, and the launch, within the sentence.
  if (why.code == errc::out_of_bounds) about = {about.kernel};
  status made = fail(why.code, about, {why.reason, text(more)}, why.cuda_code);
  status_access::to_finish(made).argument = why.argument;
  status_access::to_finish(made).parameter = why.parameter;
  return made;
}

}  // namespace detail
GANTRY_DETAIL_END
