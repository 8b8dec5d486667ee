// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/pcie/links.h"

#include <stdio.h>

#define BYTES_PER_MB	  1e6
#define BASE_CLASS_SHIFT  16
#define CLASS_DISPLAY	  0x03
#define CLASS_ACCELERATOR 0x12
#define VENDOR_ATI	  0x1002

const struct finding_kind slow_link_finding = { "slow_link", "Slow PCIe link", RANK_FAULT };

/* By generation. A lane's megabytes a second are what the line code leaves, in one direction. */
static const struct {
	double gigatransfers, lane_mb_per_s;
} speeds[] = {
	[1] = { 2.5, 250 },   [2] = { 5, 500 },	    [3] = { 8, 984.6 },
	[4] = { 16, 1969.2 }, [5] = { 32, 3938.5 }, [6] = { 64, 7562.5 },
};

static bool is_known(struct pci_link link)
{
	return link.width && link.speed && link.speed < ARRAY_SIZE(speeds);
}

static double link_mb_per_s(struct pci_link link)
{
	return speeds[link.speed].lane_mb_per_s * link.width;
}

struct short_text link_text(struct pci_link link)
{
	struct short_text out = { "-" };

	if (is_known(link))
		snprintf(out.text, sizeof(out.text), "%g GT/s x%u",
			 speeds[link.speed].gigatransfers, link.width);
	return out;
}

bool device_rates_find(const struct analysis_context *context, const struct device_traffic *device,
		       struct device_rates *rates)
{
	struct pci_link link = pci_setup_of(&context->tlps->names, device->id)->link;
	double seconds = (double)(context->ticks.last - context->ticks.first) *
			 context->selection->tick_ns / (double)NS_PER_S;
	/* A trace may have the reads, or their completions, or both. */
	uint64_t read_bytes =
		MAX(device->read_bytes, device->payload_bytes - device->written_bytes);

	if (!selection_knows_tick(context->selection) || seconds <= 0)
		return false;
	*rates = (struct device_rates){
		.tlps_per_s = (double)device->tlps / seconds,
		.written_mb_per_s = (double)device->written_bytes / BYTES_PER_MB / seconds,
		.read_mb_per_s = (double)read_bytes / BYTES_PER_MB / seconds,
		/* The host's requests may go down any link. */
		.has_link = !device->is_host && is_known(link),
	};
	if (rates->has_link)
		rates->link_share =
			MAX(rates->written_mb_per_s, rates->read_mb_per_s) / link_mb_per_s(link);
	return true;
}

/* A GPU slows its link while it is idle. Those of AMD do so with a switch of their own. */
static bool saves_power(const struct pci_function *function)
{
	uint32_t base_class = function->class_code >> BASE_CLASS_SHIFT;

	return base_class == CLASS_DISPLAY || base_class == CLASS_ACCELERATOR ||
	       function->vendor == VENDOR_ATI;
}

/* Judges the link between a function and its port. Returns false if that cannot be done. */
static bool check_link(struct analysis_context *context, const struct pci_function *function,
		       const struct pci_setup *port)
{
	const struct pci_names *names = &context->tlps->names;
	const struct pci_setup *device = pci_setup_of(names, function->address.id);
	struct pci_link link = device->link, best;
	struct finding *finding;

	if (!is_known(link) || !is_known(device->capable_link) || !is_known(port->capable_link))
		return false;
	best.width = MIN(device->capable_link.width, port->capable_link.width);
	best.speed = MIN(device->capable_link.speed, port->capable_link.speed);
	if (port->target_speed)
		best.speed = MIN(best.speed, port->target_speed);
	if (link.speed >= best.speed && link.width >= best.width)
		return true;
	if (port->flags & PCI_LINK_AUTONOMOUS || saves_power(function))
		return false;
	finding = findings_add(&context->findings, &slow_link_finding);
	if (!finding)
		return true;
	text_copy(finding->device, sizeof(finding->device), pci_id_text(function->address.id).text);
	snprintf(
		finding->text, sizeof(finding->text),
		"the link from port %s to %s ran at %s when the capture began, though both ends allow %s",
		pci_id_text(function->parent.id).text, pci_title(names, function->address.id).text,
		link_text(link).text, link_text(best).text);
	return true;
}

size_t links_check(struct analysis *analysis)
{
	struct analysis_context *context = analysis->context;
	const struct pci_names *names = &context->tlps->names;
	size_t links = 0, judged = 0;

	/* A link leads to one bus, whose first function stands for all. */
	for (unsigned int id = 0; id < REQUESTER_IDS; id += 1u << PCI_BUS_SHIFT) {
		struct pci_function function;
		const struct pci_setup *port;

		if (!pci_names_find(names, (uint16_t)id, &function) || function.parent.id == id)
			continue;
		port = pci_setup_of(names, function.parent.id);
		/* Below a switch's upstream port is its inner bus, which is no link. */
		if (port->max_payload && !(port->flags & PCI_FACES_DOWN))
			continue;
		links++;
		judged += check_link(context, &function, port);
	}
	if (links || context->ticks.given)
		analysis_add_check(
			analysis,
			(struct check){ "PCIe links that trained below their capability",
					"both ends' setup, read by root while they are busy", NULL,
					judged });
	return judged ? links - judged : 0;
}
