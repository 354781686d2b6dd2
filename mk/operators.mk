# Tests and examples that use the header library, and link nothing else.
OPERATOR_PROGRAMS := $(patsubst %.cu,$(BUILD)/%,$(wildcard \
  $(addsuffix /*.cu,tests/operators tests/collectives examples/algorithms examples/collectives)))

# They are not timed, and a 16-byte accumulator makes two of the scans spill a few registers.
$(OPERATOR_PROGRAMS:%=%.cu.o): private NO_LOCAL_MEMORY :=

# A user's flags must not change an exact sum.
$(BUILD)/tests/operators/exact.cu.o: private COMPILE_CUDA += --use_fast_math

$(OPERATOR_PROGRAMS): %: %.cu.o $(call setting,LINK_CUDA)
	$(call step,LINK) $(LINK_CUDA) -o $@ $< -L$(CUDA_LIB_DIR) $(LIBRARY_LIBS)

test-programs: $(OPERATOR_PROGRAMS)
