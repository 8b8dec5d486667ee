# SPDX-License-Identifier: MIT
# The ASPEED AST2500 BMC: an ARM1176 with no floating-point unit.
BOARD_TRIPLET := arm-linux-gnueabi
BOARD_DEBIAN_ARCH := armel
# The ring's 64-bit atomics need LDREXD, which plain ARMv6 lacks.
BOARD_CFLAGS := -mcpu=arm1176jz-s -mthumb -mfloat-abi=soft
# Thumb-1's branches and stack offsets reach so little that small functions make less code.
BOARD_CFLAGS += -fno-inline-functions-called-once -fno-partial-inlining -fno-ipa-sra -fno-if-conversion
# Thumb-1 is a quarter smaller than ARM code, but it has no atomics, and ciphers crawl in it.
BOARD_APART := platform/base/thumb_atomics mbedtls/bignum_core mbedtls/chacha20 mbedtls/poly1305
BOARD_APART_CFLAGS := -marm
BOARD_OPTIMIZE := -Os
BOARD_LTO := 1
BOARD_LDFLAGS := -Wl,-T,board/code-last.ld
# Guards the functions that have a buffer of bytes, and not all that take an address.
BOARD_STACK_PROTECTOR := -fstack-protector --param=ssp-buffer-size=4
# With no AUX row, only a replay would use the filters for traces. It gets lz4 alone.
BOARD_CPPFLAGS := -DBOARD_TLS_SERVER=0 -DBOARD_TRACE_FILTERS=0
