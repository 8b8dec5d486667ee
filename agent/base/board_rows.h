/* SPDX-License-Identifier: MIT */
/*
 * Asks whether one of the lists in board.h has a row. The compiler knows the answer, so shared code
 * that only this row can reach is left out of a board that lacks it.
 */
#ifndef AUXTAP_AGENT_BASE_BOARD_ROWS_H
#define AUXTAP_AGENT_BASE_BOARD_ROWS_H

#include "board.h"

#define ROW_AS_WORD(name)     #name " "
#define BOARD_HAS(list, name) (!!__builtin_strstr(" " list(ROW_AS_WORD), " " #name " "))

#define BOARD_HAS_SCOPE_OPTIONS	  BOARD_HAS(BOARD_RECORD_OPTIONS, scope)
#define BOARD_HAS_CONTENT_OPTIONS BOARD_HAS(BOARD_RECORD_OPTIONS, content)
#define BOARD_HAS_COUNTERS	  BOARD_HAS(BOARD_SOURCES, counter)

#endif
