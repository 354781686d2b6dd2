# Beside each program is PROGRAM-engine.so: the same objects as a shared library, which Python loads.
# It exports the functions of src/cli/embedding.c, and libcoopbench's.
LINK_ENGINE = $(call step,LINK) rm -f $@; $(LINK_C) -shared -o $@ -Wl,--no-undefined \
  -Wl,--version-script=mk/engine.exports $(filter-out %/main.c.o,$(filter %.o,$^))

$(BINARY)-engine.so: $(OBJECTS) mk/engine.exports $(call setting,OBJECTS) $(call setting,LINK_C)
	$(LINK_ENGINE) $(CUDA_RUNTIME_LIBS) $(HOST_LIBS)

$(BUILD)/coopbench-cpu-engine.so: $(CPU_OBJECTS) mk/engine.exports $(CPU_LINK_INPUTS)
	$(LINK_ENGINE) $(HOST_LIBS)

all test-programs: $(BINARY)-engine.so
cpu test-programs: $(BUILD)/coopbench-cpu-engine.so

# What python/build_hook.py puts in a wheel. Its program is only a main, so that the wheel holds the
# kernels once. With no GPU and no ARCH it has no CUDA, as in `make run`.
NATIVE := $(BUILD)/native
NATIVE_ENGINE := $(if $(ARCH_GIVEN)$(LOCAL_ARCHS),$(BINARY),$(BUILD)/coopbench-cpu)-engine.so

.PHONY: native
native: $(NATIVE_ENGINE) $(BUILD)/src/cli/main.c.o
	@rm -rf $(NATIVE); mkdir -p $(NATIVE)/kernels
	@cp -r kernels/coopbench kernels/strategy.h $(NATIVE)/kernels
	@cp $< $(NATIVE)/coopbench-engine.so
	@$(CC) $(LDFLAGS) -o $(NATIVE)/coopbench $(filter %.o,$^) -L$(NATIVE) -l:coopbench-engine.so \
	  '-Wl,-rpath,$$ORIGIN'
