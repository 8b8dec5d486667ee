/* SPDX-License-Identifier: MIT */
/*
 * Reads the selected part of a capture as if it were a capture of its own: a description and
 * pieces. With nothing selected it yields the whole as it is. docs/internals/exports.md has the
 * rules.
 */
#ifndef AUXTAP_AGENT_DESK_EXPORT_SLICE_SLICER_H
#define AUXTAP_AGENT_DESK_EXPORT_SLICE_SLICER_H

#include "agent/desk/base/selection.h"
#include "agent/store/reader.h"

struct slicer;

/*
 * With a selection, it reads the whole capture at once and then opens the reader again. It borrows
 * both. Close the slicer even if this fails.
 */
enum status slicer_open(struct slicer **opened, struct reader *reader,
			const struct selection *selection);
void slicer_close(struct slicer *slicer);

/* These are like a reader's. Only the gaps that lie in the slice count. */
const struct capture *slicer_capture(const struct slicer *slicer);
bool slicer_next(struct slicer *slicer, struct piece *piece);
bool slicer_has_failed(const struct slicer *slicer);
enum status slicer_report(const struct slicer *slicer);

#endif
