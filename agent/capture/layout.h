/* SPDX-License-Identifier: MIT */
/* Which buffers and handles a plan takes. */
#ifndef AUXTAP_AGENT_CAPTURE_LAYOUT_H
#define AUXTAP_AGENT_CAPTURE_LAYOUT_H

#include "agent/capture/buffer.h"

#define LAYOUT_MAX_BUFFERS 32768
#define LAYOUT_MAX_HANDLES 1000000

struct layout {
	struct buffer *buffers; /* The shared ones first, then each trigger's and each tracer's. */
	size_t buffer_count;
	struct handle *handles;
	size_t handle_count;
	int *tids;
	size_t tid_count;
};

#define for_each_buffer(each, layout)                 \
	for (struct buffer *each = (layout)->buffers; \
	     (each) < (layout)->buffers + (layout)->buffer_count; (each)++)

/* Opens nothing. Free the layout whatever it returns. */
enum status layout_build(struct layout *layout, const struct plan *plan);
/* What the kernel locks for its buffers, and for the perf clock's. */
uint64_t layout_locked_bytes(const struct layout *layout);
/* Opens every buffer, disabled. Close them whatever it returns. */
enum status layout_open(struct layout *layout, struct plan *plan);
void layout_free(struct layout *layout);

#endif
