// Defines the function that LAYOUT names, for the headers on the include path.
#include "layout.hpp"

#include <decodebench/embedding.h>
#include <decodebench/tuning.h>
#include <decodebench/vae_layers.h>
#include <decodebench/vulkan.h>

#include <cstddef>

#define FIELD(type, field)                                                    \
  {#type "." #field, std::to_string(sizeof(decltype(type::field))) + " at " + \
                         std::to_string(offsetof(type, field))},
#define CONSTANT(name) {#name, std::to_string(name)},
#define TEXT(name) {#name, name},

decodebench::test::Layout decodebench::test::LAYOUT() {
  return {
#include "a10c3f2/members.inc"
  };
}
