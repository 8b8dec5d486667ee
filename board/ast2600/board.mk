# SPDX-License-Identifier: MIT
# The ASPEED AST2600 BMC, and other ARMv7 boxes.
BOARD_TRIPLET := arm-linux-gnueabihf
BOARD_DEBIAN_ARCH := armhf
BOARD_CFLAGS := -march=armv7-a+fp -mthumb
# No BMC has a PCIe tracer, or the room for codecs 6 and 7.
BOARD_CPPFLAGS := -DCODEC_WITHOUT_TLP_FILTER
BOARD_OPTIMIZE := -Os
BOARD_LTO := 1
BOARD_SMALL := 1
