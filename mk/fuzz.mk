# Every tests/fuzz/NAME.c is a libFuzzer target, built with clang and the sanitizers.
# `make fuzz` runs each for FUZZ_SECONDS, and `make fuzz-NAME` runs one. Inputs start from
# tests/fuzz/NAME/ and words from tests/fuzz/NAME.dict, where those exist.
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 60
FUZZ_NAMES := $(basename $(notdir $(wildcard tests/fuzz/*.c)))

# Without -fopenmp, which clang may lack. The archive gives a target only the objects it needs.
FUZZ_COMPILE = $(FUZZ_CC) $(HOST_CPPFLAGS) -std=c11 -g $(SANITIZE) -fsanitize=fuzzer-no-link
FUZZ_SOURCES := $(filter-out src/cli/main.c,$(filter src/%,$(CPU_SOURCES)))
FUZZ_OBJECTS := $(FUZZ_SOURCES:%=$(BUILD)/fuzz/%.o)
FUZZ_PLAIN_OBJECTS := $(filter $(BUILD)/kernels/%,$(CPU_OBJECTS))

$(BUILD)/fuzz/%.c.o: %.c $(call setting,FUZZ_COMPILE) | generated
	$(call step,CC) $(FUZZ_COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/fuzz/host.a: $(FUZZ_OBJECTS) $(FUZZ_PLAIN_OBJECTS) $(call setting,CPU_SOURCES)
	$(call step,AR) rm -f $@; $(AR) qcs $@ $(filter %.o,$^)

$(FUZZ_NAMES:%=$(BUILD)/fuzz/%): $(BUILD)/fuzz/%: $(BUILD)/fuzz/tests/fuzz/%.c.o $(BUILD)/fuzz/host.a
	$(call step,LINK) $(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer -o $@ $^ \
	  "$$($(CC) -print-file-name=libgomp.so)" $(HOST_LIBS)

.PHONY: fuzz fuzzers $(FUZZ_NAMES:%=fuzz-%)
fuzzers: $(FUZZ_NAMES:%=$(BUILD)/fuzz/%)
fuzz: $(FUZZ_NAMES:%=fuzz-%)

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: $(BUILD)/fuzz/%
	@mkdir -p $<.corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
	  -artifact_prefix=$<. $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) \
	  $<.corpus $(wildcard tests/fuzz/$*/)

-include $(call find_files,$(BUILD)/fuzz/src $(BUILD)/fuzz/tests,*.d)
