/* SPDX-License-Identifier: MIT */
/* What a request's address is to the device, such as "nvme0 BAR0+0x1008, SQ1 doorbell". */
#ifndef AUXTAP_AGENT_DESK_EXPORT_ADDRESS_NAMES_H
#define AUXTAP_AGENT_DESK_EXPORT_ADDRESS_NAMES_H

#include "agent/desk/decode/tlp_decoder.h"

#define ADDRESS_NAME_SIZE 128

/* Start from all zeros. */
struct address_names {
	struct named_bar *bars; /* In order of address. */
	size_t count;
};

enum status address_names_load(struct address_names *names, const struct pci_names *functions);
void address_names_free(struct address_names *names);

/* Writes two spaces and the name for the current TLP, or nothing if it has none for certain. */
char *spell_address_name(char *at, struct address_names *names, const struct tlp_decoder *decoder);

#endif
