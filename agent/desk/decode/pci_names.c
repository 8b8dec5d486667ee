// SPDX-License-Identifier: MIT
#include "agent/desk/decode/pci_names.h"

#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/base/selection.h"
#include "proto/base/digits.h"
#include "proto/pcie/tlp_text.h"

#define SHARED_ID UINT32_MAX

static void make_label(char label[LABEL_SIZE], const struct pci_function *function)
{
	struct short_text model = pci_model_text(function);
	const char *text = function->names[0] ? function->names : function->driver;
	char *at = label;

	for (text = text[0] ? text : model.text; *text && !starts_with(text, ", "); text++) {
		bool plain = *text >= ' ' && *text <= '~';

		if (at + (plain ? 1 : strlen("\\xHH")) >= label + LABEL_SIZE)
			break;
		if (plain)
			*at++ = *text;
		else
			at = spell_hex(spell_literal(at, "\\x"), (uint8_t)*text, 2);
	}
}

/* An x86 interrupt's address names its CPU, so it changes with the affinity. */
static void widen_interrupts(struct pci_setup *setup)
{
	if (pci_window_has(X86_INTERRUPTS, setup->interrupts.start))
		setup->interrupts = X86_INTERRUPTS;
}

/* A device with several functions may go by the payload limit of any of them. */
static void share_payload_limits(struct pci_names *names)
{
	uint16_t largest[REQUESTER_IDS >> PCI_BUS_SHIFT] = { 0 };
	struct pci_setup *end = names->setups + names->setup_count;

	for (const struct pci_setup *setup = names->setups; setup < end; setup++) {
		uint16_t *on_bus = &largest[setup->address.id >> PCI_BUS_SHIFT];

		*on_bus = MAX(*on_bus, setup->max_payload);
	}
	for (struct pci_setup *setup = names->setups; setup < end; setup++)
		if (setup->max_payload && !(setup->flags & PCI_FACES_DOWN))
			setup->max_payload = largest[setup->address.id >> PCI_BUS_SHIFT];
}

static enum status load_setups(struct pci_names *names, struct span section)
{
	struct cursor cursor = cursor_over(section);
	struct pci_setup setup;
	size_t count = 1;

	while (!pci_setup_take(&cursor, &setup))
		count++;
	names->setups = calloc(count, sizeof(setup));
	if (!names->setups)
		return fail("out of memory");
	names->setup_count = count;
	cursor = cursor_over(section);
	for (uint32_t i = 1; i < count && !pci_setup_take(&cursor, &names->setups[i]); i++) {
		struct pci_name *name = &names->by_id[names->setups[i].address.id];

		if (name->place && name->place != SHARED_ID)
			name->setup = i;
		widen_interrupts(&names->setups[i]);
	}
	share_payload_limits(names);
	return STATUS_OK;
}

enum status pci_names_load(struct pci_names *names, const struct capture *capture)
{
	struct span section = description_find(&capture->description, SECTION_PCI, 0);
	struct cursor cursor = cursor_over(section);
	struct pci_function function;

	*names = (struct pci_names){ .section = section,
				     .by_id = calloc(REQUESTER_IDS, sizeof(*names->by_id)) };
	if (!names->by_id)
		return fail("out of memory");
	for (size_t place = 0; !pci_function_take(&cursor, &function);
	     place = section.bytes - cursor.left) {
		struct pci_name *name = &names->by_id[function.address.id];

		*name = (struct pci_name){ .place = name->place ? SHARED_ID : (uint32_t)place + 1 };
		if (name->place != SHARED_ID)
			make_label(name->label, &function);
		names->label_columns = MAX(names->label_columns, strlen(name->label));
	}
	return load_setups(names, description_find(&capture->description, SECTION_PCI_SETUP, 0));
}

void pci_names_free(struct pci_names *names)
{
	free(names->setups);
	free(names->by_id);
}

bool pci_names_find(const struct pci_names *names, uint16_t id, struct pci_function *function)
{
	struct cursor cursor = cursor_over(names->section);
	uint32_t place = names->by_id[id].place;

	if (!place || place == SHARED_ID) {
		memset(function, 0, sizeof(*function));
		return false;
	}
	take_span(&cursor, place - 1);
	return !pci_function_take(&cursor, function);
}

bool pci_names_is_host(const struct pci_names *names, uint16_t id)
{
	struct pci_function function;

	if (pci_names_find(names, id, &function))
		return function.parent.id == id;
	return !(id >> PCI_BUS_SHIFT);
}

struct short_text pci_id_text(uint16_t id)
{
	struct short_text out = { "" };

	spell_pci_id(out.text, id);
	return out;
}

struct short_text pci_title(const struct pci_names *names, uint16_t id)
{
	struct short_text out = pci_id_text(id);
	char *at = out.text + strlen(out.text);

	_Static_assert(sizeof("00:00.0 ()") + LABEL_SIZE <= sizeof(out.text), "a title fits");
	if (*pci_label(names, id))
		spell_text(spell_text(spell_literal(at, " ("), pci_label(names, id)), ")");
	return out;
}

struct short_text pci_model_text(const struct pci_function *function)
{
	struct short_text out;

	snprintf(out.text, sizeof(out.text), "%04x:%04x", function->vendor, function->device);
	return out;
}
