/* Usage: decodebench-launcher MODE FOLDER PROGRAM [ARGUMENT...]
 *
 * Runs one command, and reports what it cost. This is a separate, small program because the kernel
 * counts a parent's memory towards the peak of the process that it starts.
 *
 *   time    waits for the command and for every process that it leaves in its session
 *   watch   is like `time`, and also polls the total memory of all those processes
 *   linger  waits for the command alone, and keeps the processes that it left alive until SIGTERM
 *   sweep   is like `time`, and then kills the daemons that the command left
 *
 * On SIGTERM from its parent, or at its parent's death, it kills every descendant and exits. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "core/launcher/report.h"

enum { report_descriptor = 3, path_bytes = 64 };

static pid_t runner;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double seconds_of(struct timeval time) {
  return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

/* Sums `visit` over the children that a process's main thread has started. */
static int64_t sum_over_children(pid_t parent, int64_t (*visit)(pid_t)) {
  char text[path_bytes];
  snprintf(text, sizeof text, "/proc/%d/task/%d/children", parent, parent);
  FILE* list = fopen(text, "re");
  if (list == NULL) return 0;
  int64_t sum = 0;
  while (fscanf(list, "%20s", text) == 1) sum += visit((pid_t)strtol(text, NULL, 10));
  fclose(list);
  return sum;
}

/* Returns the memory of a process and its descendants. A shared page is divided among its users. */
static int64_t resident_bytes(pid_t process) {
  char text[2 * path_bytes];
  snprintf(text, sizeof text, "/proc/%d/smaps_rollup", process);
  int64_t bytes = sum_over_children(process, resident_bytes);
  FILE* lines = fopen(text, "re");
  if (lines == NULL) return bytes;
  while (fgets(text, sizeof text, lines) != NULL) {
    if (strncmp(text, "Pss:", 4) == 0) bytes += 1024 * strtoll(text + 4, NULL, 10);
  }
  fclose(lines);
  return bytes;
}

static int64_t is_in_session(pid_t process) { return getsid(process) == getsid(0); }

static int64_t kill_one(pid_t process) { return kill(process, SIGKILL) == 0; }

/* This process is a subreaper and adopts orphans, so each pass reaches one generation further. */
static void kill_descendants(void) {
  while (sum_over_children(getpid(), kill_one) > 0) wait(NULL);
}

/* Waits until a child changes state, at most 5 ms if `briefly`. Exits on the runner's SIGTERM. */
static void wait_for_child(bool briefly) {
  static const struct timespec poll_interval = {.tv_nsec = 5000000};
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  sigaddset(&signals, SIGTERM);
  siginfo_t info;
  /* Ignore other senders: a script may signal its own process group, which includes this one. */
  if (sigtimedwait(&signals, &info, briefly ? &poll_interval : NULL) == SIGTERM &&
      (info.si_pid == runner || getppid() != runner)) {
    kill_descendants();
    _exit(0);
  }
}

static void wait_for_command(pid_t command, double began, const char* mode,
                             struct launch_report* report) {
  const bool watches = strcmp(mode, "watch") == 0;
  const bool lingers = strcmp(mode, "linger") == 0;
  for (bool running = true; running || !lingers;) {
    int status = 0;
    struct rusage usage;
    const pid_t changed = wait4(-1, &status, WNOHANG | WUNTRACED, &usage);
    if (changed < 0) return;
    if (changed == 0) {
      if (!running && sum_over_children(getpid(), is_in_session) == 0) return;
      const int64_t resident = watches ? sum_over_children(getpid(), resident_bytes) : 0;
      if (resident > report->peak_bytes) report->peak_bytes = resident;
      /* Poll, since no signal says that a child has left the session. */
      wait_for_child(watches || !running);
    } else if (!WIFSTOPPED(status)) {
      report->wall_s = now() - began;
      report->user_s += seconds_of(usage.ru_utime);
      report->system_s += seconds_of(usage.ru_stime);
      if (1024 * usage.ru_maxrss > report->peak_bytes) report->peak_bytes = 1024 * usage.ru_maxrss;
      if (changed == command) report->status = status;
      running = running && changed != command;
    } else if (WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU) {
      /* The command wants the terminal, and would stay stopped for ever. */
      report->status = status;
      kill_descendants();
      return;
    }
  }
}

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  runner = getppid();
  fcntl(report_descriptor, F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &before);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  struct launch_report report = {.folder_error = chdir(argv[2]) == 0 ? 0 : errno};
  if (report.folder_error == 0) {
    pid_t command = 0;
    const double began = now();
    report.start_error = posix_spawnp(&command, argv[3], NULL, &attributes, argv + 3, environ);
    if (report.start_error == 0) wait_for_command(command, began, argv[1], &report);
  }
  if (strcmp(argv[1], "sweep") == 0) kill_descendants();
  report.left_running = waitpid(-1, NULL, WNOHANG) == 0;
  if (write(report_descriptor, &report, sizeof report) != sizeof report) return 1;
  while (strcmp(argv[1], "linger") == 0 && report.left_running) {
    wait_for_child(false);
    while (waitpid(-1, NULL, WNOHANG) > 0) continue;
  }
  _exit(0);
}
