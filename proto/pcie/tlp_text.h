/* SPDX-License-Identifier: MIT */
/* Formats a TLP as text. Like the functions of digits.h, these add no NUL and return the end. */
#ifndef AUXTAP_PROTO_PCIE_TLP_TEXT_H
#define AUXTAP_PROTO_PCIE_TLP_TEXT_H

#include "proto/pcie/tlp.h"

#define TLP_TYPE_COLUMNS   10
#define TLP_FIELDS_HEADING "  TAG BYTES ADDRESS            DETAILS"
#define TLP_FIELDS_BYTES   256 /* The most that tlp_spell_fields() writes. */
#define WORD_COLUMNS	   9   /* With its space. */

/* Writes the type, with the size of its address where there is a choice, as in "MWr64". */
char *tlp_spell_type(char *at, const struct tlp *tlp);
/* Writes the columns of TLP_FIELDS_HEADING. The last has a name=value for each unusual field. */
char *tlp_spell_fields(char *at, const struct tlp *tlp);
/* Little-endian words in hexadecimal, with spaces between them. */
char *spell_words(char *at, struct span words);
/* A requester or completer, as in "03:00.0". */
char *spell_pci_id(char *at, uint16_t id);

#endif
