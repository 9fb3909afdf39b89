/* The extensions for a host that uses a variant and does not race it, as the Python package's
 * Decoder does. The rules of plugin.h hold here too. */
#ifndef DECODEBENCH_EMBEDDING_H
#define DECODEBENCH_EMBEDDING_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#include <decodebench/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dcb_progress {
  /* From `run`, now and then, with the share of the call that is done. If it returns 0, `run`
   * should fail at once, and leave the instance fit for another call. */
  int32_t (*advance)(const dcb_host* host, double done);
} dcb_progress;

/* The host's extension: a dcb_progress. A host that times the variant does not offer it. */
#define DCB_PROGRESS "decodebench.progress/1"

typedef struct dcb_reuse {
  /* In place of `load`: shares what `lender` has loaded. That is an instance of the same variant,
   * with the same options and weights, and it is closed later than `instance`. Sets `lent` to 0,
   * and changes nothing, if `load` would have laid the weights out in another way for this job. */
  dcb_status (*borrow)(const dcb_host* host, void* instance, void* lender, int32_t* lent);
  /* After `plan`: the working memory that `prepare` takes, and `close` gives back. */
  uint64_t (*planned_bytes)(void* instance);
} dcb_reuse;

/* A variant's extension: a dcb_reuse. */
#define DCB_REUSE "decodebench.reuse/1"

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
