# The C code, and the builds that need nothing but a C compiler.
#
# Sources are found by wildcard. C files named cuda_*.c, and those of the GPU strategies and the
# library, need CUDA. The builds without CUDA link the files named no_gpu.c in their place.
C_SOURCES := $(call find_files,src kernels,*.c)
NO_GPU_SOURCES := $(call named,no_gpu.c,$(C_SOURCES))
GPU_C_SOURCES := $(filter-out $(NO_GPU_SOURCES),$(sort $(call named,cuda_%.c,$(C_SOURCES)) \
  $(filter kernels/strategies/% kernels/library/%,$(C_SOURCES))))
CPU_SOURCES := $(filter-out $(GPU_C_SOURCES),$(C_SOURCES))
CPU_OBJECTS := $(CPU_SOURCES:%=$(BUILD)/%.o)
ASAN_OBJECTS := $(CPU_SOURCES:%=$(BUILD)/asan/%.o)

C_WARNINGS := -Wall -Wextra -Wshadow $(if $(call werror,12,$(shell $(CC) -dumpversion)),-Werror)
CFLAGS ?= -O2 -g
HOST_CPPFLAGS := -D_GNU_SOURCE -DCOOPBENCH_VERSION='"$(VERSION)"' -Isrc -Ikernels -I$(BUILD) \
  $(CPPFLAGS)
HOST_CFLAGS := -std=c11 -fPIC -fopenmp $(C_WARNINGS) $(CFLAGS)
HOST_LIBS := -lm -ldl -lpthread $(LDLIBS)
SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

COMPILE_C = $(CC) $(HOST_CPPFLAGS) $(HOST_CFLAGS)
LINK_C = $(CC) -fopenmp $(LDFLAGS)
CPU_LINK_INPUTS := $(call setting,CPU_SOURCES) $(call setting,LINK_C)

# Other files add the headers that they generate to this target.
.PHONY: generated
generated:

$(BUILD)/%.c.o: %.c $(call setting,COMPILE_C) | generated
	$(call step,CC) $(COMPILE_C) -MMD -MP -c -o $@ $<

$(BUILD)/asan/%.c.o: %.c $(call setting,COMPILE_C) $(call setting,SANITIZE) | generated
	$(call step,CC) $(COMPILE_C) $(SANITIZE) -MMD -MP -c -o $@ $<

$(BUILD)/coopbench-cpu: $(CPU_OBJECTS) $(CPU_LINK_INPUTS)
	$(call step,LINK) $(LINK_C) -o $@ $(filter %.o,$^) $(HOST_LIBS)

$(BUILD)/coopbench-asan: $(ASAN_OBJECTS) $(CPU_LINK_INPUTS)
	$(call step,LINK) $(LINK_C) $(SANITIZE) -o $@ $(filter %.o,$^) $(HOST_LIBS)

# Tests call pure C functions in this library through ctypes.
$(BUILD)/libcoopbench-host.so: $(filter-out %/main.c.o,$(CPU_OBJECTS)) $(CPU_LINK_INPUTS)
	$(call step,LINK) $(LINK_C) -shared -Wl,-Bsymbolic -o $@ $(filter %.o,$^) $(HOST_LIBS)
