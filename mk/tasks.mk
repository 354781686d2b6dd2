# Help, tests and linters.
.PHONY: help cpu test test-programs test-sanitized lint format

define HELP
make                 build ./coopbench
make run             race into $(BUILD)/race.csv, or with other flags: ARGS='-n 2^20'
                     with no GPU, it builds and races the CPU device alone
make test            run the tests, with the GPU's if there is one; TESTS=tests/gpu picks some
                     with no GPU, it keeps the last build's ARCH, or else builds $(TEST_ARCH) alone
make test-sanitized  run the CPU device's tests under ASan and UBSan
make cpu             build $(BUILD)/coopbench-cpu, which needs no CUDA
make library         build $(LIBRARY) and $(SONAME); `make examples` builds their examples
make native          build what `pip install .` puts in its package
make plot-packages   install what `coopbench plot` needs, as `make run` tries to
make figures         redraw the figures in results/
make fuzz            fuzz the parsers with clang, each for FUZZ_SECONDS
make lint            run every linter; `make format` fixes the layout
make install         also uninstall, dist and clean

ARCH=sm_90           or a list, or compute_75 for PTX alone (now: $(ARCHS))
CUDA_HOME=DIR        the toolkit, or `wheels` to fetch one (now: $(CUDA_HOME))
CCCL=DIR             build against another CUB
BUILD=DIR            a second build, with its program in DIR/coopbench
PREFIX=DIR           where to install; DESTDIR stages it (now: $(prefix))
                     GNU's prefix, bindir, libdir, datadir and the like work too
V=1                  show the commands; TIMES=1 shows the seconds that each file takes
endef

help: export TEXT = $(HELP)
help:
	@printf '%s\n' "$$TEXT"

cpu: $(BUILD)/coopbench-cpu

# Tests that run make themselves must not inherit this one's job slots and settings.
pytest = env -u MAKEFLAGS -u MAKELEVEL COOPBENCH=$1 COOPBENCH_BUILD=$(BUILD) $(PYTHON) -m pytest

test-programs: $(BINARY) $(BUILD)/coopbench-cpu $(BUILD)/libcoopbench-host.so

test: test-programs python-packages
	$(call pytest,$(BINARY)) $(TESTS)

test-sanitized: $(BUILD)/coopbench-asan $(BUILD)/libcoopbench-host.so python-packages
	$(call pytest,$<) --only-program-tests -m 'not gpu' $(TESTS)

LINTED_FOLDERS := src kernels tests examples
LINTED_C := $(call find_files,$(LINTED_FOLDERS),*.c)
LINTED_CUDA := $(call find_files,$(LINTED_FOLDERS),*.cu)
FORMATTED := $(LINTED_C) $(LINTED_CUDA) $(foreach kind,h cuh,\
  $(call find_files,$(LINTED_FOLDERS),*.$(kind)))
SCRIPTS := $(wildcard .ci/run) $(foreach kind,sh bash sbatch,\
  $(call find_files,mk bench $(LINTED_FOLDERS),*.$(kind)))

# `make tidy/FILE` checks one file. clang-tidy uses GCC's omp.h, but must not see the arguments of
# its __malloc__ attributes.
TIDY_C := -std=c11 $(HOST_CPPFLAGS) -Itests $(EXAMPLE_CPPFLAGS) $(CUDA_CPPFLAGS) -fopenmp \
  -idirafter $(BUILD)/tidy '-D__malloc__(...)=__malloc__'
TIDY_CUDA := -x cuda -std=c++17 --cuda-path=$(CUDA_HOME) --cuda-gpu-arch=sm_90 --cuda-host-only \
  -nocudalib -Wno-unknown-cuda-version -Ikernels $(EXAMPLE_CPPFLAGS) \
  -isystem $(CUDA_INCLUDE_DIR)/cccl

$(BUILD)/tidy/omp.h:
	@mkdir -p $(@D); cp $(shell $(CC) -print-file-name=include/omp.h) $@

TIDY_TARGETS := $(addprefix tidy/,$(LINTED_CUDA) $(LINTED_C))
.PHONY: $(TIDY_TARGETS)
$(filter tidy/examples/%,$(TIDY_TARGETS)): $(STAGED_HEADERS)
# As --kernel compiles it.
tidy/examples/race/reduce.cu: TIDY_CUDA += -include coopbench/plugin/plain_kernel.cuh
$(TIDY_TARGETS): tidy/%: % $(BUILD)/tidy/omp.h | generated toolkit
	@clang-tidy --quiet $< -- $(if $(filter %.cu,$<),$(TIDY_CUDA),$(TIDY_C))

lint: lint-quick $(TIDY_TARGETS)

.PHONY: lint-quick
lint-quick:
	@clang-format --dry-run --Werror $(FORMATTED)
	shellcheck $(SCRIPTS)
	ruff check .
	ruff format --check .
	mypy

format:
	@clang-format -i $(FORMATTED)
	ruff format .
