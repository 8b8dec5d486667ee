// SPDX-License-Identifier: MIT
/* What a live capture keeps of the system that made it: its os-release and its boot id. */
#include "agent/desk/report/info/summary.h"
#include "proto/format/os_release.h"

struct system {
	char os_release[OS_RELEASE_MAX_BYTES + 1];
	char os[OS_NAME_SIZE];
	char boot_id[64];
};

static void copy_section(const struct capture *capture, uint32_t kind, char *text, size_t text_size)
{
	struct span section = description_find(&capture->description, kind, 0);
	struct packer packer = packer_over(text, text_size);

	if (section.bytes)
		put_bytes(&packer, section.data, MIN(section.bytes, text_size - 1));
	put_u8(&packer, 0);
}

static void find_system(const struct capture *capture, struct system *system)
{
	copy_section(capture, SECTION_OS_RELEASE, system->os_release, sizeof(system->os_release));
	copy_section(capture, SECTION_BOOT_ID, system->boot_id, sizeof(system->boot_id));
	system->boot_id[strcspn(system->boot_id, "\n")] = '\0';
	os_release_name(system->os_release, system->os);
}

void summary_write_system(const struct summary *summary, struct writer *out)
{
	struct system system;

	find_system(summary->capture, &system);
	summary_write_foreign_line(out, "os", system.os);
	summary_write_foreign_line(out, "boot id", system.boot_id);
}

void summary_write_system_json(const struct summary *summary, struct json *json)
{
	struct system system;

	find_system(summary->capture, &system);
	json_string(json, "os", system.os[0] ? system.os : NULL);
	json_string(json, "os_release", system.os_release[0] ? system.os_release : NULL);
	json_string(json, "boot_id", system.boot_id[0] ? system.boot_id : NULL);
}
