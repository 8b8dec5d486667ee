// SPDX-License-Identifier: MIT
/* The PCIe part of the report for a terminal. */
#include <inttypes.h>

#include "agent/desk/analyses/pcie/caveats.h"
#include "agent/desk/analyses/pcie/links.h"

#define SHOWN_DEVICES 32
#define SHOWN_DETAILS 8
#define SHOWN_PAGES   3
#define TITLE_COLUMNS ((int)(sizeof("00:00.0 ()") + MAX(names->label_columns, 2) - 1))

static void write_tracers(const struct pcie_traffic *pcie, struct writer *out)
{
	const struct ptt_reader *ptt = &pcie->context->tlps->ptt;
	uint64_t span = pcie->context->ticks.last - pcie->context->ticks.first;
	char sentence[CAVEAT_SIZE];

	write_string(out, "\nPCIe trace\n");
	for (const struct tracer *tracer = ptt->tracers; tracer < ptt->tracers + ptt->tracer_count;
	     tracer++) {
		const char *direction = tracer_direction_name(tracer);

		write_string(out, "  ");
		write_printable(out, tracer->name, 0);
		write_format(out, ": %" PRIu64 " entries, %s%s%s\n", tracer->entries,
			     tracer_format_name(tracer), direction ? ", " : "",
			     direction ? direction : "");
	}
	if (pcie->context->selection->text[0])
		write_format(out, "  Selected: %" PRIu64 " entries\n", pcie->traffic.entries);
	write_format(out, "  Time: %" PRIu64 " ticks", span);
	if (selection_knows_tick(pcie->context->selection))
		write_format(out, " of %g ns, %s\n", pcie->context->selection->tick_ns,
			     duration_text(shown_time(pcie->context->selection, span)).text);
	else
		write_string(out, " of unknown length; --tick-ns gives it\n");
	describe_clock(pcie, sentence);
	write_format(out, "  %s\n", sentence);
}

static void write_devices(const struct pcie_traffic *pcie, struct writer *out)
{
	const struct pci_names *names = &pcie->context->tlps->names;
	const struct traffic *traffic = &pcie->traffic;
	bool has_guess = false;

	write_format(out, "\n%-*s %12s %6s %11s %11s %11s\n", TITLE_COLUMNS + 2, "Devices", "TLPS",
		     "%BYTES", "WRITTEN", "READ", "INTERRUPTS");
	for (size_t i = 0; i < MIN(traffic->device_count, SHOWN_DEVICES); i++) {
		const struct device_traffic *device = traffic->ranking[i];
		double share =
			(double)device_moved_bytes(device) / (double)MAX(traffic->moved_bytes, 1);

		write_format(out, "  %-*s %12" PRIu64 " %5.1f%% %11s %11s %11" PRIu64 "%s\n",
			     TITLE_COLUMNS, pci_title(names, device->id).text, device->tlps,
			     share * PERCENT, size_text(device->written_bytes).text,
			     size_text(device->read_bytes).text, device->interrupts,
			     device->interrupts_are_guessed ? " ?" : "");
		has_guess |= device->interrupts_are_guessed;
	}
	if (traffic->device_count > SHOWN_DEVICES)
		write_format(out, "  and %zu more, which --json lists\n",
			     traffic->device_count - SHOWN_DEVICES);
	if (has_guess)
		write_string(
			out,
			"  A count with ? is a guess: the capture does not say where that device sends interrupts.\n");
}

static void write_rates(const struct pcie_traffic *pcie, struct writer *out)
{
	const struct pci_names *names = &pcie->context->tlps->names;

	for (size_t i = 0; i < MIN(pcie->traffic.device_count, SHOWN_DEVICES); i++) {
		const struct device_traffic *device = pcie->traffic.ranking[i];
		struct device_rates rates;

		if (!device_rates_find(pcie->context, device, &rates))
			return;
		if (!i)
			write_format(out, "\n%-*s %12s %13s %11s %7s  LINK\n", TITLE_COLUMNS + 2,
				     "Mean rates", "TLPS/S", "WRITTEN MB/S", "READ MB/S", "%LINK");
		write_format(out, "  %-*s %12.0f %13.1f %11.1f", TITLE_COLUMNS,
			     pci_title(names, device->id).text, rates.tlps_per_s,
			     rates.written_mb_per_s, rates.read_mb_per_s);
		if (rates.has_link)
			write_format(out, " %6.1f%%  %s\n", rates.link_share * PERCENT,
				     link_text(pci_setup_of(names, device->id)->link).text);
		else
			write_format(out, " %7s  -\n", "-");
	}
}

