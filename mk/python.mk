# The Python packages. Where python3 lacks some, make installs them in .venv. It uses python3's own
# whenever it can, since GPU nodes often have no network.
VENV_PYTHON := .venv/bin/python
PIP_INSTALL := $(VENV_PYTHON) -m pip install --quiet --disable-pip-version-check
PLOT_PACKAGES := $(shell grep -o '^[a-z]*' requirements/plot.txt)
PACKAGES := $(PLOT_PACKAGES) $(shell grep -o '^[a-z]*' requirements/test.txt)

# $(call missing_from,PYTHON,PACKAGES): the packages that this Python lacks.
missing_from = $(shell $1 -c 'import importlib.util, sys; \
  print(*(name for name in sys.argv[1:] if not importlib.util.find_spec(name)))' $2 2>/dev/null \
  || echo $2)
MISSING := $(call missing_from,python3,$(PACKAGES))
MISSING_FOR_PLOT := $(filter $(PLOT_PACKAGES),$(MISSING))

# These have their packages once python-packages and plot-packages are made.
PYTHON := $(if $(MISSING),$(VENV_PYTHON),python3)
PLOT_PYTHON := $(if $(MISSING_FOR_PLOT),$(VENV_PYTHON),python3)

.PHONY: python-packages plot-packages
python-packages: $(if $(MISSING),.venv/test.installed)
plot-packages: $(if $(MISSING_FOR_PLOT),.venv/plot.installed)

# Borrows the system's pip if there is one, because installing a copy takes seconds.
CREATE_VENV := python3 -m venv --system-site-packages --without-pip .venv && \
  { $(VENV_PYTHON) -m pip --version || $(VENV_PYTHON) -m ensurepip; } >/dev/null 2>&1 || \
  { rm -rf .venv; echo "Install Python with pip (python3-venv on Debian and Ubuntu)." >&2; false; }

$(VENV_PYTHON):
	@$(CREATE_VENV)

.venv/%.installed: requirements/%.txt requirements/plot.txt | $(VENV_PYTHON)
	@echo "python3 lacks packages of $<: installing those into .venv/"
	@$(PIP_INSTALL) -r $< && touch $@
