# libcoopbench: the very objects that the program benchmarks, less CUB and the ceilings.
LIBRARY_CANDIDATES := $(filter $(patsubst %,$(BUILD)/kernels/%/%,\
  library solver strategies workloads),$(OBJECTS))
LIBRARY_OBJECTS := $(filter-out $(call named,cub% ceiling% table.c.o,$(LIBRARY_CANDIDATES)),\
  $(LIBRARY_CANDIDATES))
LIBRARY := $(BUILD)/libcoopbench.a
# The interface only ever gains things, so the soname stays.
SONAME := libcoopbench.so.0
SHARED_LIBRARY := $(BUILD)/$(SONAME)
LIBRARY_LIBS := -lcudart_static -lstdc++ -lrt -lm -ldl -lpthread
PUBLIC_HEADERS := kernels/strategy.h kernels/library/coopbench.h
HEADER_LIBRARY := $(foreach kind,cuh h,$(call find_files,kernels/coopbench,*.$(kind)))
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/library/*.c))

.PHONY: library examples
library: $(LIBRARY) $(SHARED_LIBRARY)
examples: $(EXAMPLES)

$(LIBRARY): $(LIBRARY_OBJECTS) $(call setting,LIBRARY_OBJECTS)
	$(call step,AR) rm -f $@; $(AR) rcs $@ $(filter %.o,$^)

# It keeps its kernels' names and its CUDA runtime to itself, so a program may have its own of both.
$(SHARED_LIBRARY): $(LIBRARY) mk/library.exports $(call setting,LINK_CUDA)
	$(call step,LINK) $(LINK_CUDA) -shared -Wl,--no-undefined,-soname,$(SONAME) -o $@ \
	  -Wl,--version-script=mk/library.exports -Wl,--whole-archive $< -Wl,--no-whole-archive \
	  -L$(CUDA_LIB_DIR) $(LIBRARY_LIBS)

# For tests, which load it through ctypes. A link might not survive being copied to a GPU node.
$(BUILD)/libcoopbench.so: $(SHARED_LIBRARY)
	$(call step,COPY) rm -f $@; cp $< $@

# Examples see the headers as they are installed, and nothing else of the tree.
STAGED_HEADERS := $(addprefix $(BUILD)/include/coopbench/,$(notdir $(PUBLIC_HEADERS)))
EXAMPLE_CPPFLAGS := -I$(BUILD)/include -I$(BUILD)/include/coopbench
$(STAGED_HEADERS): $(PUBLIC_HEADERS)
	@mkdir -p $(@D); cp $(call named,$(@F),$^) $@

$(EXAMPLES): $(BUILD)/%: %.c $(LIBRARY) $(STAGED_HEADERS)
	$(call step,CC) $(LINK_CUDA) -std=c11 $(C_WARNINGS) $(CFLAGS) $(EXAMPLE_CPPFLAGS) \
	  $(CUDA_CPPFLAGS) -o $@ $< $(LIBRARY) -L$(CUDA_LIB_DIR) $(LIBRARY_LIBS)

test-programs: $(BUILD)/libcoopbench.so $(EXAMPLES)
