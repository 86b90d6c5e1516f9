// Owns one of AITemplate's model containers, and reads what it says about itself.
#pragma once

#include <cstdlib>
#include <gantry/aitemplate/interface.hpp>
#include <gantry/impl/driver/table.hpp>
#include <vector>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

/// One input or output.
struct port {
  std::string name;
  dtype type = dtype::unset;
  std::vector<std::int64_t> largest;
  bool is_filled = false;  ///< an output that is written to its largest size, whatever the inputs
};

struct constant {
  std::string name;
  dtype type = dtype::unset;   ///< `unset` if the model cannot say
  bool is_bound = true;        ///< its value was compiled in
  const void* data = nullptr;  ///< what the caller has set; null if nothing
  dtype given_type = dtype::unset;
  std::vector<std::int64_t> extents;
};

struct model_facts {
  std::vector<port> inputs, outputs;
  std::vector<constant> constants;
};

/// Set once the process is tearing down the CUDA runtimes of the models' libraries.
inline constinit atomic<bool> is_exiting;

class container {
 public:
  container() = default;
  container(const container&) = delete;
  container& operator=(const container&) = delete;

  /// A container throws from its destructor when CUDA fails, which ends the process. So one is
  /// left alone after a fault, a device reset or the start of exit, which all free its memory.
  ~container() {
    if (handle_ == nullptr || is_exiting.load()) return;
    const driver_table& cuda = driver();
    unsigned long long id = 0;
    if (cuda.context_id(context_, &id).failed() || id != context_id_) return;
    if (cuda.push_context(context_).failed()) return;
    if (!cuda.synchronize_context().failed()) api_->destroy(handle_);
    CUcontext popped = nullptr;
    static_cast<void>(cuda.pop_context(&popped));
  }

  /// In the current context, whose identity is `context_id`.
  bool create(const interface& api, int runtimes, unsigned long long context_id) {
    api_ = &api;
    context_id_ = context_id;
    void* made = nullptr;
    if (driver().current_context(&context_).failed()) return false;
    if (api.create(&made, static_cast<std::size_t>(runtimes), nullptr) != 0) return false;
    handle_ = made;
    // Registered after the library's own runtime has started, so it runs before that ends.
    static_cast<void>(std::atexit([] { is_exiting.store(true); }));
    // Bound constants are uploaded on the legacy stream, which other streams need not wait for.
    return !driver().synchronize_context().failed();
  }

  void* handle() const { return handle_; }

  void swap(container& other) noexcept {
    std::swap(api_, other.api_);
    std::swap(handle_, other.handle_);
    std::swap(context_, other.context_);
    std::swap(context_id_, other.context_id_);
  }

  bool read(model_facts& facts) const {
    return read_ports(api_->inputs, facts.inputs) && read_ports(api_->outputs, facts.outputs) &&
           read_constants(facts.constants);
  }

  /// The container keeps the address, and checks the type and the number of bytes.
  bool set(const constant& value) const {
    const tensor given = {const_cast<void*>(value.data),
                          {value.extents.data(), value.extents.size()},
                          value.given_type};
    return api_->set_constant(handle_, value.name.c_str(), &given) == 0;
  }

 private:
  bool read_ports(const port_queries& ask, std::vector<port>& ports) const {
    std::size_t count = 0;
    if (ask.count(handle_, &count) != 0) return false;
    for (std::size_t i = 0; i < count; ++i) {
      const char* name = nullptr;
      dtype type = dtype::unset;
      tensor_shape shape = {};
      if (ask.name(handle_, i, &name) != 0 || name == nullptr || ask.type(handle_, i, &type) != 0 ||
          ask.largest_shape(handle_, i, &shape) != 0) {
        return false;
      }
      ports.push_back({name, type, {shape.extents, shape.extents + shape.rank}});
    }
    return true;
  }

  bool read_names(bool unbound_only, std::vector<const char*>& names) const {
    std::size_t count = 0;
    if (api_->constant_count(handle_, unbound_only, false, &count) != 0) return false;
    names.resize(count);
    return count == 0 || api_->constant_names(handle_, unbound_only, false, names.data()) == 0;
  }

  bool read_constants(std::vector<constant>& constants) const {
    std::vector<const char*> all, unbound;
    if (!read_names(false, all) || !read_names(true, unbound)) return false;
    for (const char* name : all) {
      constant& next = constants.emplace_back();
      next.name = name;
      for (const char* other : unbound) next.is_bound = next.is_bound && next.name != other;
      if (api_->constant_type == nullptr) continue;
      if (api_->constant_type(handle_, name, &next.type) != 0) return false;
    }
    return true;
  }

  const interface* api_ = nullptr;
  void* handle_ = nullptr;
  CUcontext context_ = nullptr;
  unsigned long long context_id_ = 0;
};

}  // namespace detail::ait
GANTRY_DETAIL_END
