# SPDX-License-Identifier: MIT
# `make help` lists the targets; docs/internals/building.md explains them.

VERSION := 0.2.0
BOARDS := $(patsubst board/%/board.mk,%,$(wildcard board/*/board.mk))
HOST_BOARD := $(patsubst aarch64,arm64,$(patsubst armv7%,ast2600,$(shell uname -m)))
BOARD ?= $(HOST_BOARD)
BUILD ?= build
CACHE ?= $(BUILD)/cache
DOWNLOADS ?= $(CACHE)/downloads
PREFIX ?= /usr/local
HOSTCC ?= gcc
WERROR ?= 1
SYSTEM_LIBS ?= 0

ifeq ($(filter $(BOARD),$(BOARDS)),)
$(error there is no board "$(BOARD)"; set BOARD to one of: $(BOARDS))
endif

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
ifneq ($(filter clean distclean format,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

include board/$(BOARD)/board.mk
include board/make/libraries.mk
include board/make/compile.mk
include board/make/binary.mk
include board/make/package.mk
include tests/tests.mk
include tests/image.mk
include tests/fuzz/fuzz.mk
include tests/faults/faults.mk
include tests/fleet/fleet.mk
include tests/viewers/viewers.mk
include tests/compat/compat.mk
include tests/bench/bench.mk
include tests/lint.mk

.PHONY: all boards clean distclean help

all: $(BINARY) ## build/BOARD/auxtap; this machine's board is linked as build/auxtap
ifeq ($(BOARD),$(HOST_BOARD))
	@ln -sf $(BOARD)/auxtap $(BUILD)/auxtap
endif

boards: $(BOARDS:%=board-%) ## the binary of every board

board-%: FORCE
	@$(MAKE) BOARD=$* all

clean: ## remove what was built, but keep the downloads, musl and the VM
	rm -rf $(filter-out $(BUILD)/cache,$(wildcard $(BUILD)/*))

distclean: ## remove the whole build folder
	rm -rf $(BUILD)

help: ## this list
	@sed -n 's/^\([a-z0-9-]*\):.* ## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | \
		awk -F '\t' '{ printf "  make %-11s %s\n", $$1, $$2 }'
	@echo
	@echo "  BOARD=$(BOARD) (one of: $(BOARDS))  PREFIX=$(PREFIX)  DESTDIR=  V=1"
	@echo "  docs/internals/building.md has the other variables."
