# `make run`: from a fresh clone to a first result, and to a program that can plot it.
.PHONY: run

# With no GPU it compiles no CUDA, and races fewer elements, which the CPU checks much sooner.
RUN_BINARY := $(if $(LOCAL_ARCHS),$(BINARY),$(BUILD)/coopbench-cpu)
ARGS ?= $(if $(LOCAL_ARCHS),,-n 2^24) -o $(BUILD)/race.csv --force

# While the compiler works, pip tries once to fetch what `plot` needs. The race runs either way.
PIP_LOG := $(if $(COOPBENCH_PYTHON),,$(if $(MISSING_FOR_PLOT),$(BUILD)/pip.log))

$(BUILD)/pip.log: | $(if $(LOCAL_ARCHS),$(WHEELS))
	@echo "python3 lacks $(MISSING_FOR_PLOT), for \`plot\`: installing those into .venv/" >&2
	@mkdir -p $(@D); { $(CREATE_VENV) && \
	  $(PIP_INSTALL) --no-compile --retries 0 --timeout 15 -r requirements/plot.txt; } >$@ 2>&1 || true

define PLOT_ADVICE
`plot` cannot draw yet: pip could not install $(MISSING_FOR_PLOT) ($(PIP_LOG) says why).
Once there is a network, run `make plot-packages`. Or install your system's packages
(on Debian and Ubuntu, python3-pandas and python3-matplotlib).
endef
CANNOT_PLOT = $(and $(PIP_LOG),$(call missing_from,$(VENV_PYTHON),$(PLOT_PACKAGES)))

run: private export TEXT = $(PLOT_ADVICE)
run: $(PIP_LOG) $(RUN_BINARY) $(RUN_BINARY)-engine.so
ifeq ($(LOCAL_ARCHS),)
	@[ -e $(BINARY) ] || { mkdir -p $(dir $(BINARY)) && ln -sfr $(RUN_BINARY) $(BINARY); }
	@echo "nvidia-smi finds no GPU, so this race runs on the CPU device." >&2
endif
	@$(dir $(RUN_BINARY))$(notdir $(RUN_BINARY)) $(if $(LOCAL_ARCHS),,--device cpu) $(ARGS)
	@$(if $(CANNOT_PLOT),printf '%s\n' "$$TEXT" >&2)

# That link only stands in for the full program, so it is never up to date.
$(BINARY): $(shell [ -L $(BINARY) ] && echo FORCE)
