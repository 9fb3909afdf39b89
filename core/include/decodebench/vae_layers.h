/* Lets a plugin make a variant of vae_decode by replacing only some layers. Everything else is the
 * CPU's `original` decoder, with its loaders and tilings, so a race against `original` shows what
 * the new layers gain. The rules of plugin.h hold here too. */
#ifndef DECODEBENCH_VAE_LAYERS_H
#define DECODEBENCH_VAE_LAYERS_H

/* NOLINTBEGIN(modernize-*,performance-enum-size): this is C. */
#include <decodebench/plugin.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* More kinds may come: decline those you do not know. */
enum {
  DCB_VAE_CONV = 1, /* stride 1, and zero padding that keeps the size */
  DCB_VAE_GROUP_NORM = 2,
  DCB_VAE_RELU = 3,
  DCB_VAE_SILU = 4,
  DCB_VAE_ADD = 5,      /* the sum of its two inputs */
  DCB_VAE_UPSAMPLE = 6, /* nearest-neighbour, by a factor of 2 */
  /* Attention has one head over all pixels. The input's channels are queries, keys, then values. */
  DCB_VAE_ATTENTION = 7
};

/* One layer. The decoder owns it and its weights, which last until the replacement's `close`. */
typedef struct dcb_vae_layer {
  int32_t kind;
  int64_t index; /* the layer's position in the decoder */
  int64_t in_channels;
  int64_t out_channels;
  int64_t kernel;      /* a convolution's kernel size: 1 or 3 */
  int64_t groups;      /* only for a norm */
  double epsilon;      /* only for a norm */
  const float* weight; /* a convolution's [out][in][kernel][kernel], or a norm's [channels] */
  const float* bias;   /* [out_channels], or NULL */
} dcb_vae_layer;

typedef struct dcb_vae_replacement {
  /* Called for each layer, in the `load` stage. To keep the decoder's own layer, return
   * DCB_UNSUPPORTED without calling `host->fail`. */
  dcb_status (*open)(const dcb_host* host, const dcb_job* job, const dcb_vae_layer* layer,
                     void** state);
  void (*close)(void* state); /* may be NULL */
  /* Tensors are fp32, 1 x channels x height x width, on a 64-byte boundary. With tiles, their
   * height and width change from call to call. */
  dcb_status (*run)(const dcb_host* host, void* state, const dcb_tensors* inputs,
                    const dcb_tensors* outputs);
  const char* precision; /* as in DCB_NOTE_PRECISION; NULL for fp32 */
} dcb_vae_replacement;

/* Under this id, the host offers a dcb_variant. Pass a dcb_vae_replacement as the `self` of its
 * `open`. */
#define DCB_VAE_LAYERS "vae_cpu.layers/1"

/* The five functions below forward a variant's calls to the host's DCB_VAE_LAYERS variant. */
static const dcb_variant* dcb_vae_decoder;
static inline dcb_status dcb_vae_open(const dcb_host* host, const void* self, const dcb_job* job,
                                      void** instance) {
  dcb_vae_decoder = (const dcb_variant*)host->extension(host, DCB_VAE_LAYERS);
  if (dcb_vae_decoder == NULL) {
    return host->fail(host, DCB_UNSUPPORTED, NULL, "this decodebench has no decoder for the CPU");
  }
  return dcb_vae_decoder->open(host, self, job, instance);
}
static inline void dcb_vae_close(void* instance) { dcb_vae_decoder->close(instance); }
static inline dcb_status dcb_vae_load(const dcb_host* host, void* instance) {
  return dcb_vae_decoder->load(host, instance);
}
static inline dcb_status dcb_vae_run(const dcb_host* host, void* instance,
                                     const dcb_tensors* inputs, const dcb_tensors* outputs) {
  return dcb_vae_decoder->run(host, instance, inputs, outputs);
}
static inline dcb_status dcb_vae_report(const dcb_host* host, void* instance) {
  return dcb_vae_decoder->report(host, instance);
}

/* Initialises a dcb_variant from two strings and the address of a dcb_vae_replacement. */
#define DCB_VAE_VARIANT(name, help, replacement)                                            \
  {"vae_decode", name,          "cpu",        help, NULL, 0,           replacement,   NULL, \
   dcb_vae_open, dcb_vae_close, dcb_vae_load, NULL, NULL, dcb_vae_run, dcb_vae_report}

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,performance-enum-size) */

#endif
