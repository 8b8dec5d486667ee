// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/kernel_symbols.h"

#include <errno.h>

#include "agent/node/device/kallsyms.h"
#include "agent/node/source/perf/kernel_image.h"

#define CHUNK_BYTES 4096

static enum status append_symbols(struct description *description)
{
	int fd = file_open(KALLSYMS_PATH);
	uint8_t chunk[CHUNK_BYTES];
	struct kernel_map text;
	ssize_t got = fd;

	if (fd >= 0 && !kernel_text_find(&text)) {
		file_close(&fd);
		say("--kallsyms: the kernel hides its addresses from this user");
		hint("run as root with kernel.kptr_restrict below 2, or: sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1");
		return STATUS_FAILED;
	}
	while (fd >= 0 && (got = file_read(fd, chunk, sizeof(chunk))) > 0)
		description_append(description, SECTION_KALLSYMS, 0,
				   (struct span){ chunk, (size_t)got });
	file_close(&fd);
	if (!got)
		return STATUS_OK;
	say("--kallsyms: cannot read /proc/kallsyms: %s", error_text(got));
	if (got == -ENOENT)
		hint("build the kernel with CONFIG_KALLSYMS=y, or give perf its vmlinux instead");
	return STATUS_FAILED;
}

enum status describe_kernel_symbols(const struct plan *plan, struct description *description)
{
	const struct sample_settings *settings = &plan->settings->samples;
	struct kernel_map text;

	if (settings->kallsyms)
		return append_symbols(description);
	if (!plan->wants_symbols || settings->no_kallsyms)
		return STATUS_OK;
	if (kernel_text_find(&text))
		return append_symbols(description);
	say("the kernel's functions will have no names: /proc/kallsyms is absent, or hides addresses from this user");
	return STATUS_OK;
}