static void write_latency(const struct pcie_traffic *pcie, struct read_totals *reads,
			  struct writer *out)
{
	struct percentiles at = distribution_percentiles(&reads->latency);
	const uint64_t figures[] = { reads->latency.min, at.p50, at.p90, at.p99,
				     reads->latency.max };

	write_format(out, " %10" PRIu64 " %10" PRIu64, reads->answered, reads->split);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		write_format(out, " %8" PRIu64, shown_time(pcie->context->selection, figures[i]));
	write_format(out, "  %.1f, at most %u\n", mean_reads_in_flight(pcie, reads),
		     reads->max_in_flight);
}

static void write_reads(struct pcie_traffic *pcie, struct writer *out)
{
	const struct pci_names *names = &pcie->context->tlps->names;
	bool has_heading = false;

	for (size_t i = 0; i < MIN(pcie->traffic.device_count, SHOWN_DEVICES); i++) {
		struct read_totals *reads = reads_of(&pcie->reads, pcie->traffic.ranking[i]->id);

		if (!reads || !reads->answered)
			continue;
		if (!has_heading)
			write_format(out,
				     "\nRead latency in %s, to the last completion\n"
				     "  %-*s %10s %10s %8s %8s %8s %8s %8s  IN FLIGHT\n",
				     shown_unit(pcie->context->selection), TITLE_COLUMNS, "",
				     "ANSWERED", "SPLIT", "MIN", "P50", "P90", "P99", "MAX");
		has_heading = true;
		write_format(out, "  %-*s", TITLE_COLUMNS, pci_title(names, reads->requester).text);
		write_latency(pcie, reads, out);
	}
}

static void write_title(const struct pcie_traffic *pcie, uint16_t id, struct writer *out)
{
	struct pci_function function;

	write_format(out, "\n%s", pci_id_text(id).text);
	if (pci_names_find(&pcie->context->tlps->names, id, &function)) {
		write_format(out, " [%s]%s", pci_model_text(&function).text,
			     function.driver[0] ? " " : "");
		write_printable(out, function.driver, 0);
		write_string(out, function.names[0] ? ": " : "");
		write_printable(out, function.names, 0);
	}
}

static void write_setup(const struct pci_setup *setup, struct writer *out)
{
	if (setup->link.width)
		write_format(out, "\n  Link      %s, and it is capable of %s",
			     link_text(setup->link).text, link_text(setup->capable_link).text);
	if (setup->max_payload)
		write_format(out, "\n  Limits    payloads of %u B, reads of %u B",
			     setup->max_payload, setup->max_read_request);
}

static void write_details(const struct pcie_traffic *pcie, const struct device_traffic *device,
			  struct writer *out)
{
	const char *label = "\n  Types     ";
	const struct page_count *page;

	write_title(pcie, device->id, out);
	write_setup(pci_setup_of(&pcie->context->tlps->names, device->id), out);
	for (size_t type = 0; type < TLP_TYPES; type++) {
		if (!device->by_type[type].tlps)
			continue;
		write_format(out, "%s%" PRIu64 " %s (%s)", label, device->by_type[type].tlps,
			     tlp_types[type].name, size_text(device->by_type[type].bytes).text);
		label = ", ";
	}
	label = "\n  Payloads  ";
	for (unsigned int size = 0; size < PAYLOAD_SIZES; size++) {
		if (!device->payload_sizes[size])
			continue;
		write_format(out, "%s%" PRIu64 " up to %u B", label, device->payload_sizes[size],
			     TLP_WORD_BYTES << size);
		label = ", ";
	}
	label = "\n  Hot pages ";
	for (size_t i = 0; i < SHOWN_PAGES && (page = traffic_hot_page(&pcie->traffic, device, i));
	     i++, label = ", ")
		write_format(out, "%s%#" PRIx64 " (%s%" PRIu64 " TLPs)", label,
			     page->page << PAGE_SHIFT,
			     pcie->traffic.pages.crowded ? "at least " : "", page->tlps);
	write_string(out, "\n");
}

void pcie_traffic_write_text(struct analysis *analysis, struct writer *out)
{
	struct pcie_traffic *pcie = analysis->state;

	if (!pcie->context->tlps->ptt.tracer_count)
		return;
	write_tracers(pcie, out);
	if (!pcie->traffic.device_count)
		return;
	write_devices(pcie, out);
	write_rates(pcie, out);
	write_reads(pcie, out);
	for (size_t i = 0; i < MIN(pcie->traffic.device_count, SHOWN_DETAILS); i++)
		write_details(pcie, pcie->traffic.ranking[i], out);
}
