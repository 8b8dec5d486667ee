/* SPDX-License-Identifier: MIT */
/* What each requester sent and was sent. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_PCIE_TRAFFIC_H
#define AUXTAP_AGENT_DESK_ANALYSES_PCIE_TRAFFIC_H

#include "agent/desk/analyses/pcie/page_tally.h"
#include "agent/desk/decode/tlp_decoder.h"

#define PAYLOAD_SIZES 11 /* Up to 4 bytes, up to 8, and so on to 4096. */
#define HOT_PAGES     8

struct device_traffic {
	uint16_t id;
	bool is_host;
	bool interrupts_are_guessed; /* It wrote single words, and its MSI address is unknown. */
	uint64_t interrupts;
	struct {
		uint64_t tlps, bytes;
	} by_type[TLP_TYPES];
	uint64_t payload_sizes[PAYLOAD_SIZES];
	struct page_count *last_page;

	/* Set by traffic_finish(). */
	uint64_t tlps, written_bytes, read_bytes, payload_bytes;
	uint32_t hot_pages[HOT_PAGES]; /* Slots of the tally, plus one. The hottest is first. */
};

/* Start from all zeros. Only what is used becomes resident. */
struct traffic {
	uint64_t undecoded;
	uint64_t entries, moved_bytes; /* Once it is finished. */
	size_t device_count;
	struct device_traffic *ranking[REQUESTER_IDS]; /* The busiest first, once it is finished. */
	struct device_traffic *by_id[REQUESTER_IDS];
	struct device_traffic devices[REQUESTER_IDS];
	struct page_tally pages;
};

/* The rare steps of traffic_count(). */
struct device_traffic *traffic_add_device(struct traffic *traffic,
					  const struct tlp_decoder *decoder);
void traffic_count_interrupt(struct device_traffic *device, const struct tlp_decoder *decoder);

PER_ENTRY void traffic_count_page(struct traffic *traffic, struct device_traffic *device,
				  const struct tlp *tlp)
{
	uint64_t page = tlp_address(tlp) >> PAGE_SHIFT;
	struct page_count *count = device->last_page;

	if (!count || count->page != page || count->requester != device->id)
		count = device->last_page = page_tally_find(&traffic->pages, device->id, page);
	if (!count)
		return;
	count->tlps++;
	count->bytes += tlp_bytes(tlp);
	count->credit += count->credit != UINT32_MAX;
}

/* Counts the decoder's current TLP. */
PER_ENTRY void traffic_count(struct traffic *traffic, const struct tlp_decoder *decoder)
{
	const struct tlp *tlp = &decoder->traced.tlp;
	struct device_traffic *device = traffic->by_id[tlp_requester(tlp)];
	unsigned int length = tlp_length(tlp);

	if (!tlp->type) {
		traffic->undecoded++;
		return;
	}
	if (!device)
		device = traffic_add_device(traffic, decoder);
	device->by_type[tlp->type].tlps++;
	device->by_type[tlp->type].bytes += tlp_bytes(tlp);
	/* The index is the length's logarithm, rounded up, and takes no branch. */
	device->payload_sizes[31 - __builtin_clz((2 * length - !!length) | 1)] +=
		tlp_has(tlp, TLP_HAS_DATA);
	if (length == 1 && tlp->type == TLP_MWR && !device->is_host)
		traffic_count_interrupt(device, decoder);
	if (tlp_is(tlp, TLP_IS_MEMORY | TLP_IS_ATOMIC))
		traffic_count_page(traffic, device, tlp);
}

void traffic_finish(struct traffic *traffic);

/* NULL past the last. */
const struct page_count *traffic_hot_page(const struct traffic *traffic,
					  const struct device_traffic *device, size_t rank);

/* What a request moves. A completion's payload is that of its read, and does not count again. */
static inline unsigned int tlp_moved_bytes(const struct tlp *tlp)
{
	return tlp_is(tlp, TLP_IS_COMPLETION) ? 0 : tlp_bytes(tlp);
}

static inline uint64_t device_moved_bytes(const struct device_traffic *device)
{
	return device->written_bytes + device->read_bytes;
}

#endif
