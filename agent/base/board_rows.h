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
#define BOARD_HAS_PMU_OPTIONS	  BOARD_HAS(BOARD_RECORD_OPTIONS, pmu)
#define BOARD_HAS_COUNTERS	  BOARD_HAS(BOARD_SOURCES, counter)

/*
 * These two ask whether a board has any PMU besides those named, so that a new row gets all of the
 * shared code without being listed here.
 */
#define PLAIN_PMUS	      " core software tracepoint kprobe "
#define OR_NOT_PLAIN(name)    || !__builtin_strstr(PLAIN_PMUS, " " #name " ")
#define OR_NOT_OF_A_BMC(name) || !__builtin_strstr(PLAIN_PMUS "cs_etm ", " " #name " ")

/* Whether an event can have an AUX area. */
#define BOARD_HAS_TRACERS (0 BOARD_PMUS(OR_NOT_PLAIN))
/* Whether there can be tracers of devices, samples of memory accesses, aux-output or SVE. */
#define BOARD_HAS_SERVER_PMUS (0 BOARD_PMUS(OR_NOT_OF_A_BMC))

#endif
