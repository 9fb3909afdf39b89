/* Usage: decodebench-tracer LOG PROGRAM [ARGUMENT...]
 *
 * Runs a program, and appends to LOG the files that it and its descendants read. It uses ptrace, so
 * it sees static programs too. A seccomp filter stops them only at the calls that name a file.
 *
 * It exits as the program does. The tracing is done by a child, which lives on for as long as any
 * descendant does, since a server that the program has started must be watched too. */
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <search.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/tracer/record.h"

enum { no_argument = -1, cannot_trace = 125, cannot_run = 127, sys_openat2 = 437 };

/* A system call to trace. The last three fields are the indices of its arguments. */
struct traced_call {
  unsigned number;
  char record;
  int folder;
  int path;
  int flags;
};

static const struct traced_call calls[] = {
#ifdef SYS_open
    {SYS_open, trace_opened, no_argument, 0, 1},
    {SYS_stat, trace_examined, no_argument, 0, no_argument},
#endif
    {SYS_openat, trace_opened, 0, 1, 2},
    {sys_openat2, trace_opened, 0, 1, no_argument},
    {SYS_execve, trace_executed, no_argument, 0, no_argument},
    {SYS_execveat, trace_executed, 0, 1, no_argument},
    {SYS_newfstatat, trace_examined, 0, 1, no_argument},
    {SYS_statx, trace_examined, 0, 1, no_argument},
    {SYS_ptrace, trace_called_ptrace, no_argument, no_argument, no_argument}};
enum { call_count = sizeof calls / sizeof calls[0] };

static int log_file = -1;

static int compare_strings(const void* first, const void* second) { return strcmp(first, second); }

static void log_once(char kind, const char* folder, const char* path) {
  static void* seen = NULL;
  char* record = NULL;
  const int length = asprintf(&record, "%c%s%s", kind, folder, path);
  if (length < 0) _exit(cannot_trace);
  if (*(char**)tsearch(record, &seen, compare_strings) != record) {
    free(record);
  } else if (write(log_file, record, (size_t)length + 1) < 0) {
    _exit(cannot_trace);
  }
}

/* Installs the seccomp filter, which passes the tracer each call's index in `calls`. */
static bool install_filter(void) {
  struct sock_filter program[2 * call_count + 2] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
  for (unsigned i = 0; i < call_count; ++i) {
    program[2 * i + 1] =
        (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number, 0, 1);
    program[2 * i + 2] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | i);
  }
  program[2 * call_count + 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  const struct sock_fprog filter = {2 * call_count + 2, program};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

/* Reads a string from the thread's memory. `path` must have room for PATH_MAX + 1 bytes. */
static bool read_path(pid_t thread, unsigned long long address, char* path) {
  snprintf(path, PATH_MAX, "/proc/%d/mem", thread);
  const int memory = open(path, O_RDONLY);
  const ssize_t count = pread(memory, path, PATH_MAX, (off_t)address);
  close(memory);
  path[count > 0 ? count : 0] = '\0';
  return path[0] != '\0';
}

static void log_syscall(pid_t thread) {
  unsigned long index = 0;
  struct user_regs_struct registers;
  struct iovec register_buffer = {&registers, sizeof registers};
  if (ptrace(PTRACE_GETEVENTMSG, thread, 0, &index) != 0 || index >= call_count ||
      ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &register_buffer) != 0)
    return;
#ifdef __x86_64__
  const unsigned long long arguments[] = {registers.rdi, registers.rsi, registers.rdx};
#else
  const unsigned long long* arguments = registers.regs;
#endif
  const struct traced_call* call = &calls[index];
  if (call->path == no_argument) {
    log_once(call->record, "", "");
    return;
  }
  if (call->flags != no_argument && (arguments[call->flags] & O_ACCMODE) != O_RDONLY) return;
  char path[PATH_MAX + 1];
  if (!read_path(thread, arguments[call->path], path)) return;

  char folder[PATH_MAX + 2] = "";
  if (path[0] != '/') {
    const int descriptor = call->folder == no_argument ? AT_FDCWD : (int)arguments[call->folder];
    char link[64];
    if (descriptor == AT_FDCWD) {
      snprintf(link, sizeof link, "/proc/%d/cwd", thread);
    } else {
      snprintf(link, sizeof link, "/proc/%d/fd/%d", thread, descriptor);
    }
    const ssize_t length = readlink(link, folder, PATH_MAX);
    if (length <= 0) return;
    folder[length] = '/';
  }
  log_once(call->record, folder, path);
}

/* Handles ptrace stops until no thread is left. Writes the program's status to `status_pipe`. */
static void trace_until_done(pid_t program, int status_pipe) {
  int status = 0;
  for (pid_t thread = 0; (thread = waitpid(-1, &status, __WALL)) > 0;) {
    if (!WIFSTOPPED(status)) {
      if (thread == program && write(status_pipe, &status, sizeof status) < 0) return;
      continue;
    }
    const int event = status >> 16;
    if (event == PTRACE_EVENT_SECCOMP) log_syscall(thread);
    const bool stays_stopped = event == PTRACE_EVENT_STOP && WSTOPSIG(status) == SIGSTOP;
    ptrace(stays_stopped ? PTRACE_LISTEN : PTRACE_CONT, thread, 0,
           (long)(event == 0 ? WSTOPSIG(status) : 0));
  }
}

static _Noreturn void trace(char** argv, int status_pipe) {
  int start_pipe[2];
  if (pipe2(start_pipe, O_CLOEXEC) != 0) _exit(cannot_trace);
  const pid_t program = fork();
  if (program == 0) {
    char byte = 0;
    close(start_pipe[1]);
    if (read(start_pipe[0], &byte, 1) != 1 || !install_filter()) _exit(cannot_trace);
    execvp(argv[0], argv);
    perror(argv[0]);
    _exit(cannot_run);
  }
  const long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                       PTRACE_O_TRACESECCOMP | PTRACE_O_EXITKILL;
  if (program < 0 || ptrace(PTRACE_SEIZE, program, 0, options) != 0) _exit(cannot_trace);
  /* Detach, or the launcher would wait for the tracer to exit and to close its output. */
  setsid();
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  if (write(start_pipe[1], "", 1) == 1) trace_until_done(program, status_pipe);
  _exit(0);
}

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  log_file = open(argv[1], O_WRONLY | O_APPEND | O_CLOEXEC);
  int status_pipe[2];
  if (log_file < 0 || pipe2(status_pipe, O_CLOEXEC) != 0) return cannot_trace;
  if (fork() == 0) trace(argv + 2, status_pipe[1]);
  close(status_pipe[1]);
  int status = 0;
  if (read(status_pipe[0], &status, sizeof status) != sizeof status) _exit(cannot_trace);
  if (WIFSIGNALED(status)) raise(WTERMSIG(status));
  _exit(WEXITSTATUS(status));
}
