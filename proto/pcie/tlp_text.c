// SPDX-License-Identifier: MIT
#include "proto/pcie/tlp_text.h"

#include "proto/base/digits.h"
#include "proto/pcie/pci_function.h"

#define TAG_DIGITS     3
#define BYTES_COLUMNS  6
#define ADDRESS_DIGITS 16

char *spell_pci_id(char *at, uint16_t id)
{
	at = spell_hex(at, id >> 8, 2);
	*at++ = ':';
	at = spell_hex(at, (id & 0xffu) >> PCI_DEVICE_SHIFT, 2);
	*at++ = '.';
	*at++ = (char)('0' + (id & ((1u << PCI_DEVICE_SHIFT) - 1)));
	return at;
}

char *tlp_spell_type(char *at, const struct tlp *tlp)
{
	at = spell_text(at, tlp_types[tlp->type].name);
	if (!tlp_is(tlp, TLP_IS_MEMORY | TLP_IS_ATOMIC))
		return at;
	return tlp_has(tlp, TLP_FOUR_WORDS) ? spell_literal(at, "64") : spell_literal(at, "32");
}

char *spell_words(char *at, struct span words)
{
	for (size_t i = 0; i + TLP_WORD_BYTES <= words.bytes; i += TLP_WORD_BYTES)
		at = spell_hex(spell_text(at, i ? " " : ""), load_le32(words.data + i),
			       WORD_COLUMNS - 1);
	return at;
}

/* A value that has no name is shown as "unknown(0x...)". */
static char *spell_name(char *at, const char *name, unsigned int value)
{
	if (name)
		return spell_text(at, name);
	return spell_literal(spell_hex(spell_literal(at, "unknown(0x"), value, 1), ")");
}

static char *spell_completion(char *at, const struct tlp *tlp)
{
	at = spell_pci_id(spell_literal(at, " completer="), tlp_completer(tlp));
	at = spell_name(spell_literal(at, " status="), tlp_status_name(tlp_status(tlp)),
			tlp_status(tlp));
	at = spell_decimal(spell_literal(at, " byte_count="), tlp_byte_count(tlp), 0);
	at = spell_hex(spell_literal(at, " lower_address=0x"), tlp_lower_address(tlp), 1);
	return tlp->word[1] & TLP_BCM ? spell_literal(at, " bcm") : at;
}

static char *spell_message(char *at, const struct tlp *tlp)
{
	unsigned int code = tlp_message_code(tlp);

	at = spell_name(spell_literal(at, " message="), tlp_message_name(code), code);
	at = spell_name(spell_literal(at, " routing="), tlp_routing_name(tlp_routing(tlp)),
			tlp_routing(tlp));
	if (!tlp_has_address(tlp) && (tlp->word[2] || tlp->word[3]))
		at = spell_hex(spell_literal(at, " body=0x"),
			       (uint64_t)tlp->word[2] << 32 | tlp->word[3], ADDRESS_DIGITS);
	return at;
}

static char *spell_request(char *at, const struct tlp *tlp)
{
	if (tlp_is(tlp, TLP_IS_CONFIG))
		at = spell_hex(spell_literal(at, " register=0x"), tlp_register(tlp), 1);
	if (tlp_has_byte_enables(tlp)) {
		at = spell_hex(spell_literal(at, " first_be="), tlp_first_enables(tlp), 1);
		at = spell_hex(spell_literal(at, " last_be="), tlp_last_enables(tlp), 1);
	}
	if (tlp_is_steered(tlp)) {
		at = spell_hex(spell_literal(at, " steering_tag=0x"), tlp_steering_tag(tlp), 2);
		at = spell_hex(spell_literal(at, " ph="), tlp_processing_hint(tlp), 1);
	}
	return at;
}

static char *spell_attributes(char *at, const struct tlp *tlp)
{
	static const struct {
		uint32_t bit;
		const char *name;
	} flags[] = {
		{ TLP_POISONED, " POISONED" }, { TLP_RELAXED, " relaxed_ordering" },
		{ TLP_NO_SNOOP, " no_snoop" }, { TLP_ID_ORDERING, " id_ordering" },
		{ TLP_DIGEST, " digest" },     { TLP_LN, " ln" },
	};

	if (tlp_traffic_class(tlp))
		at = spell_hex(spell_literal(at, " tc="), tlp_traffic_class(tlp), 1);
	if (tlp_address_type(tlp))
		at = spell_hex(spell_literal(at, " at="), tlp_address_type(tlp), 1);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (tlp_has(tlp, flags[i].bit))
			at = spell_text(at, flags[i].name);
	return at;
}

static char *spell_prefix(char *at, const struct tlp *tlp)
{
	const char *name = tlp_prefix_name(tlp->prefix);

	if (!tlp_has_pasid(tlp)) {
		at = spell_text(spell_literal(at, " prefix="), name ? name : "unknown");
		return spell_literal(spell_hex(spell_literal(at, "(0x"), tlp->prefix, 1), ")");
	}
	at = spell_hex(spell_literal(at, " pasid=0x"), tlp_pasid(tlp), 1);
	at = spell_text(at, tlp->prefix & TLP_PASID_PRIVILEGED ? " privileged" : "");
	return spell_text(at, tlp->prefix & TLP_PASID_EXECUTE ? " execute" : "");
}

char *tlp_spell_fields(char *at, const struct tlp *tlp)
{
	if (!tlp->type)
		return spell_literal(at, "    -     - -                  not understood");
	if (tlp->type == TLP_MWR && tlp_is_steered(tlp))
		at = spell_literal(at, "    -");
	else
		at = spell_hex(spell_literal(at, "0x"), tlp_tag(tlp), TAG_DIGITS);
	at = spell_decimal(at, tlp_bytes(tlp), BYTES_COLUMNS);
	if (tlp_has_address(tlp))
		at = spell_hex(spell_literal(at, " 0x"), tlp_address(tlp), ADDRESS_DIGITS);
	else
		at = spell_literal(at, " -                 ");
	if (tlp_has_target(tlp))
		at = spell_pci_id(spell_literal(at, " target="), tlp_target(tlp));
	if (tlp_is(tlp, TLP_IS_COMPLETION))
		at = spell_completion(at, tlp);
	else if (tlp_is(tlp, TLP_IS_MESSAGE))
		at = spell_message(at, tlp);
	else
		at = spell_request(at, tlp);
	at = spell_attributes(at, tlp);
	return tlp->prefix ? spell_prefix(at, tlp) : at;
}
