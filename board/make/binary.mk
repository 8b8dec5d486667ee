# SPDX-License-Identifier: MIT
# The board's binary. It is linked from an archive, so it holds only what its tables name.

OUT := $(BUILD)/$(BOARD)
BINARY := $(OUT)/auxtap

CROSS_COMPILE ?= $(if $(filter $(BOARD),$(HOST_BOARD)),,$(BOARD_TRIPLET)-)
ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
TOOLCHAIN := $(if $(CROSS_COMPILE),$(CC):gcc-$(subst _,-,$(BOARD_TRIPLET)) \
	/usr/$(BOARD_TRIPLET)/include/linux:linux-libc-dev-$(BOARD_DEBIAN_ARCH)-cross, \
	gcc:gcc /usr/include/linux:linux-libc-dev)
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)gcc-ar
endif
STRIP ?= $(CROSS_COMPILE)strip

STACK_PROTECTOR := -fstack-protector-strong
# Paths would reach the stripped binary through its build id.
PATH_FLAGS := -ffile-prefix-map=$(CURDIR)=. -ffile-prefix-map=$(CACHE)=cache
# Nothing unwinds at run time, so those tables, an eighth of the binary, stay in auxtap.debug.
CODE_CFLAGS := -g -fPIE $(STACK_PROTECTOR) -ffunction-sections -fdata-sections $(PATH_FLAGS) \
	-fno-asynchronous-unwind-tables -fno-unwind-tables

# By default gcc keeps a function apart from its only caller once their stack frames pass
# 256 bytes together, and each then pays for its own entry, exit and canary.
SMALL_CFLAGS := --param=large-stack-frame=4096
# A value that is lifted out of a loop holds a register, and Thumb has few.
COLD_CFLAGS := -fno-move-loop-invariants -fno-tree-loop-im
# These passes split functions, and copy or move statements into branches, for speed.
COLD_CFLAGS += -fno-partial-inlining -fno-tree-dominator-opts -fno-tree-sink
# Most switches are shorter as comparisons.
COLD_CFLAGS += -fno-jump-tables
# A function with one caller is merged into it, however long the caller is.
COLD_CFLAGS += --param=large-function-growth=1000
# Every recorded byte passes through these, so they are left as fast as -Os makes them.
HOT_OBJECTS := obj/proto/% lib/lz4/% $(addprefix lib/mbedtls/,bignum_core.o chacha20.o poly1305.o)
$(addprefix $(OUT)/,$(HOT_OBJECTS)): private COLD_CFLAGS :=
SIZE_CFLAGS = $(if $(BOARD_SMALL),$(SMALL_CFLAGS) $(COLD_CFLAGS))
# A board that names its fast objects has all others small.
ifdef BOARD_FAST_OBJECTS
SIZE_CFLAGS := -Os
$(addprefix $(OUT)/,$(BOARD_FAST_OBJECTS)): private SIZE_CFLAGS :=
endif

# The compiler calls these only after link-time optimisation has dropped what nothing calls.
$(OUT)/obj/platform/base/thumb_atomics.o: private LTO_FLAGS :=

ifeq ($(SYSTEM_LIBS),1)
# The toolchain of an image build knows its CPU, its C library and whether it can do LTO.
BOARD_LTO :=
BOARD_SMALL :=
LIBC_CFLAGS := -D_FILE_OFFSET_BITS=64 -pthread
LIBC_LDFLAGS := $(if $(filter -static,$(LDFLAGS)),,-pie) -pthread
else
MUSL_CFLAGS := $(BOARD_CFLAGS) $(BOARD_OPTIMIZE) $(STACK_PROTECTOR)
MUSL_RECIPE := "$(CC)" "$(AR)" "$(MUSL_CFLAGS)" $(if $(BOARD_ARM_OBJECTS),-marm)
# Boards with the same compiler and flags share one.
MUSL_SUM := $(firstword $(shell echo $(musl_VERSION) $(MUSL_RECIPE) | cksum))
SYSROOT := $(CACHE)/musl-$(firstword $(subst -, ,$(BOARD_TRIPLET)))-$(MUSL_SUM)
LIBC := $(SYSROOT)/.built
LIBC_CFLAGS := $(BOARD_CFLAGS) -nostdinc -isystem $(SYSROOT)/include \
	-isystem $(SYSROOT)/compiler/include
# Spelled out, because gcc has no -static-pie for 32-bit ARM.
LIBC_LDFLAGS := $(BOARD_CFLAGS) $(BOARD_LDFLAGS) -nostdlib -pie -Wl,-static,--no-dynamic-linker,-z,text \
	$(addprefix $(SYSROOT)/,lib/rcrt1.o lib/crti.o compiler/crtbeginS.o)
LIBC_LDLIBS := -Wl,--start-group $(SYSROOT)/lib/libc.a -lgcc -Wl,--end-group \
	$(addprefix $(SYSROOT)/,compiler/crtendS.o lib/crtn.o)
$(foreach tree,obj lib,$(BOARD_ARM_OBJECTS:%=$(OUT)/$(tree)/%.o)): private LIBC_CFLAGS += -marm

$(LIBC): | $(MUSL)/.unpacked toolchain
	+$(call say,MUSL,$(@D)) board/make/build-musl $(MUSL) $(@D) $(MUSL_RECIPE)
endif

.PHONY: toolchain
toolchain:
	@board/make/need $(TOOLCHAIN)

TARGET_SOURCES := $(filter-out $(MAIN),$(SOURCES))
TARGET_NEEDS := toolchain $(LIBC)
TARGET_CC := $(CC)
TARGET_AR := $(AR)
# Optimising at link time saves a tenth of the size, but makes each link as slow as a full compile.
# The code is then made by the link, which has to be asked for sections that it can drop.
LTO_FLAGS := $(if $(BOARD_LTO),-flto -flto-partition=one -ffunction-sections -fdata-sections \
	$(PATH_FLAGS))
# Sections of one alignment need no padding between them.
SIZE_LDFLAGS := $(if $(BOARD_SMALL),-Xlinker --sort-section=alignment)
TARGET_CFLAGS = $(LIBC_CFLAGS) $(BOARD_OPTIMIZE) $(SIZE_CFLAGS) $(LTO_FLAGS) $(CODE_CFLAGS) \
	$(CPPFLAGS) $(CFLAGS)
# Full debug information for Mbed TLS would slow a first build by several seconds.
# A board may add flags for one of its modules.
TARGET_MBEDTLS_CFLAGS = -g1 $(BOARD_CFLAGS_$*)
TARGET_LDFLAGS := $(LIBC_LDFLAGS) $(LTO_FLAGS) -Wl,--gc-sections,--build-id,-z,relro,-z,now,-z,noexecstack \
	$(SIZE_LDFLAGS) $(LDFLAGS)
TARGET_NOTE := $(strip $(BOARD_ARM_OBJECTS) $(BOARD_FAST_OBJECTS))
$(eval $(call variant,$(OUT),TARGET))

link = $(call say,LD) $(CC) $(TARGET_LDFLAGS) $^ $(LIBRARY_LDLIBS) $(LIBC_LDLIBS) -o $@

$(BINARY).debug: $(OUT)/obj/$(MAIN:.c=.o) $(OUT)/libauxtap.a
	$(link)

$(BINARY): $(BINARY).debug
	$(call say,STRIP) $(if $(STRIP),$(STRIP) -o $@.new $<,cp $< $@.new) && mv $@.new $@
