// SPDX-License-Identifier: MIT
/* The knobs and the PCI functions that a capture describes. */
#include <inttypes.h>

#include "agent/desk/report/info/summary.h"
#include "proto/format/knob_entry.h"
#include "proto/pcie/pci_function.h"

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

void summary_write_hardware_json(const struct summary *summary, struct json *json)
{
	struct cursor cursor = section_of(summary, SECTION_KNOBS);
	struct pci_function function;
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
}
