// SPDX-License-Identifier: MIT
#include "agent/node/source/changes.h"

#include <stdio.h>

#include "agent/base/board_rows.h"
#include "agent/node/device/device.h"
#include "platform/base/clock.h"
#include "platform/fs/file.h"
#include "platform/fs/sysfs.h"
#include "proto/base/text.h"

#define LEAST_STEP_NS (10 * NS_PER_MS)

static void announce(struct recorder *recorder, enum note_kind kind, uint64_t value,
		     const char *text)
{
	say("%s: %s", note_kind_name(kind), text);
	recorder_note(recorder, (struct note){ kind, recorder_now(recorder), value }, text);
}

static void announce_cpu(struct recorder *recorder, enum note_kind kind, int cpu,
			 const char *remark)
{
	char text[80];

	snprintf(text, sizeof(text), "CPU %d%s", cpu, remark);
	announce(recorder, kind, (uint64_t)cpu, text);
}

void changes_of_cpus(struct recorder *recorder, const struct plan *plan, struct cpu_set *online,
		     const struct cpu_look *look)
{
	struct cpu_set known = { 0 };

	for_each_cpu(cpu, online) {
		if (cpu_set_has(&look->online, cpu) && !cpu_set_has(&look->returned, cpu))
			cpu_set_add(&known, cpu);
		else
			announce_cpu(recorder, NOTE_CPU_OFFLINE, cpu, "");
	}
	for_each_cpu(cpu, &look->returned) {
		announce_cpu(recorder, NOTE_CPU_ONLINE, cpu, ", which went untraced until now");
		cpu_set_add(&known, cpu);
	}
	/*
	 * A CPU that is still coming up already counts as online. If it has buffers of ours, it is
	 * announced only once those have been reopened.
	 */
	for_each_cpu(cpu, &look->online) {
		bool missed = !cpu_set_has(&plan->cpus, cpu) && !plan->settings->cpus_given &&
			      !plan->per_thread;

		if (cpu_set_has(&known, cpu) || cpu_set_has(&look->followed, cpu))
			continue;
		announce_cpu(recorder, NOTE_CPU_ONLINE, cpu,
			     missed ? ", which is not traced until auxtap is started again" : "");
		cpu_set_add(&known, cpu);
	}
	*online = known;
}

/* A folder that is made again has another inode, which tells of an absence between two looks. */
static bool was_removed(struct recorder *recorder, const char *path, const char *name,
			uint64_t *inode, bool first)
{
	struct file_status status;
	uint64_t before = *inode;

	*inode = path_status(path, &status) ? 0 : status.inode;
	if (first || *inode == before)
		return false;
	if (before)
		announce(recorder, NOTE_DEVICE_REMOVED, 0, name);
	if (*inode)
		announce(recorder, NOTE_DEVICE_BACK, 0, name);
	return before;
}

void changes_of_devices(struct recorder *recorder, const struct plan *plan, bool first)
{
	char path[PATH_MAX];

	for (struct device *device = plan->settings->devices; device; device = device->next)
		was_removed(recorder, device->devpath, device->text, &device->inode, first);
	for_each_event(event, plan)
		if (BOARD_HAS_TRACERS && event->aux_bytes && !event->removed &&
		    !path_format(path, "%s/" SYSFS_PMUS "/%s", sysfs_root(), event->pmu))
			event->removed =
				was_removed(recorder, path, event->pmu, &event->pmu_inode, first);
}

void changes_of_clock(struct recorder *recorder, uint64_t *boot_ns)
{
	uint64_t before_ns = *boot_ns, step_ns;
	bool back;
	char text[64];

	*boot_ns = clock_boot_wall_ns();
	back = (int64_t)(*boot_ns - before_ns) < 0;
	step_ns = back ? before_ns - *boot_ns : *boot_ns - before_ns;
	if (step_ns < LEAST_STEP_NS)
		return;
	snprintf(text, sizeof(text), "%s by %s", back ? "back" : "forward",
		 duration_text(step_ns).text);
	announce(recorder, NOTE_CLOCK_STEP, clock_wall_ns(), text);
}
