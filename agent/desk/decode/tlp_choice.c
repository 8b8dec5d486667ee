// SPDX-License-Identifier: MIT
#include "agent/desk/decode/tlp_choice.h"

#include <stdio.h>
#include <strings.h>

#include "proto/pcie/pci_function.h"
#include "proto/pcie/tlp_text.h"

#define ITEM_SIZE 128

static const struct {
	char name[12];
	uint16_t traits;
} classes[] = {
	{ "read", TLP_IS_READ },
	{ "write", TLP_IS_WRITE },
	{ "completion", TLP_IS_COMPLETION },
	{ "message", TLP_IS_MESSAGE },
	{ "memory", TLP_IS_MEMORY },
	{ "io", TLP_IS_IO },
	{ "config", TLP_IS_CONFIG },
	{ "atomic", TLP_IS_ATOMIC },
	{ "posted", TLP_IS_POSTED },
	{ "non-posted", TLP_IS_NON_POSTED },
};

/* Returns false after the last. */
static bool take_item(const char **list, char item[ITEM_SIZE])
{
	size_t length;

	if (!*list)
		return false;
	*list += strspn(*list, " ");
	length = strcspn(*list, ",");
	snprintf(item, ITEM_SIZE, "%.*s", (int)length, *list);
	*list = (*list)[length] ? *list + length + 1 : NULL;
	return true;
}

static void choose_id(struct selection *selection, uint16_t id)
{
	selection->requesters[id / 8] |= (uint8_t)(1 << id % 8);
}

static enum status choose_by_name(struct selection *selection, const char *wanted,
				  const struct capture *capture)
{
	struct cursor cursor = cursor_over(description_find(&capture->description, SECTION_PCI, 0));
	struct nearest nearest = { .word = wanted };
	bool has_snapshot = cursor.left, found = false;
	struct pci_function function;
	char name[ITEM_SIZE];

	while (!pci_function_take(&cursor, &function)) {
		for (const char *names = function.names; *wanted && take_item(&names, name);) {
			nearest_offer(&nearest, name);
			if (strcmp(name, wanted) != 0)
				continue;
			choose_id(selection, function.address.id);
			found = true;
		}
	}
	if (found)
		return STATUS_OK;
	say("--requester: got \"%s\", expected an address such as 03:00.0%s", wanted,
	    has_snapshot ? ", or a name that auxtap report shows" : ": this capture has no names");
	hint_nearest(nearest.best);
	return STATUS_USAGE;
}

enum status choose_requesters(struct selection *selection, const char *list,
			      const struct capture *capture)
{
	struct pci_address address;
	char item[ITEM_SIZE];

	selection->by_requester = true;
	while (take_item(&list, item)) {
		if (!pci_address_parse(&address, item))
			choose_id(selection, address.id);
		else if (choose_by_name(selection, item, capture))
			return STATUS_USAGE;
	}
	return STATUS_OK;
}

static bool goes_by(const struct tlp *tlp, const char *word)
{
	struct short_text name = { "" };

	for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
		if (!strcasecmp(word, classes[i].name))
			return tlp_is(tlp, classes[i].traits);
	tlp_spell_type(name.text, tlp);
	return !strcasecmp(word, name.text) || !strcasecmp(word, tlp_types[tlp->type].name);
}

static enum status refuse_type(const char *word)
{
	char types[256] = "", groups[128] = "";

	for (size_t i = 1; i <= TLP_TYPES; i++)
		list_append(types, sizeof(types), tlp_types[i % TLP_TYPES].name);
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
		list_append(groups, sizeof(groups), classes[i].name);
	say("--type: got \"%s\", expected one of %s", word, types);
	hint("or a group: %s", groups);
	return STATUS_USAGE;
}

enum status choose_types(struct selection *selection, const char *list)
{
	char item[ITEM_SIZE];

	selection->by_type = true;
	while (take_item(&list, item)) {
		bool found = false;

		for (uint32_t code = 0; code < TLP_CODES; code++) {
			const uint32_t words[TLP_WORDS] = { code << TLP_CODE_SHIFT };
			struct tlp tlp = tlp_from_words(words, 0);

			if (goes_by(&tlp, item))
				found = selection->codes[code] = true;
		}
		if (!found)
			return refuse_type(item);
	}
	return STATUS_OK;
}
