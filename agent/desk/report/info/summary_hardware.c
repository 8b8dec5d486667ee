// SPDX-License-Identifier: MIT
/* The knobs and the PCI functions that a capture describes. */
#include <inttypes.h>

#include "agent/desk/report/info/summary.h"
#include "proto/format/knob_entry.h"
#include "proto/pcie/pci_setup.h"

static struct cursor section_of(const struct summary *summary, uint32_t kind)
{
	return cursor_over(description_find(&summary->capture->description, kind, 0));
}

void summary_write_knobs(const struct summary *summary, struct writer *out)
{
	struct cursor cursor = section_of(summary, SECTION_KNOBS);
	struct knob_entry knob;

	for (const char *label = "knobs"; knob_entry_take(&cursor, &knob); label = "") {
		write_format(out, SUMMARY_LABEL, label);
		write_printable(out, knob.pmu, 0);
		write_string(out, " ");
		write_printable(out, knob.name, 0);
		write_format(out, "=%" PRIu32, knob.value);
		if (knob.before != knob.value)
			write_format(out, " (was %" PRIu32 ")", knob.before);
		write_string(out, "\n");
	}
}

static void write_function(const struct pci_function *function, struct json *json)
{
	struct short_text address = pci_address_text(function->address);
	struct short_text parent = pci_address_text(function->parent);

	json_begin_object(json, NULL);
	json_string(json, "address", address.text);
	json_string(json, "parent", strcmp(parent.text, address.text) ? parent.text : NULL);
	json_number(json, "vendor", function->vendor);
	json_number(json, "device", function->device);
	json_number(json, "class", function->class_code);
	json_string(json, "driver", function->driver[0] ? function->driver : NULL);
	json_string(json, "names", function->names);
	json_end_object(json);
}

static void write_link(struct pci_link link, const char *key, struct json *json)
{
	if (!link.speed) {
		json_string(json, key, NULL);
		return;
	}
	json_begin_object(json, key);
	json_number(json, "generation", link.speed);
	json_number(json, "width", link.width);
	json_end_object(json);
}

static void write_window(struct pci_window window, const char *key, struct json *json)
{
	if (!window.bytes) {
		json_string(json, key, NULL);
		return;
	}
	json_begin_object(json, key);
	json_hex(json, "start", window.start);
	json_number(json, "bytes", window.bytes);
	json_end_object(json);
}

static void write_known(unsigned int value, const char *key, struct json *json)
{
	json_number_or_null(json, key, value, value);
}

static void write_setup(const struct pci_setup *setup, struct json *json)
{
	json_begin_object(json, NULL);
	json_string(json, "address", pci_address_text(setup->address).text);
	json_bool(json, "asleep", setup->flags & PCI_ASLEEP);
	write_known(setup->max_payload, "max_payload", json);
	write_known(setup->max_read_request, "max_read_request", json);
	write_known(setup->capable_payload, "capable_payload", json);
	write_link(setup->link, "link", json);
	write_link(setup->capable_link, "capable_link", json);
	write_known(setup->target_speed, "target_generation", json);
	write_known(setup->nvme_queues, "nvme_queues", json);
	json_begin_array(json, "bars");
	for (size_t i = 0; i < PCI_BARS; i++) {
		if (!setup->bars[i].bytes)
			continue;
		json_begin_object(json, NULL);
		json_number(json, "bar", i);
		json_hex(json, "start", setup->bars[i].start);
		json_number(json, "bytes", setup->bars[i].bytes);
		json_end_object(json);
	}
	json_end_array(json);
	write_window(setup->interrupts, "interrupts", json);
	write_window(setup->msix_table, "msix_table", json);
	json_end_object(json);
}

void summary_write_hardware_json(const struct summary *summary, struct json *json)
{
	struct cursor cursor = section_of(summary, SECTION_KNOBS);
	struct pci_function function;
	struct pci_setup setup;
	struct knob_entry knob;

	json_begin_array(json, "knobs");
	while (knob_entry_take(&cursor, &knob)) {
		json_begin_object(json, NULL);
		json_string(json, "pmu", knob.pmu);
		json_string(json, "name", knob.name);
		json_number(json, "value", knob.value);
		json_number(json, "before", knob.before);
		json_end_object(json);
	}
	json_end_array(json);
	cursor = section_of(summary, SECTION_PCI);
	json_begin_array(json, "pci");
	while (!pci_function_take(&cursor, &function))
		write_function(&function, json);
	json_end_array(json);
	cursor = section_of(summary, SECTION_PCI_SETUP);
	json_begin_array(json, "pci_setup");
	while (!pci_setup_take(&cursor, &setup))
		write_setup(&setup, json);
	json_end_array(json);
}
