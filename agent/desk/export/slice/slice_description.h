/* SPDX-License-Identifier: MIT */
/* A slice's description: the whole's, without what only the rows that are left out need. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_SLICE_SLICE_DESCRIPTION_H
#define AUXTAP_AGENT_DESK_EXPORT_SLICE_SLICE_DESCRIPTION_H

#include "agent/desk/export/slice/survey.h"

/* Fills an empty description. Look at its error afterwards. */
void slice_describe(struct description *description, const struct survey *survey);

#endif
