// SPDX-License-Identifier: MIT
/* HiSilicon's PCIe tracer: one PMU for each PCIe core, named hisi_ptt<sicl>_<core>. */
#include "agent/node/pmu/hisi_ptt.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "agent/node/device/pci.h"
#include "agent/node/plan/terms.h"
#include "agent/node/pmu/knob.h"
#include "agent/node/pmu/tracer_cpu.h"
#include "platform/fs/sysfs.h"
#include "platform/process/machine.h"
#include "proto/codec/trace_kind.h"

#define PCI_ALIAS    "pci:v000019E5d0000A12E"
#define BLOCK_BYTES  (4 * MIB)
#define FILTER_VALUE 0xffff

static bool owns(const char *pmu)
{
	uint64_t sicl, core;

	if (!starts_with(pmu, "hisi_ptt"))
		return false;
	pmu += strlen("hisi_ptt");
	return !take_number(&pmu, 10, &sicl) && *pmu++ == '_' && !take_number(&pmu, 10, &core) &&
	       !*pmu;
}

static void explain_absence(void)
{
	char device[32];

	if (!sysfs_find_device("pci", PCI_ALIAS, device, sizeof(device))) {
		hint("it has no such tracer: only some Kunpeng SoCs do, as PCI device 19e5:a12e, and firmware may hide it");
	} else if (!sysfs_has("bus/pci/drivers/hisi_ptt")) {
		hint("the tracer is at %s, but its driver (CONFIG_HISI_PTT) is not loaded: sudo modprobe hisi_ptt",
		     device);
	} else {
		hint("the driver did not take the tracer at %s; to see why: sudo dmesg | grep hisi_ptt",
		     device);
		hint("it refuses one behind a translating IOMMU: boot with iommu.passthrough=1");
	}
}

/* Appends the filters that a folder of the PMU offers to list, and returns their OR. */
static uint64_t read_filters(const char *pmu, const char *kind, char *list, size_t list_size)
{
	struct folder folder;
	const char *name;
	uint64_t all = 0, value;

	sysfs_folder(&folder, SYSFS_PMUS "/%s/%s_filters", pmu, kind);
	while ((name = folder_next(&folder))) {
		char item[64];

		if (!strchr(name, ':') ||
		    sysfs_number(&value, SYSFS_PMUS "/%s/%s_filters/%s", pmu, kind, name))
			continue;
		snprintf(item, sizeof(item), "0x%05" PRIx64 " (%.16s)", value, name);
		list_append(list, list_size, item);
		all |= value;
	}
	folder_close(&folder);
	return all;
}

static void hint_filters(const struct event *event)
{
	char ports[400] = "", requesters[400] = "";

	read_filters(event->pmu, "root_port", ports, sizeof(ports));
	read_filters(event->pmu, "requester", requesters, sizeof(requesters));
	if (ports[0])
		hint("root ports, which may be ORed: %s", ports);
	if (requesters[0])
		hint("requesters, one at a time: %s", requesters);
	if (!ports[0] && !has_capability(CAPABILITY_SYS_ADMIN))
		hint("run as root, or read the values with: sudo grep -r . %s/" SYSFS_PMUS
		     "/%s/root_port_filters",
		     sysfs_root(), event->pmu);
	if (!ports[0])
		hint("filter is 0x80000 | 1 << (device & 7) * 2 for a root port, or bus << 8 | device << 3 | function below one");
}

static void set_defaults(const struct plan *plan, struct event *event)
{
	char unused[8] = "";

	(void)plan;
	event_set_term(event, "filter",
		       read_filters(event->pmu, "root_port", unused, sizeof(unused)));
	event_set_term(event, "type", PTT_ALL_TYPES);
	event->attr.flags &= ~ATTR_EXCLUDE_GUEST;
	/* Enabling reports no failure, but a pinned event that has not started reads as empty. */
	event->attr.flags |= ATTR_PINNED;
	event->attr.aux_watermark = BLOCK_BYTES;
	/* Each record wakes us, since part of a block shows that the kernel has restarted it. */
	event->attr.flags |= ATTR_WATERMARK;
	event->attr.wakeup_watermark = 1;
	event->cpu_wide = true;
}

