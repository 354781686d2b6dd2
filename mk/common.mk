# Functions for the other files.
comma := ,
empty :=
space := $(empty) $(empty)

# $(call find_files,FOLDERS,PATTERN)
find_files = $(sort $(foreach entry,$(wildcard $(addsuffix /*,$1)),\
  $(call find_files,$(entry),$2)) $(wildcard $(addsuffix /$2,$1)))

# $(call named,PATTERNS,PATHS): the paths whose file name matches.
named = $(strip $(foreach path,$2,$(if $(filter $1,$(notdir $(path))),$(path))))

# $(call quote,TEXT): one word for the shell.
quote = '$(subst ','\'',$1)'

# $(call werror,TESTED,VERSION): warnings are errors with the compilers that CI uses, or WERROR=1.
# Another compiler's new warnings stop nobody's build.
werror = $(filter 1,$(or $(WERROR),$(if $(filter $1,$2),1)))

# $(call step,VERB) starts a recipe line: it prints one short line, or with V=1 the command.
step = @mkdir -p $(@D); $(if $(filter 1,$(V)),set -x;,printf '%-5s %s\n' $1 $@;)

# $(call setting,VARIABLE) is a prerequisite that is new whenever the variable's value changes.
setting = $(eval $(call setting_rule,$1))$(BUILD)/settings/$1
define setting_rule
ifndef $1_remembered
$1_remembered := $$(strip $$($1))
ifneq ($$($1_remembered),$$(strip $$(file <$(BUILD)/settings/$1)))
$(BUILD)/settings/$1: FORCE
endif
$(BUILD)/settings/$1:
	@mkdir -p $$(@D); printf '%s\n' $$(call quote,$$($1_remembered)) >$$@
endif
endef
