#include "io/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

void occupy_standard_descriptors(void) {
  int descriptor = open("/dev/null", O_RDONLY);
  while (descriptor >= 0 && descriptor <= STDERR_FILENO) descriptor = open("/dev/null", O_RDONLY);
  if (descriptor >= 0) close(descriptor);
}

static Buffer *diverted;

void divert_output(Buffer *text) { diverted = text; }

void queue_buffer(Buffer *text) {
  if (diverted)
    buffer_add_bytes(diverted, text->bytes, text->size);
  else
    fwrite(buffer_text(text), 1, text->size, stdout);
  text->size = 0;
}

Status print_buffer(Buffer *text, Error *error) {
  queue_buffer(text);
  if (diverted) return STATUS_OK;
  if (fflush(stdout) == 0 && !ferror(stdout)) return STATUS_OK;
  clearerr(stdout);     /* so that the failure is reported once */
  if (errno == EPIPE) { /* our parent had SIGPIPE ignored */
    signal(SIGPIPE, SIG_DFL);
    raise(SIGPIPE);
  }
  return fail(error, STATUS_FILE, "cannot write to standard output: %s", strerror(errno));
}

void print_message(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("coopbench: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
}

int terminal_columns(int descriptor, int otherwise) {
  struct winsize window;
  return ioctl(descriptor, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : otherwise;
}

static volatile sig_atomic_t asked_to_stop;
static bool is_hosted;

static void on_signal(int number) {
  (void)number;
  if (asked_to_stop) _exit(STATUS_INTERRUPTED);
  asked_to_stop = 1;
}

void catch_interrupts(void) {
  if (is_hosted) return;
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
  sigemptyset(&action.sa_mask);
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
}

bool interrupted(void) { return asked_to_stop; }

void leave_signals_alone(void) { is_hosted = true; }

void set_interrupted(bool is_interrupted) { asked_to_stop = is_interrupted; }