static bool names_filter(const struct event_spec *spec)
{
	return spec_has_term(spec, "filter") || spec_has_term(spec, "config");
}

static enum status check_filter(const struct event *event, const struct event_spec *spec)
{
	uint64_t filter = event_get_term(event, "filter");

	if (!filter && !names_filter(spec))
		say("%s needs filter= or --device, since sysfs shows this user no root port to default to",
		    event->name);
	else if (filter & PORT_FILTER && !(filter & FILTER_VALUE))
		say("%s: filter=%#" PRIx64 " selects no root port", event->name, filter);
	else
		return STATUS_OK;
	hint_filters(event);
	return STATUS_USAGE;
}

static enum status complete(struct plan *plan, struct event *event, const struct event_spec *spec)
{
	const struct device *devices = plan->settings->devices;
	enum status status;

	if (spec->modifiers[0])
		return misuse("%s: a PCIe trace takes no modifiers; leave out \"%s\"", event->name,
			      spec->modifiers);
	status = ptt_complete_terms(event, spec);
	if (!status)
		status = knobs_check(plan, event);
	if (!status && devices && !names_filter(spec))
		status = ptt_filter_devices(event, devices);
	if (!status)
		status = check_filter(event, spec);
	return status ? status : tracer_choose_cpu(plan, event);
}

static bool explain(const struct event *event, enum open_step step, int error)
{
	if (step != STEP_OPEN || error != -EINVAL)
		return false;
	say("%s: the driver knows no port or requester that filter=%#" PRIx64 " selects",
	    event->name, event_get_term(event, "filter"));
	hint_filters(event);
	return true;
}

static void say_fills_once(void)
{
	static bool said;

	if (said)
		return;
	said = true;
	say("before Linux 6.8, the hisi_ptt driver fills its AUX area once and stops");
	hint("auxtap restarts it and records a gap each time; a larger --aux-size makes them rarer");
}

/*
 * The size of a commit shows which driver this is. The kernel's version does not, since vendors put
 * new drivers into old kernels and the reverse.
 */
static void saw_commit(const struct event *event, uint64_t bytes)
{
	(void)event;
	if (bytes > BLOCK_BYTES)
		say_fills_once();
}

static enum status describe(const struct plan *plan, const struct event *first,
			    struct description *description)
{
	uint8_t type[sizeof(uint64_t)];

	(void)plan;
	if (!kernel_at_least(6, 8))
		say_fills_once();
	describe_pci(description, ptt_covers_port, first);
	store_le64(type, first->attr.type);
	describe_auxtrace_info(description, TRACE_HISI_PTT, (struct span){ type, sizeof(type) });
	return STATUS_OK;
}

static const struct knob knobs[] = {
	{ "qos_tx_cpl", 2, "weight of outbound completions" },
	{ "qos_tx_np", 2, "weight of outbound non-posted requests" },
	{ "qos_tx_p", 2, "weight of outbound posted requests" },
	{ "rx_alloc_buf_level", 2, "watermark of the inbound buffer" },
	{ "tx_alloc_buf_level", 2, "watermark of the outbound buffer" },
	{ 0 },
};

static const struct aux_rules aux = {
	.trace_kind = TRACE_HISI_PTT,
	.min_bytes = 4 * BLOCK_BYTES,
	.default_bytes = 4 * BLOCK_BYTES,
	.block_bytes = BLOCK_BYTES,
	/* Stopping leaves the head off a block boundary, from where it would copy past the area. */
	.restart_by_reopening = true,
	.one_per_pmu = true,
	.saw_commit = saw_commit,
};

const struct pmu_row hisi_ptt_row = {
	.name = "hisi_ptt",
	.aux = &aux,
	.knobs = knobs,
	.owns = owns,
	.sees = ptt_sees,
	.explain_absence = explain_absence,
	.set_defaults = set_defaults,
	.apply_term = ptt_apply_term,
	.complete = complete,
	.tune = knobs_apply,
	.untune = knobs_restore,
	.explain = explain,
	.describe = describe,
};
