# $(PYTHON) has the packages of requirements/test.txt once `python-packages` is made. It is python3
# if that has them already, since GPU nodes often have no network.
VENV_PYTHON := .venv/bin/python
PIP_INSTALL := $(VENV_PYTHON) -m pip install --quiet --disable-pip-version-check
PACKAGES := $(shell grep -o '^[a-z]*' requirements/test.txt)

# $(call with_packages,PYTHON) is PYTHON if it has them all.
with_packages = $(shell $1 -c 'import importlib.util as util, sys; \
  sys.exit(not all(map(util.find_spec, sys.argv[1:])))' $(PACKAGES) 2>/dev/null && echo $1)
SYSTEM_PYTHON := $(call with_packages,python3)
PYTHON := $(or $(SYSTEM_PYTHON),$(VENV_PYTHON))

# Debian packages pip and venv's own copy of pip separately. Either will do.
$(VENV_PYTHON):
	@python3 -m venv --system-site-packages .venv >/dev/null 2>&1 || \
	  python3 -m venv --system-site-packages --without-pip .venv
	@$@ -m pip --version >/dev/null || { rm -rf .venv; \
	  echo "Python has no pip: install it (python3-venv on Debian and Ubuntu)." >&2; exit 1; }

.venv/packages: requirements/test.txt | $(VENV_PYTHON)
	@echo "python3 lacks some of $(PACKAGES): installing those into .venv/"
	@$(PIP_INSTALL) -r $< && touch $@

.PHONY: python-packages
python-packages: $(if $(filter $(VENV_PYTHON),$(PYTHON)),.venv/packages)
