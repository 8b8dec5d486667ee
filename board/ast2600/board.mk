# SPDX-License-Identifier: MIT
# The ASPEED AST2600 BMC, and other ARMv7 boxes.
BOARD_TRIPLET := arm-linux-gnueabihf
BOARD_DEBIAN_ARCH := armhf
BOARD_CFLAGS := -march=armv7-a+fp -mthumb
BOARD_OPTIMIZE := -Os
BOARD_LTO := 1
