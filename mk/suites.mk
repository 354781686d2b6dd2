# Every bench/suites/NAME.suite is built into the binary as the suite NAME.
SUITES := $(sort $(wildcard bench/suites/*.suite))

$(BUILD)/builtin_suites.h: $(SUITES) $(call setting,SUITES) mk/suites.mk
	$(call step,EMBED) { \
	  echo '#define BUILTIN_SUITE_NAMES $(patsubst bench/suites/%.suite,"%"$(comma),$(SUITES))'; \
	  printf '#define BUILTIN_SUITE_TEXTS'; \
	  for suite in $(SUITES); do \
	    sed -e 's/[\\"?]/\\&/g' -e 's/.*/ "&\\n"/' $$suite | tr -d '\r\n'; printf ,; \
	  done; echo; } >$@

generated: $(BUILD)/builtin_suites.h
$(BUILD)/src/cli/suite.c.o $(BUILD)/asan/src/cli/suite.c.o: $(BUILD)/builtin_suites.h
