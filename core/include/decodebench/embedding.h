/* Declares the extensions for a host that uses a variant rather than times it, as the Python
 * package's Decoder does. The rules of plugin.h hold here too. */
#ifndef DECODEBENCH_EMBEDDING_H
#define DECODEBENCH_EMBEDDING_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#include <decodebench/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dcb_progress {
  /* A variant calls this now and then during `run`, with the fraction of the call that is done. If
   * it returns 0, `run` should fail at once, and leave the instance fit for another call. */
  int32_t (*advance)(const dcb_host* host, double done);
} dcb_progress;

/* Under this id, the host offers a dcb_progress, unless it is timing the variant. */
#define DCB_PROGRESS "decodebench.progress/1"

typedef struct dcb_reuse {
  /* Called instead of `load`, to share the weights that `lender` has loaded. `lender` is another
   * instance of the same variant, with the same options and weights, and must outlive `instance`.
   * Sets `*lent` to 1, or to 0 with nothing changed if this job needs another weight layout. */
  dcb_status (*borrow)(const dcb_host* host, void* instance, void* lender, int32_t* lent);
  /* Called after `plan`. Returns the working memory that `prepare` takes and `close` frees. */
  uint64_t (*planned_bytes)(void* instance);
} dcb_reuse;

/* Under this id, a variant offers a dcb_reuse. */
#define DCB_REUSE "decodebench.reuse/1"

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
