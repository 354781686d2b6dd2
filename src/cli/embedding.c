/* What Python calls in coopbench-engine.so, besides engine_main. python/coopbench/racing/engine.py
 * mirrors it. It may change in any release. */
#include "cli/installation.h"
#include "cli/program.h"
#include "cli/run.h"
#include "device/function.h"
#include "device/registry.h"
#include "io/terminal.h"

#include <locale.h>

void engine_embed(const char *program, const FunctionHooks *hooks,
                  __typeof__(load_in_python) load) {
  name_program(program);
  function_hooks = hooks;
  load_in_python = load;
  leave_signals_alone();
}

/* Before each command, on the thread that will run it. Python may have chosen another locale. */
void engine_reset(void) {
  static locale_t plain;
  if (!plain) plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  uselocale(plain);
  set_interrupted(false);
  registry_reset();
  forget_plugins();
  forget_run();
}

void engine_interrupt(void) { set_interrupted(true); }

bool engine_has_hung(void) { return any_device_hung(); }

/* `flags` may have CB_ON_CPU and CB_ONLY_BY_NAME. */
Status engine_add_function(intptr_t function, const char *name, const char *summary, unsigned flags,
                           Error *error) {
  const cb_strategy strategy =
      function_strategy(function, lasting_text("%s", name), lasting_text("%s", summary), flags);
  TRY(registry_add(&strategy, error));
  if (flags == CB_ON_CPU) bring_strategy(strategy.name);
  return STATUS_OK;
}

/* `output` receives what the command would print, which lasts until the next call. */
Status engine_capture(int argc, char **argv, const char **output, Error *error) {
  static Buffer printed;
  printed.size = 0;
  mark_handed_over();
  divert_output(&printed);
  const Status status = run_command_line(argc, argv, error);
  divert_output(NULL);
  *output = buffer_text(&printed);
  return status;
}
