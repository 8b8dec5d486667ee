# SPDX-License-Identifier: MIT
# The ASPEED AST2500 BMC: an ARM1176 with no floating-point unit.
BOARD_TRIPLET := arm-linux-gnueabi
BOARD_DEBIAN_ARCH := armel
# The ring's 64-bit atomics need LDREXD, which plain ARMv6 lacks.
# In ARM code the binary would pass its size limit, so it is Thumb-1.
BOARD_CFLAGS := -mcpu=arm1176jz-s -mthumb -mfloat-abi=soft
# These are ARM code all the same: Thumb-1 has no atomics, and the ciphers are very slow in it.
BOARD_ARM_OBJECTS := platform/base/thumb_atomics mbedtls/bignum_core mbedtls/chacha20 mbedtls/poly1305
# No BMC has a PCIe tracer, or the room for codecs 6 and 7.
BOARD_CPPFLAGS := -DCODEC_WITHOUT_TLP_FILTER
BOARD_OPTIMIZE := -Os
BOARD_LTO := 1
BOARD_SMALL := 1
