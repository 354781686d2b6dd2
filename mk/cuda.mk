# The kernels and the full program.
CUDA_SOURCES := $(call find_files,kernels,*.cu)
CUDA_OBJECTS := $(CUDA_SOURCES:%=$(BUILD)/%.o)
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

# On sm_90, for which they are tuned, our own kernels must stay out of local memory. Elsewhere a
# spilled register stops no build. CUB's kernels are measured as NVIDIA wrote them, but without the
# profiler ranges that would add to each call's time on the host.
SPILL_FLAGS := -Xptxas -warn-spills,-warn-lmem-usage$(if $(CUDA_WERROR),$(comma)-Werror)
NO_LOCAL_MEMORY := $(if $(filter-out sm_90,$(ARCHS)),,$(SPILL_FLAGS))
file_flags = $(if $(call named,cub%,$1),-DNVTX_DISABLE,$(NO_LOCAL_MEMORY)) \
  $(if $(filter %.rdc.cu,$1),-rdc=true)

$(BUILD)/%.cu.o: %.cu $(call setting,COMPILE_CUDA) $(call setting,ARCH) $(call setting,CCCL) \
  $(TOOLKIT_SETTINGS) | toolkit
	$(call step,NVCC) $(COMPILE_CUDA) $(call file_flags,$<) -MMD -MP -c -o $@ $<

$(GPU_C_OBJECTS): private HOST_CPPFLAGS += $(CUDA_CPPFLAGS)
$(GPU_C_OBJECTS): $(TOOLKIT_SETTINGS) | toolkit

# Only dynamic parallelism needs relocatable device code, which would slow the other kernels.
$(DEVICE_LINK): $(RDC_OBJECTS) $(call setting,RDC_OBJECTS)
	$(call step,NVCC) $(NVCC_TARGET) -dlink -o $@ $(RDC_OBJECTS) -L$(CUDA_LIB_DIR) -lcudadevrt

# The runtimes are linked statically, so that the program is one file to copy to a GPU node.
# OpenMP's is exported whole, so that a CPU plugin shares its threads and does not fight them.
static_library = $(filter /%,$(shell $(CC) -print-file-name=lib$1.a))
STATIC_GOMP := $(if $(findstring clang,$(shell $(CC) --version)),,$(call static_library,gomp))
OPENMP_LIBS := $(if $(STATIC_GOMP),-Wl$(comma)--whole-archive $(STATIC_GOMP) \
  -Wl$(comma)--no-whole-archive -Wl$(comma)--dynamic-list=mk/openmp.exports,-fopenmp)
CUDART_LIBS := -lcudart_static $(or $(call static_library,stdc++),-lstdc++) -static-libgcc -lrt
CUDA_LIBS := -L$(CUDA_LIB_DIR) $(if $(RDC_OBJECTS),-lcudadevrt) $(CUDART_LIBS) $(OPENMP_LIBS) \
  $(HOST_LIBS)
LINK_CUDA := $(CC) $(LDFLAGS)

$(BINARY): $(OBJECTS) $(call setting,OBJECTS) $(call setting,LINK_CUDA) $(call setting,CUDA_LIBS)
	$(call step,LINK) $(LINK_CUDA) -o $@ $(filter %.o,$^) $(CUDA_LIBS)
