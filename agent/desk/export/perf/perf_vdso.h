/* SPDX-License-Identifier: MIT */
/*
 * The traced machine's vDSO is in no file. Unless a perf.data gives its build id, perf reads that
 * of the machine that it runs on instead, and takes names and instructions from the wrong code.
 */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_VDSO_H
#define AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_VDSO_H

#include "agent/store/capture.h"

/* Returns false if the capture has no vDSO, or one without a build id. */
bool perf_vdso_build_id(const struct capture *capture, struct build_id *id);

/*
 * Adds the vDSO to perf's cache in ~/.debug, as perf record does. A failure only prints a warning.
 */
void perf_vdso_add_to_cache(const struct capture *capture);

#endif
