/* Ctrl-C and SIGTERM ask long loops to stop. A second signal ends the process at once. */
#ifndef COOPBENCH_BASE_INTERRUPT_H
#define COOPBENCH_BASE_INTERRUPT_H

#include <stdbool.h>

void catch_interrupts(void);
bool interrupted(void);

#endif
