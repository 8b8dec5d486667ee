# SPDX-License-Identifier: MIT
# ARMv8 servers, Kunpeng among them.
BOARD_TRIPLET := aarch64-linux-gnu
BOARD_DEBIAN_ARCH := arm64
BOARD_CFLAGS :=
BOARD_OPTIMIZE := -O2
