# SPDX-License-Identifier: MIT
# Each tests/fuzz/fuzz_NAME.c is a libFuzzer target. docs/internals/fuzzing.md says how to add one.

DURATION ?= 8
SEED ?= 1

FUZZ := $(BUILD)/fuzz
FUZZ_MAINS := $(wildcard tests/fuzz/fuzz_*.c)
FUZZ_PROGRAMS := $(FUZZ_MAINS:tests/fuzz/%.c=$(FUZZ)/%)
FUZZ_CHOSEN := $(if $(T),$(addprefix $(FUZZ)/fuzz_,$(T)),$(FUZZ_PROGRAMS))
FUZZ_SOURCES := $(filter-out $(FUZZ_MAINS),$(wildcard tests/fuzz/*.c)) \
	$(filter-out agent/desk/collector/% agent/desk/pull/%, \
		$(filter proto/% agent/base/% agent/store/% agent/desk/%,$(SOURCES))) \
	agent/cli/options/selection_options.c \
	$(shell grep -L -e mbedtls -e tls_internal platform/*/*.c)
FUZZ_WITHOUT := mbedtls/%
FUZZ_NEEDS := fuzz-tools
FUZZ_CC := clang-14
FUZZ_AR := ar
FUZZ_LDFLAGS := -fsanitize=fuzzer,address,undefined
FUZZ_CFLAGS := -O1 -gline-tables-only -fno-omit-frame-pointer -fno-sanitize-recover=all \
	$(FUZZ_LDFLAGS)
$(eval $(call variant,$(FUZZ),FUZZ))

# lld would not take the wrappers of large_blocks.c from the archive.
$(FUZZ_PROGRAMS): $(FUZZ)/%: $(FUZZ)/obj/tests/fuzz/%.o $(FUZZ)/obj/tests/fuzz/large_blocks.o \
		$(FUZZ)/libauxtap.a
	$(call say,LD) $(FUZZ_CC) $(FUZZ_LDFLAGS) $^ $(filter -llz4,$(LIBRARY_LDLIBS)) -o $@ \
		-fuse-ld=lld -Wl,--wrap=malloc,--wrap=calloc,--wrap=free

FUZZ_TOOLS := clang-14:clang-14 llvm-symbolizer-14:llvm-14 ld.lld:lld \
	/usr/lib/llvm-14/lib/clang/14.0.6/lib/linux:libclang-rt-14-dev $(PYTEST_TOOLS)

.PHONY: fuzz fuzz-tools

fuzz-tools:
	@board/make/need $(FUZZ_TOOLS)

fuzz: $(FUZZ_CHOSEN) ## libFuzzer on every parser at once, for DURATION seconds; T=codec picks one
	@/usr/bin/python3 tests/fuzz/run.py $(RESULTS)/$@.txt $(DURATION) $(SEED) $^
