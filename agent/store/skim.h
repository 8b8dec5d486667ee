/* SPDX-License-Identifier: MIT */
/*
 * Reads only what a listing shows of a capture: the start of its description, its end, and its
 * notes. It steps over all other frames by their headers, so it verifies no data.
 *
 * It prints nothing. Each step returns false at anything that is not as a recorder or a collector
 * leaves it. A reader must then take the capture, and will say what is wrong.
 */
#ifndef AUXTAP_AGENT_STORE_SKIM_H
#define AUXTAP_AGENT_STORE_SKIM_H

#include "agent/store/capture.h"
#include "agent/store/catalog.h"
#include "agent/store/piece.h"

struct skim;

/* One serves any number of captures in turn. Returns NULL if memory runs out. */
struct skim *skim_open(void);
void skim_close(struct skim *skim);

/*
 * Finds the capture's identity, events, receipts, size and last time. The agent is only passed on.
 * It borrows the files, and needs nothing of them but their paths.
 */
bool skim_begin(struct skim *skim, struct file_group group, const char *agent);
/* Passes each note and each trigger's hit to take(), which may be NULL. */
bool skim_notes(struct skim *skim, void (*take)(void *context, const struct piece *piece),
		void *context);
/* Adds the rest of the description, but for the kernel's symbols and the vDSO. */
bool skim_description(struct skim *skim);

const struct capture *skim_capture(const struct skim *skim);

#endif
