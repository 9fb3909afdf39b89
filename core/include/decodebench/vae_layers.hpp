// A header-only C++20 layer over vae_layers.h, which has the contracts.
#pragma once

#include <decodebench/vae_layers.h>

#include <decodebench/plugin.hpp>

namespace decodebench::plugin {

/// Makes a variant of vae_decode in which one T replaces each layer that T takes. T must have:
///   static bool takes(const dcb_vae_layer&);
///   T(const dcb_vae_layer&, const Job&);
///   void run(Tensors inputs, Tensors outputs);
/// It may also have a static array `options` and a static `precision`.
template <class T>
dcb_variant layer_variant(const char* name, const char* help) {
  static dcb_vae_replacement replacement{};
  replacement.open = [](const dcb_host* host, const dcb_job* job, const dcb_vae_layer* layer,
                        void** state) {
    *state = nullptr;
    const dcb_status status = detail::guarded(host, [&] {
      if (T::takes(*layer)) *state = new T(*layer, Job(host, *job));
    });
    return status == DCB_OK && *state == nullptr ? dcb_status{DCB_UNSUPPORTED} : status;
  };
  replacement.close = detail::destroy<T>;
  replacement.run = [](const dcb_host* host, void* state, const dcb_tensors* in,
                       const dcb_tensors* out) {
    return detail::guarded(host, [&] { static_cast<T*>(state)->run(Tensors(*in), Tensors(*out)); });
  };
  if constexpr (requires { T::precision; }) replacement.precision = T::precision;
  dcb_variant v = DCB_VAE_VARIANT(name, help, &replacement);
  if constexpr (requires { T::options; }) {
    v.options = std::data(T::options);
    v.option_count = std::size(T::options);
  }
  return v;
}

}  // namespace decodebench::plugin
