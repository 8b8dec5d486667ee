# SPDX-License-Identifier: MIT
# With the slow tools, a file that passes leaves a stamp, and is checked again only once it changes.

LINT := $(BUILD)/lint
ifneq ($(filter lint% format,$(MAKECMDGOALS)),)
FILES ?= $(wildcard .ci agent board platform proto tests)
LINT_FILES := $(shell find $(FILES) -type f -not -path '*/__pycache__/*')
scripts_of = $(shell awk 'FNR == 1 && /^\#!.*$(1)/ { print FILENAME } { nextfile }' \
	$(LINT_FILES) </dev/null)
C_FILES := $(filter %.c %.h,$(LINT_FILES))
# The kernel modules of the VM compile only against the guest's headers.
TIDY_FILES := $(filter-out tests/vm/%,$(filter %.c,$(C_FILES)))
SHELL_FILES := $(call scripts_of,sh$$)
PYTHON_FILES := $(sort $(filter %.py,$(LINT_FILES)) $(call scripts_of,python))
SCRIPT_FILES := $(filter %.js,$(LINT_FILES))
TYPED_FILES := $(filter-out tests/%,$(PYTHON_FILES))
-include $(wildcard $(TIDY_FILES:%=$(LINT)/%.d))
endif

TIDY_FLAGS := $(COMMON_CPPFLAGS) $(PRODUCT_CFLAGS) $(DATE_CPPFLAGS) $(EMBEDDED_CPPFLAGS)

# A tenth of the analyzer's usual budget for one function keeps a full run to a few minutes.
ANALYZER_FLAGS := -Xclang -analyzer-config -Xclang max-nodes=20000

LINT_TOOLS := clang-format:clang-format clang-tidy:clang-tidy shellcheck:shellcheck flake8:flake8 \
	mypy:mypy eslint:eslint

.PHONY: lint lint-format lint-python lint-layers lint-tools format

lint: $(if $(filter file,$(origin FILES)),lint-layers) lint-format lint-python
lint: $(TIDY_FILES:%=$(LINT)/%.tidy)
lint: $(SHELL_FILES:%=$(LINT)/%.shellcheck)
lint: $(SCRIPT_FILES:%=$(LINT)/%.eslint)
lint: $(TYPED_FILES:%=$(LINT)/%.mypy) ## check C, shell, Python and JavaScript; FILES="a.c folder" narrows it

format: lint-tools ## reformat the C files; takes FILES too
	$(if $(C_FILES),@clang-format -i $(C_FILES))

lint-tools:
	@board/make/need $(LINT_TOOLS)

lint-format: lint-tools
	$(if $(C_FILES),$(call say,FORMAT,"C") clang-format --dry-run --Werror $(C_FILES))

lint-python: lint-tools
	$(if $(PYTHON_FILES),$(call say,FLAKE8,"Python") flake8 $(PYTHON_FILES))

lint-layers: $(SOURCES:%.c=$(OUT)/obj/%.o) | lint-tools ## each folder against what it may use
	$(call say,LAYERS,$(OUT)/obj) tests/tools/check-layers $(CROSS_COMPILE)gcc-nm $(OUT)/obj

$(LINT)/$(PAGE)/page.c.tidy: $(EMBEDDED)/page_text.h
$(LINT)/$(PULL)/shell_loop.c.tidy: $(EMBEDDED)/shell_loop_text.h
$(LINT)/%.tidy: % .clang-tidy tests/.clang-tidy | lint-tools unit-tools $(LIBRARY_SOURCES)
	$(call say,TIDY,$<) $(HOSTCC) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $(@:.tidy=.d) $< && \
		clang-tidy --quiet $< -- $(TIDY_FLAGS) $(ANALYZER_FLAGS) -fno-caret-diagnostics && \
		touch $@

$(LINT)/%.shellcheck: % | lint-tools
	$(call say,SHELL,$<) shellcheck -x $< && touch $@

# The path is for a Node.js that is not Debian's, which would not find Debian's modules.
$(LINT)/%.eslint: % $(PAGE)/.eslintrc.json | lint-tools
	$(call say,ESLINT,$<) NODE_PATH=/usr/share/nodejs eslint --format unix $< && touch $@

$(LINT)/%.mypy: % | lint-tools
	$(call say,MYPY,$<) mypy --strict --cache-dir=$@.cache $< && touch $@
