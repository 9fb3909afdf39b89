// A header-only C++20 layer over plugin.h. It turns classes into descriptors, and exceptions into
// statuses with messages.
//
//   struct Mine {
//     explicit Mine(const Job& job);                // throw Unsupported to decline the case
//     void run(Tensors inputs, Tensors outputs);
//   };
//   DECODEBENCH_PLUGIN("mine", "1.0", variant<Mine>("vae_decode", "mine", "cpu", "My decoder"))
#pragma once

#include <decodebench/plugin.h>
#include <decodebench/tuning.h>

#include <decodebench/detail/views.hpp>
#include <exception>
#include <iterator>
#include <memory>
#include <new>
#include <vector>

namespace decodebench::plugin {

/// A part of a case that can be tuned by itself. See dcb_task.
struct Task {
  std::string name;
  std::string workload;
  std::string parameters;
  double weight = 1;
};

/// The arguments to a workload's own comparison. See dcb_comparison.
struct Comparison {
  Tensors inputs;
  Tensors got;
  Tensors want;
  double tolerance;
};

/// An input on which each variant is tried before it is timed. See dcb_hard_input.
struct HardInput {
  std::string kind;
  std::string help = {};
  std::string parameters = {};
  std::uint32_t flags = 0;
};

namespace detail {

/// Runs `action`, and turns any exception into a status with a message.
template <class Action>
dcb_status guarded(const dcb_host* host, const Action& action) noexcept {
  try {
    action();
    return DCB_OK;
  } catch (const Error& error) {
    return host->fail(host, error.status(), error.subject().c_str(), error.what());
  } catch (const std::bad_alloc&) {
    return host->fail(host, DCB_OUT_OF_MEMORY, nullptr, "an allocation failed");
  } catch (const std::exception& error) {
    return host->fail(host, DCB_ERROR, nullptr, error.what());
  } catch (...) {
    return host->fail(host, DCB_ERROR, nullptr, "threw something that is not a std::exception");
  }
}

/// Adapts a member function that returns nothing to the C ABI.
template <class T, auto Member, class... Args>
dcb_status call(const dcb_host* host, void* object, Args... args) noexcept {
  return guarded(host, [&] { (static_cast<T*>(object)->*Member)(args...); });
}

/// Adapts a member function that takes only a Host, with which it makes notes, to the C ABI.
template <class T, auto Member>
dcb_status call_with_host(const dcb_host* host, void* object) noexcept {
  return call<T, Member>(host, object, Host(host));
}

template <class T>
void destroy(void* object) noexcept {
  delete static_cast<T*>(object);
}

template <class T>
std::int32_t allows(const void* /*self*/, [[maybe_unused]] dcb_arguments parameters,
                    [[maybe_unused]] dcb_arguments options) noexcept try {
  if constexpr (requires { &T::allows; })
    return T::allows(Arguments(parameters), Arguments(options));
  return 1;
} catch (...) {
  return 0;
}

template <class T>
dcb_status split(const dcb_host* host, const void* /*self*/, const dcb_case* item,
                 void (*add)(void*, const dcb_task*), void* context) noexcept {
  return guarded(host, [&] {
    for (const Task& task : T::split(Case(host, *item))) {
      const dcb_task raw{task.name.c_str(), task.workload.c_str(), task.parameters.c_str(),
                         task.weight};
      add(context, &raw);
    }
  });
}

template <class T>
dcb_status compare(const dcb_host* host, const void* /*self*/, const dcb_case* item,
                   const dcb_tensors* inputs, const dcb_tensors* got, const dcb_tensors* want,
                   double tolerance) noexcept {
  return guarded(host, [&] {
    const std::string fault = T::compare(
        Case(host, *item), Comparison{Tensors(*inputs), Tensors(*got), Tensors(*want), tolerance});
    if (!fault.empty()) throw Error(DCB_INVALID, fault);
  });
}

template <class T>
dcb_status list_hard_inputs(const dcb_host* host, const void* /*self*/, const dcb_case* item,
                            void (*add)(void*, const dcb_hard_input*), void* context) noexcept {
  return guarded(host, [&] {
    for (const HardInput& input : T::hard_inputs(Case(host, *item))) {
      const dcb_hard_input raw{input.kind.c_str(), input.help.c_str(), input.parameters.c_str(),
                               input.flags};
      add(context, &raw);
    }
  });
}

template <class T>
dcb_status make_hard_input(const dcb_host* host, const void* /*self*/, const dcb_case* item,
                           const char* kind, const dcb_tensors* inputs) noexcept {
  return guarded(host, [&] {
    if constexpr (requires { &T::make_hard_input; })
      T::make_hard_input(Case(host, *item), kind, Tensors(*inputs));
  });
}

/// Returns the standard extensions that T's members imply. T may offer others through
/// `static const void* extension(std::string_view id)`.
template <class T>
const void* find_extension(const void* /*self*/, [[maybe_unused]] const char* id) noexcept {
  try {
    if constexpr (requires { T::check_cases; }) {
      static const auto cases = [] {
        std::vector<const char*> all(std::begin(T::check_cases), std::end(T::check_cases));
        all.push_back(nullptr);
        return all;
      }();
      if (std::string_view(id) == DCB_CHECK_CASES) return static_cast<const void*>(cases.data());
    }
    if constexpr (requires { T::knobs; }) {
      static const dcb_tuning tuning{std::data(T::knobs), std::size(T::knobs), allows<T>};
      if (std::string_view(id) == DCB_TUNING) return &tuning;
    }
    if constexpr (requires { &T::split; }) {
      static const dcb_tasks tasks{split<T>};
      if (std::string_view(id) == DCB_TASKS) return &tasks;
    }
    if constexpr (requires(Case item, Comparison answers) { T::compare(item, answers); }) {
      static const dcb_comparison comparison{compare<T>};
      if (std::string_view(id) == DCB_COMPARISON) return &comparison;
    }
    if constexpr (requires(Case item) { T::hard_inputs(item); }) {
      static const dcb_hard_inputs hard{list_hard_inputs<T>, make_hard_input<T>};
      if (std::string_view(id) == DCB_HARD_INPUTS) return &hard;
    }
    if constexpr (requires { T::extension(id); }) return T::extension(id);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the ABI's only answer is "unsupported"
  }
  return nullptr;
}

}  // namespace detail

/// Makes a variant's descriptor from a class. T must have:
///   T(const Job&);
///   void run(Tensors inputs, Tensors outputs);
/// It may have a static array `options`, and `load()`, `plan()`, `prepare()` and `report(Host)`. To
/// be tuned, it needs a static array `knobs`, and may have:
///   static bool allows(const Arguments& parameters, const Arguments& options);
template <class T>
dcb_variant variant(const char* workload, const char* name, const char* device, const char* help) {
  dcb_variant v{};
  v.workload = workload;
  v.name = name;
  v.device = device;
  v.help = help;
  if constexpr (requires { T::options; }) {
    v.options = std::data(T::options);
    v.option_count = std::size(T::options);
  }
  v.extension = detail::find_extension<T>;
  v.open = [](const dcb_host* host, const void*, const dcb_job* job, void** instance) {
    return detail::guarded(host, [&] { *instance = new T(Job(host, *job)); });
  };
  v.close = detail::destroy<T>;
  if constexpr (requires { &T::load; }) v.load = detail::call<T, &T::load>;
  if constexpr (requires { &T::plan; }) v.plan = detail::call<T, &T::plan>;
  if constexpr (requires { &T::prepare; }) v.prepare = detail::call<T, &T::prepare>;
  if constexpr (requires { &T::report; }) v.report = detail::call_with_host<T, &T::report>;
  v.run = [](const dcb_host* host, void* instance, const dcb_tensors* in, const dcb_tensors* out) {
    return detail::guarded(host,
                           [&] { static_cast<T*>(instance)->run(Tensors(*in), Tensors(*out)); });
  };
  return v;
}

/// Makes a workload's descriptor from a class. T must have a static array `tolerances`, and:
///   static dcb_problem resolve(const Case&);
///   static void make_inputs(const Case&, std::uint64_t seed, Tensors inputs);
/// It may have the static arrays `parameters` and `check_cases`, and:
///   static void read_inputs(const Case&, Tensors inputs);
///   static std::vector<Task> split(const Case&);
///   static std::string compare(const Case&, const Comparison&);  // says what is wrong, or ""
///   static std::vector<HardInput> hard_inputs(const Case&);
///   static void make_hard_input(const Case&, std::string_view kind, Tensors inputs);
template <class T>
dcb_workload workload(const char* name, const char* reference, const char* help) {
  dcb_workload w{};
  w.name = name;
  w.help = help;
  w.reference = reference;
  if constexpr (requires { T::parameters; }) {
    w.parameters = std::data(T::parameters);
    w.parameter_count = std::size(T::parameters);
  }
  w.tolerances = std::data(T::tolerances);
  w.tolerance_count = std::size(T::tolerances);
  w.extension = detail::find_extension<T>;
  w.resolve = [](const dcb_host* host, const void*, const dcb_case* item, dcb_problem* problem) {
    return detail::guarded(host, [&] { *problem = T::resolve(Case(host, *item)); });
  };
  w.make_inputs = [](const dcb_host* host, const void*, const dcb_case* item, std::uint64_t seed,
                     const dcb_tensors* in) {
    return detail::guarded(host, [&] { T::make_inputs(Case(host, *item), seed, Tensors(*in)); });
  };
  if constexpr (requires { &T::read_inputs; }) {
    w.read_inputs = [](const dcb_host* host, const void*, const dcb_case* item,
                       const dcb_tensors* in) {
      return detail::guarded(host, [&] { T::read_inputs(Case(host, *item), Tensors(*in)); });
    };
  }
  return w;
}

/// Makes a device's descriptor from a class. T must have a constructor from (Host, std::int32_t
/// index). It may have `void* stream()`, and any of dcb_device's other functions as members, which
/// return their results and throw their failures.
template <class T>
dcb_device device(const char* name, std::int32_t device_type, const char* help) {
  dcb_device d{};
  d.name = name;
  d.help = help;
  d.device_type = device_type;
  d.extension = detail::find_extension<T>;
  d.open = [](const dcb_host* host, const void*, std::int32_t index, void** object,
              [[maybe_unused]] void** stream) {
    return detail::guarded(host, [&] {
      auto opened = std::make_unique<T>(Host(host), index);
      if constexpr (requires { &T::stream; }) *stream = opened->stream();
      *object = opened.release();
    });
  };
  d.close = detail::destroy<T>;
  if constexpr (requires { &T::allocate; }) {
    d.allocate = [](const dcb_host* host, void* object, std::uint64_t bytes, void** data) {
      return detail::guarded(host, [&] { *data = static_cast<T*>(object)->allocate(bytes); });
    };
    d.release = [](void* object, void* data) noexcept { static_cast<T*>(object)->release(data); };
    d.copy = detail::call<T, &T::copy>;
  }
  if constexpr (requires { &T::start_timer; }) {
    d.start_timer = detail::call<T, &T::start_timer>;
    d.stop_timer = [](const dcb_host* host, void* object, double* seconds) {
      return detail::guarded(host, [&] {
        *seconds = std::chrono::duration<double>(static_cast<T*>(object)->stop_timer()).count();
      });
    };
  }
  if constexpr (requires { &T::memory; }) {
    d.memory = [](const dcb_host* host, void* object, dcb_memory* memory) {
      return detail::guarded(host, [&] { *memory = static_cast<T*>(object)->memory(); });
    };
  }
  if constexpr (requires { &T::synchronize; }) d.synchronize = detail::call<T, &T::synchronize>;
  if constexpr (requires { &T::flush_cache; }) d.flush_cache = detail::call<T, &T::flush_cache>;
  if constexpr (requires { &T::reset_peak; }) d.reset_peak = detail::call<T, &T::reset_peak>;
  if constexpr (requires { &T::set_activity; }) d.set_activity = detail::call<T, &T::set_activity>;
  if constexpr (requires { &T::observe; }) d.observe = detail::call_with_host<T, &T::observe>;
  return d;
}

/// Owns the descriptors that DECODEBENCH_PLUGIN exports.
class Library {
 public:
  template <class... Descriptors>
  explicit Library(const Descriptors&... descriptors) {
    (add(descriptors), ...);
  }

