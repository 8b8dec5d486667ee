# SPDX-License-Identifier: MIT
# x86-64 servers and desktops.
BOARD_TRIPLET := x86_64-linux-gnu
BOARD_DEBIAN_ARCH := amd64
BOARD_CFLAGS :=
BOARD_OPTIMIZE := -O2
BOARD_LDFLAGS := -Wl,-T,board/x86_64/cold-apart.ld
