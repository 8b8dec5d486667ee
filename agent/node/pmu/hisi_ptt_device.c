// SPDX-License-Identifier: MIT
/* Which PCIe tracer sees a device, and with what filter. */
#include <errno.h>
#include <inttypes.h>

#include "agent/node/device/device.h"
#include "agent/node/device/pci.h"
#include "agent/node/plan/terms.h"
#include "agent/node/pmu/hisi_ptt.h"
#include "platform/fs/sysfs.h"

#define PORTS_PER_CORE 8u

static uint64_t port_filter(struct pci_address port)
{
	return PORT_FILTER | 1u << ((unsigned int)port.id >> PCI_DEVICE_SHIFT) % PORTS_PER_CORE * 2;
}

/*
 * A port's filter names no bus, so any tracer might accept it. A requester's filter is accepted
 * only by the tracer that it is below.
 */
static bool accepts_requester(const char *pmu, struct pci_address requester)
{
	struct event trial = { .attr = { .size = sizeof(trial.attr), .flags = ATTR_DISABLED } };
	uint64_t type;
	int error;

	if (sysfs_moved() || sysfs_number(&type, SYSFS_PMUS "/%s/type", pmu) ||
	    pmu_cpus(pmu, &trial.cpus))
		return false;
	text_copy(trial.pmu, sizeof(trial.pmu), pmu);
	trial.attr.type = (uint32_t)type;
	event_set_term(&trial, "filter", requester.id);
	event_set_term(&trial, "type", PTT_ALL_TYPES);
	error = perf_event_try(&trial.attr, ANY_TASK, cpu_set_next(&trial.cpus, -1));
	if (error == -EACCES || error == -EPERM)
		say("%s: this driver tells its devices only to a user who may trace; run as root",
		    pmu);
	return !error || error == -EBUSY;
}

static bool sees_function(const char *pmu, const char *address, struct pci_place *place)
{
	if (!pci_place_find(address, place))
		return false;
	if (sysfs_has(SYSFS_PMUS "/%s/root_port_filters", pmu))
		return sysfs_has(SYSFS_PMUS "/%s/root_port_filters/%s", pmu,
				 pci_address_text(place->root_port).text);
	return place->has_requester && accepts_requester(pmu, place->requester);
}

/* An older driver does not list its ports, so any may be one. */
bool ptt_covers_port(struct pci_address root_port, const void *first)
{
	for (const struct event *event = first; event; event = event->next)
		if (event->row == &hisi_ptt_row &&
		    (!sysfs_has(SYSFS_PMUS "/%s/root_port_filters", event->pmu) ||
		     sysfs_has(SYSFS_PMUS "/%s/root_port_filters/%s", event->pmu,
			       pci_address_text(root_port).text)))
			return true;
	return false;
}

bool ptt_sees(const char *pmu, const struct device *device)
{
	struct pci_place place;

	for_each_trait(trait, device, TRAIT_FUNCTION)
		if (sees_function(pmu, trait->name, &place))
			return true;
	return false;
}

struct choice {
	uint64_t ports;
	struct pci_address requester;
	bool needs_ports; /* The tracer takes one requester, and a bridge stands for many. */
	char port_names[256];
};

static void take_in(struct choice *choice, const struct pci_place *place)
{
	uint64_t port = port_filter(place->root_port);

	if (place->is_bridge || (choice->ports && choice->requester.id != place->function.id))
		choice->needs_ports = true;
	if (port & ~choice->ports)
		list_append(choice->port_names, sizeof(choice->port_names),
			    pci_address_text(place->root_port).text);
	choice->ports |= port;
	choice->requester = place->function;
}

enum status ptt_filter_devices(struct event *event, const struct device *devices)
{
	struct choice choice = { 0 };
	struct pci_place place;
	char seen[256] = "";
	uint64_t filter;

	for_each_device(device, devices) {
		if (!ptt_sees(event->pmu, device))
			continue;
		list_append(seen, sizeof(seen), device->text);
		for_each_trait(trait, device, TRAIT_FUNCTION)
			if (sees_function(event->pmu, trait->name, &place))
				take_in(&choice, &place);
	}
	if (!choice.ports) {
		say("%s does not see %s", event->pmu, devices->text);
		hint("-e hisi_ptt picks the tracer that does; or give filter=");
		return STATUS_USAGE;
	}
	filter = choice.needs_ports ? choice.ports : choice.requester.id;
	event_set_term(event, "filter", filter);
	say("%s: tracer %s, filter=0x%05" PRIx64 " (%s %s)", seen, event->pmu, filter,
	    choice.needs_ports ? "everything below" : "requester",
	    choice.needs_ports ? choice.port_names : pci_address_text(choice.requester).text);
	return STATUS_OK;
}
