// SPDX-License-Identifier: MIT
#include "agent/store/progress.h"

#include "agent/base/input_path.h"
#include "platform/base/clock.h"
#include "platform/fs/file.h"
#include "proto/base/text.h"

#define QUIET_NS    (500 * NS_PER_MS)
#define INTERVAL_NS (200 * NS_PER_MS)

void progress_begin(struct progress *progress, const struct catalog *catalog, const char *output)
{
	struct file_status status;

	/* A pipe may end in a pager on the same terminal. */
	bool mixes = output && !strcmp(output, "-") &&
		     (file_status(FD_STDOUT, &status) || status.type != FILE_REGULAR);

	*progress = (struct progress){ .shown = progress_wanted() && !mixes,
				       .next_ns = clock_steady_ns() + QUIET_NS };
	for (size_t i = 0; progress->shown && i < catalog->list.count; i++)
		if (!input_path_status(catalog->list.files[i].path, &status))
			progress->total_bytes += status.bytes;
}

void progress_update(struct progress *progress, uint64_t bytes)
{
	uint64_t total = progress->total_bytes;

	progress->bytes = bytes;
	if (!progress->shown || clock_steady_ns() < progress->next_ns)
		return;
	progress->next_ns = clock_steady_ns() + INTERVAL_NS;
	if (bytes && bytes <= total)
		progress_show("read %s of %s (%u%%)", size_text(bytes).text, size_text(total).text,
			      (unsigned int)(bytes * PERCENT / total));
	else
		progress_show("read %s", size_text(bytes).text);
}
