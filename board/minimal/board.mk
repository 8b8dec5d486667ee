# SPDX-License-Identifier: MIT
# The AST2600's CPU and flags. Only board.h differs.
include board/ast2600/board.mk
