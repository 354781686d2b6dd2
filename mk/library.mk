# libcoopbench: the very objects that the program benchmarks, less CUB and the ceilings.
LIBRARY_CANDIDATES := $(filter $(patsubst %,$(BUILD)/kernels/%/%,\
  library solver strategies workloads),$(OBJECTS))
LIBRARY_OBJECTS := $(filter-out $(call named,cub% ceiling% table.c.o,$(LIBRARY_CANDIDATES)),\
  $(LIBRARY_CANDIDATES))
LIBRARY := $(BUILD)/libcoopbench.a
LIBRARY_LIBS := -lcudart_static -lstdc++ -lrt -lm -ldl -lpthread
PUBLIC_HEADERS := kernels/strategy.h kernels/library/coopbench.h
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/library/*.c))

.PHONY: library examples
library: $(LIBRARY)
examples: $(EXAMPLES)

$(LIBRARY): $(LIBRARY_OBJECTS) $(call setting,LIBRARY_OBJECTS)
	$(call step,AR) rm -f $@; $(AR) rcs $@ $(filter %.o,$^)

# For tests, which load it through ctypes.
$(BUILD)/libcoopbench.so: $(LIBRARY)
	$(call step,LINK) $(LINK_CUDA) -shared -Wl,--no-undefined -o $@ \
	  -Wl,--whole-archive $< -Wl,--no-whole-archive -L$(CUDA_LIB_DIR) $(LIBRARY_LIBS)

# Examples see the headers as they are installed, and nothing else of the tree.
STAGED_HEADERS := $(addprefix $(BUILD)/include/coopbench/,$(notdir $(PUBLIC_HEADERS)))
EXAMPLE_CPPFLAGS := -I$(BUILD)/include -I$(BUILD)/include/coopbench
$(STAGED_HEADERS): $(PUBLIC_HEADERS)
	@mkdir -p $(@D); cp $(call named,$(@F),$^) $@

$(EXAMPLES): $(BUILD)/%: %.c $(LIBRARY) $(STAGED_HEADERS)
	$(call step,CC) $(LINK_CUDA) -std=c11 $(C_WARNINGS) $(CFLAGS) $(EXAMPLE_CPPFLAGS) \
	  $(CUDA_CPPFLAGS) -o $@ $< $(LIBRARY) -L$(CUDA_LIB_DIR) $(LIBRARY_LIBS)

test-programs: $(BUILD)/libcoopbench.so $(EXAMPLES)
