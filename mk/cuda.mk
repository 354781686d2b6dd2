# The kernels and the full program.
CUDA_SOURCES := $(call find_files,kernels,*.cu)

# make starts files in this order. The slowest go first, so that none is left to finish alone.
SLOW_SOURCES := $(call named,cub_%,$(CUDA_SOURCES))
SLOW_SOURCES += $(filter-out $(SLOW_SOURCES),$(filter kernels/strategies/%,$(CUDA_SOURCES)))
CUDA_SOURCES := $(SLOW_SOURCES) $(filter-out $(SLOW_SOURCES),$(CUDA_SOURCES))

# A *.by_width.cu file would take too long for every item type at once, so it makes two objects.
NARROW_OBJECTS := $(patsubst %,$(BUILD)/%.narrow.o,$(filter %.by_width.cu,$(CUDA_SOURCES)))
CUDA_OBJECTS := $(NARROW_OBJECTS) $(CUDA_SOURCES:%=$(BUILD)/%.o)
GPU_C_OBJECTS := $(GPU_C_SOURCES:%=$(BUILD)/%.o)
RDC_OBJECTS := $(filter %.rdc.cu.o,$(CUDA_OBJECTS))
DEVICE_LINK := $(if $(RDC_OBJECTS),$(BUILD)/kernels/device_link.cu.o)
OBJECTS := $(CUDA_OBJECTS) $(DEVICE_LINK) \
  $(patsubst %,$(BUILD)/%.o,$(filter-out $(NO_GPU_SOURCES),$(C_SOURCES)))

CUDA_WERROR := $(call werror,13.0.%,$(CUDA_VERSION))
CUDA_CPPFLAGS := $(addprefix -isystem ,$(filter-out /usr/include,$(CUDA_INCLUDE_DIR)))
NVCC_TARGET := $(NVCC) $(GENCODE) -Wno-deprecated-gpu-targets -Xcompiler -fPIC
COMPILE_CUDA := $(NVCC_TARGET) -std=c++17 -O3 $(CCCL_DIRS:%=-I%) -Ikernels $(NVCCFLAGS)
TOOLKIT_SETTINGS := $(call setting,CUDA_HOME) $(call setting,CUDA_VERSION)

# Unless NO_SPILLS says, local memory in our kernels is an error only in the build that they are
# tuned for. CUB's kernels may use it. CUB's NVTX ranges are off, since they would add to each call.
NO_SPILLS ?= $(if $(filter-out sm_90,$(ARCHS)),,$(CUDA_WERROR))
SPILL_FLAGS := -Xptxas -warn-spills,-warn-lmem-usage,-Werror
NO_LOCAL_MEMORY := $(if $(filter 1,$(NO_SPILLS)),$(SPILL_FLAGS))
# The operator_*.cu files give general templates wide accumulators, of which a few may spill.
$(BUILD)/kernels/strategies/operator_%.o: private NO_LOCAL_MEMORY :=
# For Blackwell, ptxas by default keeps so many values in registers that some spill.
FRUGAL_FLAGS := $(if $(filter-out sm_1%,$(ARCHS)),,-Xptxas --register-usage-level=3)
file_flags = $(if $(call named,cub%,$1),-DNVTX_DISABLE,$(NO_LOCAL_MEMORY) $(FRUGAL_FLAGS)) \
  $(if $(filter %.rdc.cu,$1),-rdc=true)

# COMPILE_CUDA covers the architectures. They are recorded by name for `make install` and the tests.
CUDA_INPUTS := $(call setting,COMPILE_CUDA) $(call setting,CCCL) $(TOOLKIT_SETTINGS) \
  | toolkit $(call setting,ARCH) $(call setting,ARCHS)
compile_cuda = $(call step,NVCC) $(COMPILE_CUDA) $(call file_flags,$<) $1 -MMD -MP -c -o $@ $<

$(BUILD)/%.cu.o: %.cu $(CUDA_INPUTS)
	$(call compile_cuda)

$(BUILD)/%.cu.narrow.o: %.cu $(CUDA_INPUTS)
	$(call compile_cuda,-DCB_WIDE_ITEMS=false)

$(GPU_C_OBJECTS): private HOST_CPPFLAGS += $(CUDA_CPPFLAGS)
$(GPU_C_OBJECTS): $(TOOLKIT_SETTINGS) | toolkit

# Only dynamic parallelism needs relocatable device code, which would slow the other kernels.
$(DEVICE_LINK): $(RDC_OBJECTS) $(call setting,RDC_OBJECTS)
	$(call step,NVCC) $(NVCC_TARGET) -dlink -o $@ $(RDC_OBJECTS) -L$(CUDA_LIB_DIR) -lcudadevrt

# The runtimes are linked statically, so that the program is one file to copy to a GPU node.
# All of OpenMP's symbols are exported, so that a CPU plugin uses the program's thread pool instead
# of starting a second one.
static_library = $(filter /%,$(shell $(CC) -print-file-name=lib$1.a))
STATIC_GOMP := $(if $(findstring clang,$(shell $(CC) --version)),,$(call static_library,gomp))
OPENMP_LIBS := $(if $(STATIC_GOMP),-Wl$(comma)--whole-archive $(STATIC_GOMP) \
  -Wl$(comma)--no-whole-archive -Wl$(comma)--dynamic-list=mk/openmp.exports,-fopenmp)
CUDART_LIBS := -lcudart_static $(or $(call static_library,stdc++),-lstdc++) -static-libgcc -lrt
CUDA_RUNTIME_LIBS := -L$(CUDA_LIB_DIR) $(if $(RDC_OBJECTS),-lcudadevrt) $(CUDART_LIBS)
CUDA_LIBS := $(CUDA_RUNTIME_LIBS) $(OPENMP_LIBS) $(HOST_LIBS)
LINK_CUDA := $(CC) $(LDFLAGS)

$(BINARY): $(OBJECTS) $(call setting,OBJECTS) $(call setting,LINK_CUDA) $(call setting,CUDA_LIBS)
	$(call step,LINK) rm -f $@; $(LINK_CUDA) -o $@ $(filter %.o,$^) $(CUDA_LIBS)

# Compiles every kernel but CUB's, to check them for an architecture.
.PHONY: own-kernels
own-kernels: $(filter-out $(call named,cub%,$(CUDA_OBJECTS)),$(CUDA_OBJECTS))