  [[nodiscard]] dcb_plugin describe(const char* name, const char* version) const {
    return {.abi_version = DCB_ABI_VERSION,
            .build = DCB_THIS_BUILD,
            .name = name,
            .version = version,
            .devices = devices_.data(),
            .device_count = devices_.size(),
            .workloads = workloads_.data(),
            .workload_count = workloads_.size(),
            .variants = variants_.data(),
            .variant_count = variants_.size(),
            .self = nullptr,
            .extension = extension_};
  }

 private:
  void add(dcb_extension_fn extension) { extension_ = extension; }
  void add(const dcb_device& item) { devices_.push_back(item); }
  void add(const dcb_workload& item) { workloads_.push_back(item); }
  void add(const dcb_variant& item) { variants_.push_back(item); }

  std::vector<dcb_device> devices_;
  std::vector<dcb_workload> workloads_;
  std::vector<dcb_variant> variants_;
  dcb_extension_fn extension_ = nullptr;
};

}  // namespace decodebench::plugin

/// Exports the library. After its name and version, list its devices, workloads and variants, and
/// optionally a function that offers extensions. Write it once, outside any namespace.
#define DECODEBENCH_PLUGIN(name, version, ...) \
  const dcb_plugin decodebench_plugin = [] {   \
    using namespace ::decodebench::plugin;     \
    static const Library library(__VA_ARGS__); \
    return library.describe(name, version);    \
  }();
