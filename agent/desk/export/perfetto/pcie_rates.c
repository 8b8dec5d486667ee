// SPDX-License-Identifier: MIT
#include "agent/desk/export/perfetto/pcie_rates.h"

#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/analyses/pcie/pcie_traffic.h"

#define NAMED_DEVICES 32 /* The busiest. All others are added up as one more. */
#define MOST_BINS     4096
#define TLPS_PER_BIN  8 /* Fewer would show noise. */

enum measure {
	TLPS,
	WRITTEN_BYTES,
	READ_BYTES,
	MEASURES
};

struct pcie_rates {
	const struct selection *selection;
	uint64_t start_ns, bin_ns;
	size_t bins;
	uint8_t place_of[REQUESTER_IDS];
	uint64_t counts[NAMED_DEVICES + 1][MEASURES][MOST_BINS];
};

static void count_piece(void *state, struct tlp_decoder *decoder, const struct piece *piece)
{
	const struct tlp *tlp = &decoder->traced.tlp;
	struct pcie_rates *rates = state;

	(void)piece;
	while (tlp_decoder_next(decoder)) {
		uint64_t time_ns = shown_time(rates->selection, decoder->traced.ticks);
		uint64_t bin = (time_ns - MIN(time_ns, rates->start_ns)) / rates->bin_ns;
		uint64_t(*counts)[MOST_BINS] = rates->counts[rates->place_of[tlp_requester(tlp)]];

		if (!decoder->selected || !tlp->type)
			continue;
		bin = MIN(bin, rates->bins - 1);
		counts[TLPS][bin]++;
		counts[tlp_is(tlp, TLP_IS_READ) ? READ_BYTES : WRITTEN_BYTES][bin] +=
			tlp_moved_bytes(tlp);
	}
}

/* A counter that stays at zero gets no track. */
static void write_counter(struct tracks *tracks, const struct pcie_rates *rates, const char *name,
			  const uint64_t counts[MOST_BINS])
{
	uint64_t track = 0, shown = 0;

	for (size_t bin = 0; bin <= rates->bins; bin++) {
		uint64_t count = bin < rates->bins ? counts[bin] : 0;

		if (count == shown)
			continue;
		if (!track)
			track = tracks_add_counter(tracks, name);
		tracks_set_counter(tracks, track, rates->start_ns + bin * rates->bin_ns,
				   (double)count * (double)NS_PER_S / (double)rates->bin_ns);
		shown = count;
	}
}

static void write_device(struct tracks *tracks, const struct pcie_rates *rates, size_t place,
			 const char *device)
{
	static const char *const units[MEASURES] = {
		[TLPS] = "TLPs/s",
		[WRITTEN_BYTES] = "written B/s",
		[READ_BYTES] = "read B/s",
	};
	const struct timeline *timeline = tracks->timeline;
	char name[MACHINE_NAME_SIZE + TRACK_NAME_SIZE];

	for (size_t measure = 0; measure < MEASURES; measure++) {
		snprintf(name, sizeof(name), "%s%sPCIe %s %s%s",
			 timeline->is_shared ? timeline->machine : "",
			 timeline->is_shared ? ": " : "", device, units[measure],
			 selection_knows_tick(rates->selection) ? "" : " if a tick is 1 ns");
		write_counter(tracks, rates, name, rates->counts[place][measure]);
	}
}

enum status pcie_rates_write(struct tracks *tracks, const struct analysis_context *context)
{
	const struct pcie_traffic *pcie = analysis_state_of(context, &pcie_traffic_analysis);
	struct pcie_rates *rates;
	enum status status;
	uint64_t span_ns;
	size_t named;

	if (!pcie || !context->ticks.given)
		return STATUS_OK;
	rates = calloc(1, sizeof(*rates));
	if (!rates)
		return fail("out of memory");
	rates->selection = context->selection;
	rates->start_ns = shown_time(context->selection, context->ticks.first);
	span_ns = shown_time(context->selection, context->ticks.last) - rates->start_ns;
	rates->bin_ns = span_ns / MIN(pcie->traffic.entries / TLPS_PER_BIN + 1, MOST_BINS) + 1;
	rates->bins = (size_t)(span_ns / rates->bin_ns) + 1;
	named = MIN(pcie->traffic.device_count, NAMED_DEVICES);
	memset(rates->place_of, NAMED_DEVICES, sizeof(rates->place_of));
	for (size_t i = 0; i < named; i++)
		rates->place_of[pcie->traffic.ranking[i]->id] = (uint8_t)i;

	status = analysis_reread_tlps(context, count_piece, rates);
	for (size_t i = 0; i < named; i++)
		write_device(tracks, rates, i,
			     pci_title(&context->tlps->names, pcie->traffic.ranking[i]->id).text);
	write_device(tracks, rates, NAMED_DEVICES, "other devices");
	free(rates);
	return status;
}
