/* Declares the extension through which a variant uses the `vulkan` device. It needs none of
 * Vulkan's headers. The rules of plugin.h hold here too.
 *
 * Memory. A tensor's `data` is a buffer device address, which a shader reads through
 * GL_EXT_buffer_reference. Add to it as to any pointer, but do not read through it on the host.
 *
 * Order. Every function takes the job's `stream`. Each piece of work starts after all that was
 * queued before it, and sees its results. The clock stops when the whole device is idle.
 *
 * Failure. A function that fails leaves its reason in `message`, and does not tell the host. */
#ifndef DECODEBENCH_VULKAN_H
#define DECODEBENCH_VULKAN_H

/* NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming): this is C. */
#include <decodebench/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { DCB_DEVICE_VULKAN = 7 };

/* Work groups are dispatched in rows of this length, so that no dimension exceeds a device's limit.
 * A shader's group number is gl_WorkGroupID.y * 32768 + gl_WorkGroupID.x. */
enum { DCB_VULKAN_ROW = 32768 };

/* A shader's push constants may take at most this many bytes. */
enum { DCB_VULKAN_ARGUMENT_BYTES = 128 };

/* Gives the shape of a cooperative matrix product: (rows x depth) times (depth x columns). All
 * three are 0 if the device has no such product. */
typedef struct dcb_vulkan_matrix {
  uint32_t rows;
  uint32_t columns;
  uint32_t depth;
} dcb_vulkan_matrix;

/* The device has Vulkan 1.3, with buffer device addresses, 64-bit integers, and 8-bit and 16-bit
 * storage. Other features of compute shaders are enabled if the device has them. */
typedef struct dcb_vulkan_gpu {
  void (*get_instance_proc_addr)(void); /* PFN_vkGetInstanceProcAddr */
  void* instance;                       /* VkInstance; the next three are handles too */
  void* physical_device;
  void* device;
  void* queue; /* it computes and copies, but may do no graphics */
  uint32_t queue_family;

  uint32_t vendor;            /* the PCI vendor id */
  uint32_t rounds_to_nearest; /* 1 if a shader may ask for RoundingModeRTE in 16 bits */
  uint32_t keeps_infinities;  /* likewise for SignedZeroInfNanPreserve, in 16 and 32 bits */

  uint32_t least_subgroup; /* the range of subgroup sizes that a shader may ask for */
  uint32_t most_subgroup;
  uint32_t most_subgroups; /* this and the next two are limits for one work group */
  uint32_t most_threads;
  uint32_t shared_bytes;
  uint32_t poor_matrices; /* 1 if the cooperative matrices below are known to be slow or wrong */
  uint64_t largest_buffer;
  dcb_vulkan_matrix fp16; /* accumulates in fp32 */
  dcb_vulkan_matrix int8; /* signed; accumulates in int32 */
} dcb_vulkan_gpu;

/* Describes a compute shader, which must have the entry point "main" and no descriptor sets. */
typedef struct dcb_vulkan_shader {
  const uint32_t* code; /* SPIR-V */
  uint64_t code_bytes;
  const uint32_t* constants; /* the specialisation constants, by id from 0 */
  uint32_t constant_count;
  uint32_t subgroup; /* if not 0, its subgroups are full and of this size */
} dcb_vulkan_shader;

typedef struct dcb_vulkan_dispatch {
  void* shader;
  uint64_t groups;
  const void* arguments; /* the push constants */
  uint32_t argument_bytes;
  /* These estimate the work of all the groups together. The device uses them to cut long work into
   * several submissions, so that no driver takes it for a hang. */
  double flop;
  double matrix_flop; /* on cooperative matrices; not part of `flop` */
  double bytes;
} dcb_vulkan_dispatch;

typedef struct dcb_vulkan {
  /* Returns the reason for the last failure. The text lasts until the next call that fails. */
  const char* (*message)(void* stream);
  const dcb_vulkan_gpu* (*gpu)(void* stream);

  /* The caller owns the memory until it calls `release`, which first waits for the queued work.
   * With `on_host`, the memory is the host's own, which shaders can reach too. */
  dcb_status (*allocate)(void* stream, uint64_t bytes, int32_t on_host, void** data);
  void (*release)(void* stream, void* data);
  /* Copies in a DCB_COPY_* direction. The copy has finished when this returns. */
  dcb_status (*copy)(void* stream, int32_t direction, void* to, const void* from, uint64_t bytes);
  /* Queues a fill with zeros. The address and the size must be multiples of 4. */
  dcb_status (*clear)(void* stream, void* data, uint64_t bytes);

  /* The caller owns the shader until it calls `drop_shader`, which waits for queued work. */
  dcb_status (*make_shader)(void* stream, const dcb_vulkan_shader* source, void** shader);
  void (*drop_shader)(void* stream, void* shader);
  dcb_status (*dispatch)(void* stream, const dcb_vulkan_dispatch* dispatch);
  dcb_status (*wait)(void* stream);

  /* Between `begin_recording` and `end_recording`, dispatches and clears are recorded and not run.
   * `replay` queues them. The caller owns the recording until it calls `drop_recording`. */
  dcb_status (*begin_recording)(void* stream);
  dcb_status (*end_recording)(void* stream, void** recording);
  dcb_status (*replay)(void* stream, void* recording);
  void (*drop_recording)(void* stream, void* recording);

  /* These serve a variant that calls Vulkan itself. `locate` gives the VkBuffer that holds an
   * address. `commands` gives the VkCommandBuffer to record in, which is valid until the next call
   * to this table. Before you submit to the queue yourself, call `submit` to flush the stream. */
  dcb_status (*locate)(void* stream, const void* data, uint64_t* buffer, uint64_t* offset);
  dcb_status (*commands)(void* stream, void** command_buffer);
  dcb_status (*submit)(void* stream);
} dcb_vulkan;

/* Under this id, the host offers a dcb_vulkan. */
#define DCB_VULKAN "vulkan.stream/1"

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming) */

#endif
