// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/pcie/traffic.h"

#include <stdlib.h>

#define MIB_SHIFT	20
#define SMMU_MSI_MIB	0x80 /* Where Linux maps the doorbells behind an Arm SMMU. */
#define ITS_DOORBELL	0x40 /* GITS_TRANSLATER, in a frame of 64 KiB. */
#define ITS_FRAME_BYTES (64 * KIB)

static bool looks_like_interrupt(uint64_t address)
{
	return pci_window_has(X86_INTERRUPTS, address) ||
	       address % ITS_FRAME_BYTES == ITS_DOORBELL ||
	       (address >> MIB_SHIFT == SMMU_MSI_MIB &&
		address % (1 << PAGE_SHIFT) == ITS_DOORBELL);
}

/* For a device's write of one word. */
void traffic_count_interrupt(struct device_traffic *device, const struct tlp_decoder *decoder)
{
	if (tracer_is_outbound(decoder->traced.tracer))
		return;
	if (pci_setup_of(&decoder->names, device->id)->interrupts.bytes) {
		device->interrupts += tlp_is_known_interrupt(decoder);
		return;
	}
	device->interrupts += looks_like_interrupt(tlp_address(&decoder->traced.tlp));
	device->interrupts_are_guessed = true;
}

struct device_traffic *traffic_add_device(struct traffic *traffic,
					  const struct tlp_decoder *decoder)
{
	uint16_t id = tlp_requester(&decoder->traced.tlp);
	struct device_traffic *device = &traffic->devices[traffic->device_count];

	device->id = id;
	device->is_host = pci_names_is_host(&decoder->names, id);
	traffic->ranking[traffic->device_count++] = device;
	traffic->by_id[id] = device;
	return device;
}

const struct page_count *traffic_hot_page(const struct traffic *traffic,
					  const struct device_traffic *device, size_t rank)
{
	uint32_t slot = rank < HOT_PAGES ? device->hot_pages[rank] : 0;

	return slot ? &traffic->pages.slots[slot - 1] : NULL;
}

static bool is_hotter(const struct page_count *page, const struct page_count *other)
{
	return !other || page->tlps > other->tlps ||
	       (page->tlps == other->tlps && page->page < other->page);
}

static void rank_page(struct traffic *traffic, uint32_t slot)
{
	const struct page_count *page = &traffic->pages.slots[slot];
	struct device_traffic *device = traffic->by_id[page->requester];
	size_t rank = HOT_PAGES;

	while (rank && is_hotter(page, traffic_hot_page(traffic, device, rank - 1))) {
		if (rank < HOT_PAGES)
			device->hot_pages[rank] = device->hot_pages[rank - 1];
		device->hot_pages[--rank] = slot + 1;
	}
}

static void add_up(struct device_traffic *device)
{
	for (size_t type = 0; type < TLP_TYPES; type++) {
		uint64_t bytes = device->by_type[type].bytes;
		unsigned int traits = tlp_types[type].traits;

		device->tlps += device->by_type[type].tlps;
		device->read_bytes += traits & TLP_IS_READ ? bytes : 0;
		device->payload_bytes += traits & TLP_IS_READ ? 0 : bytes;
		device->written_bytes += traits & (TLP_IS_READ | TLP_IS_COMPLETION) ? 0 : bytes;
	}
}

static int busiest_first(const void *left, const void *right)
{
	const struct device_traffic *const *a = left, *const *b = right;
	uint64_t a_bytes = MAX(device_moved_bytes(*a), (*a)->payload_bytes);
	uint64_t b_bytes = MAX(device_moved_bytes(*b), (*b)->payload_bytes);

	return a_bytes != b_bytes ? (a_bytes < b_bytes ? 1 : -1) : (*a)->id - (*b)->id;
}

void traffic_finish(struct traffic *traffic)
{
	traffic->entries = traffic->undecoded;
	for (size_t i = 0; i < traffic->device_count; i++) {
		add_up(&traffic->devices[i]);
		traffic->entries += traffic->devices[i].tlps;
		traffic->moved_bytes += device_moved_bytes(&traffic->devices[i]);
	}
	for (uint32_t slot = 0; slot < traffic->pages.used; slot++)
		rank_page(traffic, slot);
	qsort(traffic->ranking, traffic->device_count, sizeof(struct device_traffic *),
	      busiest_first);
}
