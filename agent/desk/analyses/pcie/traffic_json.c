// SPDX-License-Identifier: MIT
/* The PCIe part of the report as JSON. */
#include <stdio.h>

#include "agent/desk/analyses/pcie/caveats.h"
#include "agent/desk/analyses/pcie/links.h"

static void write_clock(const struct pcie_traffic *pcie, struct json *json)
{
	const struct ptt_reader *ptt = &pcie->context->tlps->ptt;
	char sentence[CAVEAT_SIZE];

	describe_clock(pcie, sentence);
	json_begin_object(json, "clock");
	json_real_or_null(json, "tick_ns", pcie->context->selection->tick_ns,
			  selection_knows_tick(pcie->context->selection));
	json_number(json, "ticks", pcie->context->ticks.last - pcie->context->ticks.first);
	json_string(json, "assumed", ptt->tracer_count ? sentence : NULL);
	json_end_object(json);
	json_begin_array(json, "tracers");
	for (const struct tracer *tracer = ptt->tracers; tracer < ptt->tracers + ptt->tracer_count;
	     tracer++) {
		json_begin_object(json, NULL);
		json_string(json, "name", tracer->name);
		json_string(json, "format", tracer_format_name(tracer));
		json_string(json, "direction", tracer_direction_name(tracer));
		json_string(json, "clock", ptt_clock_name(tracer->clock.kind));
		json_number(json, "entries", tracer->entries);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_types(const struct device_traffic *device, struct json *json)
{
	json_begin_object(json, pci_id_text(device->id).text);
	for (size_t type = 0; type < TLP_TYPES; type++) {
		struct short_text key;

		if (!device->by_type[type].tlps)
			continue;
		snprintf(key.text, sizeof(key.text), "%.16s_bytes", tlp_types[type].name);
		json_number(json, tlp_types[type].name, device->by_type[type].tlps);
		json_number(json, key.text, device->by_type[type].bytes);
	}
	json_end_object(json);
}

static void write_reads(struct pcie_traffic *pcie, uint16_t id, struct json *json)
{
	struct read_totals none = { 0 }, *found = reads_of(&pcie->reads, id);
	struct read_totals *reads = found ? found : &none;

	json_begin_object(json, "reads");
	json_number(json, "issued", reads->issued);
	json_bool(json, "answers_visible", reads->answers_visible);
	json_number(json, "answered", reads->answered);
	json_number(json, "split", reads->split);
	json_number(json, "failed", reads->failed);
	json_number(json, "unanswered", reads->unanswered);
	json_number_or_null(json, "open", reads->open, reads->answers_visible);
	json_number_or_null(json, "max_in_flight", reads->max_in_flight, reads->answers_visible);
	json_real_or_null(json, "mean_in_flight", mean_reads_in_flight(pcie, reads),
			  reads->answers_visible);
	distribution_write_json(&reads->latency, json, "latency");
	distribution_write_json(&reads->first_latency, json, "first_latency");
	if (selection_knows_tick(pcie->context->selection))
		distribution_write_scaled_json(&reads->latency, json, "latency_ns",
					       pcie->context->selection->tick_ns);
	json_end_object(json);
}

static void write_places(const struct traffic *traffic, const struct device_traffic *device,
			 struct json *json)
{
	const struct page_count *page;

	json_begin_array(json, "payload_sizes");
	for (unsigned int size = 0; size < PAYLOAD_SIZES; size++) {
		if (!device->payload_sizes[size])
			continue;
		json_begin_object(json, NULL);
		json_number(json, "up_to", (uint64_t)TLP_WORD_BYTES << size);
		json_number(json, "tlps", device->payload_sizes[size]);
		json_end_object(json);
	}
	json_end_array(json);
	json_begin_array(json, "pages");
	for (size_t rank = 0; (page = traffic_hot_page(traffic, device, rank)); rank++) {
		json_begin_object(json, NULL);
		json_hex(json, "address", page->page << PAGE_SHIFT);
		json_number(json, "tlps", page->tlps);
		json_number(json, "bytes", page->bytes);
		json_end_object(json);
	}
	json_end_array(json);
	json_bool(json, "pages_exact", !traffic->pages.crowded);
}

static void write_rates(const struct pcie_traffic *pcie, const struct device_traffic *device,
			struct json *json)
{
	struct device_rates rates;

	if (!device_rates_find(pcie->context, device, &rates))
		return;
	json_begin_object(json, "rates");
	json_real(json, "tlps_per_s", rates.tlps_per_s);
	json_real(json, "written_mb_per_s", rates.written_mb_per_s);
	json_real(json, "read_mb_per_s", rates.read_mb_per_s);
	json_real_or_null(json, "link_share", rates.link_share, rates.has_link);
	json_end_object(json);
}

static void write_device(struct pcie_traffic *pcie, const struct device_traffic *device,
			 struct json *json)
{
	struct pci_function function;
	bool known = pci_names_find(&pcie->context->tlps->names, device->id, &function);

	json_begin_object(json, NULL);
	json_string(json, "requester", pci_id_text(device->id).text);
	json_string(json, "name", function.names);
	json_string(json, "driver", function.driver[0] ? function.driver : NULL);
	json_string(json, "model", known ? pci_model_text(&function).text : NULL);
	json_number(json, "tlps", device->tlps);
	json_number(json, "payload_bytes", device->payload_bytes);
	json_number(json, "written_bytes", device->written_bytes);
	json_number(json, "read_bytes", device->read_bytes);
	json_number(json, "interrupts", device->interrupts);
	json_bool(json, "interrupts_known", !device->interrupts_are_guessed);
	write_rates(pcie, device, json);
	write_places(&pcie->traffic, device, json);
	write_reads(pcie, device->id, json);
	json_end_object(json);
}

void pcie_traffic_write_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	struct pcie_traffic *pcie = analysis->state;
	const struct traffic *traffic = &pcie->traffic;
	size_t rows = MIN(traffic->device_count, most_rows);

	json_number(json, "entries", traffic->entries);
	json_number(json, "undecoded_entries", traffic->undecoded);
	json_number(json, "requesters", traffic->device_count);
	write_clock(pcie, json);
	json_begin_object(json, "by_requester");
	for (size_t i = 0; i < rows; i++)
		write_types(traffic->ranking[i], json);
	json_end_object(json);
	json_begin_array(json, "devices");
	for (size_t i = 0; i < rows; i++)
		write_device(pcie, traffic->ranking[i], json);
	json_end_array(json);
}
