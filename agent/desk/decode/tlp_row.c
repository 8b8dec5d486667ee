// SPDX-License-Identifier: MIT
#include "agent/desk/decode/tlp_row.h"

#include "proto/base/digits.h"
#include "proto/base/text.h"
#include "proto/pcie/ptt_layout.h"
#include "proto/pcie/tlp_text.h"

static void write_id(struct table *table, uint16_t id, bool present)
{
	struct short_text word = { "" };

	spell_pci_id(word.text, id);
	table_word(table, present ? word.text : NULL);
}

static void write_name(struct table *table, const char *name, bool present)
{
	table_word(table, !present ? NULL : name ? name : "unknown");
}

static void write_request(struct table *table, const struct tlp *tlp)
{
	bool steered = tlp_is_steered(tlp);

	write_id(table, tlp_requester(tlp), tlp->type);
	table_number_if(table, tlp_tag(tlp), tlp->type);
	table_number_if(table, tlp_length(tlp), tlp->type);
	table_number_if(table, tlp_bytes(tlp), tlp->type);
	table_hex_if(table, tlp_address(tlp), tlp_has_address(tlp));
	table_number_if(table, tlp_first_enables(tlp), tlp_has_byte_enables(tlp));
	table_number_if(table, tlp_last_enables(tlp), tlp_has_byte_enables(tlp));
	table_number_if(table, tlp_steering_tag(tlp), steered);
	table_number_if(table, tlp_processing_hint(tlp), steered);
	write_id(table, tlp_target(tlp), tlp_has_target(tlp));
	table_number_if(table, tlp_register(tlp), tlp_is(tlp, TLP_IS_CONFIG));
}

static void write_completion(struct table *table, const struct tlp *tlp)
{
	bool present = tlp_is(tlp, TLP_IS_COMPLETION);

	write_id(table, tlp_completer(tlp), present);
	write_name(table, tlp_status_name(tlp_status(tlp)), present);
	table_number_if(table, tlp_byte_count(tlp), present);
	table_number_if(table, tlp_lower_address(tlp), present);
	table_number_if(table, !!(tlp->word[1] & TLP_BCM), present);
}

static void write_message(struct table *table, const struct tlp *tlp)
{
	bool present = tlp_is(tlp, TLP_IS_MESSAGE);

	write_name(table, tlp_routing_name(tlp_routing(tlp)), present);
	table_number_if(table, tlp_message_code(tlp), present);
	write_name(table, present ? tlp_message_name(tlp_message_code(tlp)) : NULL, present);
}

static void write_attributes(struct table *table, const struct tlp *tlp)
{
	static const uint32_t flags[] = { TLP_RELAXED, TLP_NO_SNOOP, TLP_ID_ORDERING,
					  TLP_LN,      TLP_DIGEST,   TLP_POISONED };
	bool present = tlp->type && !tlp->reduced;

	table_number_if(table, tlp_traffic_class(tlp), present);
	table_number_if(table, tlp_address_type(tlp), present);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		table_number_if(table, tlp_has(tlp, flags[i]), present);
	present = present && tlp->prefix;
	table_hex_if(table, tlp->prefix, present);
	present = present && tlp_has_pasid(tlp);
	table_number_if(table, tlp_pasid(tlp), present);
	table_number_if(table, !!(tlp->prefix & TLP_PASID_PRIVILEGED), present);
	table_number_if(table, !!(tlp->prefix & TLP_PASID_EXECUTE), present);
}

void tlp_write_cells(struct table *table, const struct tlp *tlp, struct span words)
{
	char text[PTT_WIDE / TLP_WORD_BYTES * WORD_COLUMNS];

	*tlp_spell_type(text, tlp) = '\0';
	table_word(table, text);
	table_word(table, tlp_types[tlp->type].name);
	write_request(table, tlp);
	write_completion(table, tlp);
	write_message(table, tlp);
	write_attributes(table, tlp);
	*spell_words(text, words) = '\0';
	table_word(table, text);
}
