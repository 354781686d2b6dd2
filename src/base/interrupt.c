#include "base/interrupt.h"

#include "base/error.h"

#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t asked_to_stop;

static void on_signal(int number) {
  (void)number;
  if (asked_to_stop) _exit(STATUS_INTERRUPTED);
  asked_to_stop = 1;
}

void catch_interrupts(void) {
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
  sigemptyset(&action.sa_mask);
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
}

bool interrupted(void) { return asked_to_stop; }
