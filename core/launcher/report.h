/* What the launcher writes to its descriptor 3 when a command has ended. */
#ifndef DECODEBENCH_LAUNCHER_REPORT_H
#define DECODEBENCH_LAUNCHER_REPORT_H

/* NOLINTBEGIN(modernize-*): this is C. */
#include <stdint.h>

struct launch_report {
  double wall_s;
  double user_s;
  double system_s;
  int64_t peak_bytes;
  int32_t folder_error; /* the errno of chdir, or 0 */
  int32_t start_error;  /* the errno of posix_spawnp, or 0 */
  int32_t status;       /* as from waitpid */
  int32_t left_running; /* whether processes that it started are still running */
};
/* NOLINTEND(modernize-*) */

#endif
