/* A variant of vae_decode that replaces some layers and keeps the rest. The rest is `original` on
 * the CPU, with its loaders and tilings, so a race against `original` shows what the layers gain.
 * The rules of plugin.h hold here too. */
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
  DCB_VAE_ADD = 5,      /* of its two inputs */
  DCB_VAE_UPSAMPLE = 6, /* nearest, by 2 */
  DCB_VAE_ATTENTION =
      7 /* one head over all pixels; the input's channels are queries, keys, values */
};

/* It and its weights last until the replacement's `close`. */
typedef struct dcb_vae_layer {
  int32_t kind;
  int64_t index; /* in the decoder's order */
  int64_t in_channels;
  int64_t out_channels;
  int64_t kernel; /* of a convolution: 1 or 3 */
  int64_t groups; /* this and the next: of a norm */
  double epsilon;
  const float* weight; /* a convolution's [out][in][kernel][kernel], or a norm's [channels] */
  const float* bias;   /* [out_channels], or NULL */
} dcb_vae_layer;

typedef struct dcb_vae_replacement {
  /* Called for each layer, in the `load` stage. A bare DCB_UNSUPPORTED keeps the decoder's own. */
  dcb_status (*open)(const dcb_host* host, const dcb_job* job, const dcb_vae_layer* layer,
                     void** state);
  void (*close)(void* state); /* may be NULL */
  /* Tensors are fp32, 1 x channels x height x width, on a 64-byte boundary. With tiles, their
   * height and width change from call to call. */
  dcb_status (*run)(const dcb_host* host, void* state, const dcb_tensors* inputs,
                    const dcb_tensors* outputs);
  const char* precision; /* as in DCB_NOTE_PRECISION; NULL for fp32 */
} dcb_vae_replacement;

/* The host's extension: a dcb_variant whose `open` takes a dcb_vae_replacement as its `self`. */
#define DCB_VAE_LAYERS "vae_cpu.layers/1"

/* These five pass a variant's calls on to that one. */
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

/* The initialiser of a dcb_variant, from two strings and the address of a dcb_vae_replacement. */
#define DCB_VAE_VARIANT(name, help, replacement)                                            \
  {"vae_decode", name,          "cpu",        help, NULL, 0,           replacement,   NULL, \
   dcb_vae_open, dcb_vae_close, dcb_vae_load, NULL, NULL, dcb_vae_run, dcb_vae_report}

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,performance-enum-size) */

#endif
