# `make figures` redraws the pictures in results/ from the CSV files there. It needs no GPU.
RESULTS ?= results
FIGURE_DPI := 120

STANDARD_RESULTS := $(sort $(wildcard $(RESULTS)/*/standard.csv))
SYNC_RESULTS := $(sort $(wildcard $(RESULTS)/*/sync.csv))
NEWEST_CUB_RESULTS := $(sort $(wildcard $(RESULTS)/*/newest-cub.csv))
SHARED_RESULTS := $(sort $(wildcard $(RESULTS)/*/shared-gpu.csv))
SHAPES_RESULTS := $(sort $(wildcard $(RESULTS)/*/shapes.csv))
SOLVER_RESULTS := $(sort $(wildcard $(RESULTS)/*/solver.csv))
FIGURES :=

# $(call figure,FOLDER,KIND,FILES[,FLAGS]) draws FOLDER/KIND.png, if there are files to draw it from.
figure = $(if $3,$(eval $(call figure_rule,$(1:/=)/$2.png,$2,$4 $3)))
define figure_rule
FIGURES += $1
$1: $(BUILD)/coopbench-cpu FORCE | plot-packages
	$$(call step,PLOT) COOPBENCH_PYTHON=$$(PLOT_PYTHON) \
	  $$< plot -q --kind $2 --dpi $(FIGURE_DPI) -o $$@ $3
endef

$(foreach file,$(STANDARD_RESULTS),$(foreach kind,bandwidth time speedup steps segments,\
  $(call figure,$(dir $(file)),$(kind),$(file))))
$(foreach file,$(SYNC_RESULTS),$(call figure,$(dir $(file)),sync,$(file)))

$(call figure,$(RESULTS),headline,$(or $(NEWEST_CUB_RESULTS),$(STANDARD_RESULTS)))
$(call figure,$(RESULTS),shapes,$(SHAPES_RESULTS))
$(call figure,$(RESULTS),steps,$(SOLVER_RESULTS),-t f64 --launch graph)
$(foreach kind,busy sms,$(call figure,$(RESULTS),$(kind),$(SHARED_RESULTS),-n 2^26))
ifneq ($(word 2,$(STANDARD_RESULTS)),)
$(foreach kind,ratio gpus bandwidth speedup,$(call figure,$(RESULTS),$(kind),$(STANDARD_RESULTS)))
endif
ifneq ($(word 2,$(SYNC_RESULTS)),)
$(call figure,$(RESULTS),sync,$(SYNC_RESULTS))
endif

.PHONY: figures
figures: $(FIGURES)
	$(if $(FIGURES),,$(error no $(RESULTS)/*/standard.csv or sync.csv to draw))
