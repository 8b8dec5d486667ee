// SPDX-License-Identifier: MIT
#include "proto/pcie/tlp.h"

#define READ	    (TLP_IS_READ | TLP_IS_NON_POSTED)
#define WRITE	    (TLP_IS_WRITE | TLP_IS_NON_POSTED)
#define MESSAGE	    (TLP_IS_MESSAGE | TLP_IS_POSTED)
#define ATOMIC	    (TLP_IS_ATOMIC | TLP_IS_NON_POSTED)
#define EIGHT(type) type, type, type, type, type, type, type, type

#define TPH_PREFIX 0x90

const struct tlp_type_row tlp_types[TLP_TYPES] = {
	[TLP_UNKNOWN] = { "unknown", 0 },
	[TLP_MRD] = { "MRd", TLP_IS_MEMORY | READ },
	[TLP_MRDLK] = { "MRdLk", TLP_IS_MEMORY | READ },
	[TLP_MWR] = { "MWr", TLP_IS_MEMORY | TLP_IS_WRITE | TLP_IS_POSTED },
	[TLP_IORD] = { "IORd", TLP_IS_IO | READ },
	[TLP_IOWR] = { "IOWr", TLP_IS_IO | WRITE },
	[TLP_CFGRD0] = { "CfgRd0", TLP_IS_CONFIG | READ },
	[TLP_CFGWR0] = { "CfgWr0", TLP_IS_CONFIG | WRITE },
	[TLP_CFGRD1] = { "CfgRd1", TLP_IS_CONFIG | READ },
	[TLP_CFGWR1] = { "CfgWr1", TLP_IS_CONFIG | WRITE },
	[TLP_MSG] = { "Msg", MESSAGE },
	[TLP_MSGD] = { "MsgD", MESSAGE },
	[TLP_CPL] = { "Cpl", TLP_IS_COMPLETION },
	[TLP_CPLD] = { "CplD", TLP_IS_COMPLETION },
	[TLP_CPLLK] = { "CplLk", TLP_IS_COMPLETION },
	[TLP_CPLDLK] = { "CplDLk", TLP_IS_COMPLETION },
	[TLP_FETCHADD] = { "FetchAdd", ATOMIC },
	[TLP_SWAP] = { "Swap", ATOMIC },
	[TLP_CAS] = { "CAS", ATOMIC },
	[TLP_DMWR] = { "DMWr", TLP_IS_MEMORY | WRITE },
};

/* clang-format off */
const uint8_t tlp_type_of_code[TLP_CODES] = {
	[0x00] = TLP_MRD,	[0x20] = TLP_MRD,
	[0x01] = TLP_MRDLK,	[0x21] = TLP_MRDLK,
	[0x40] = TLP_MWR,	[0x60] = TLP_MWR,
	[0x02] = TLP_IORD,	[0x42] = TLP_IOWR,
	[0x04] = TLP_CFGRD0,	[0x44] = TLP_CFGWR0,
	[0x05] = TLP_CFGRD1,	[0x45] = TLP_CFGWR1,
	[0x30] = EIGHT(TLP_MSG), [0x70] = EIGHT(TLP_MSGD),
	[0x0a] = TLP_CPL,	[0x4a] = TLP_CPLD,
	[0x0b] = TLP_CPLLK,	[0x4b] = TLP_CPLDLK,
	[0x4c] = TLP_FETCHADD,	[0x6c] = TLP_FETCHADD,
	[0x4d] = TLP_SWAP,	[0x6d] = TLP_SWAP,
	[0x4e] = TLP_CAS,	[0x6e] = TLP_CAS,
	[0x5b] = TLP_DMWR,	[0x7b] = TLP_DMWR,
};
/* clang-format on */

static const struct {
	uint8_t code;
	const char *name;
} messages[] = {
	{ 0x00, "Unlock" },
	{ 0x01, "ATS_Invalidate_Request" },
	{ 0x02, "ATS_Invalidate_Completion" },
	{ 0x04, "Page_Request" },
	{ 0x05, "PRG_Response" },
	{ 0x10, "LTR" },
	{ 0x12, "OBFF" },
	{ 0x14, "PM_Active_State_Nak" },
	{ 0x18, "PM_PME" },
	{ 0x19, "PME_Turn_Off" },
	{ 0x1b, "PME_TO_Ack" },
	{ 0x20, "Assert_INTA" },
	{ 0x21, "Assert_INTB" },
	{ 0x22, "Assert_INTC" },
	{ 0x23, "Assert_INTD" },
	{ 0x24, "Deassert_INTA" },
	{ 0x25, "Deassert_INTB" },
	{ 0x26, "Deassert_INTC" },
	{ 0x27, "Deassert_INTD" },
	{ TLP_ERR_COR, "ERR_COR" },
	{ TLP_ERR_NONFATAL, "ERR_NONFATAL" },
	{ TLP_ERR_FATAL, "ERR_FATAL" },
	{ 0x50, "Set_Slot_Power_Limit" },
	{ 0x52, "PTM_Request" },
	{ 0x53, "PTM_Response" },
	{ 0x7e, "Vendor_Defined_0" },
	{ 0x7f, "Vendor_Defined_1" },
};

struct tlp tlp_from_words(const uint32_t word[TLP_WORDS], uint32_t prefix)
{
	struct tlp tlp = { .prefix = prefix };

	memcpy(tlp.word, word, sizeof(tlp.word));
	tlp_classify(&tlp, tlp_type_of_code[tlp_code(&tlp)]);
	return tlp;
}

const char *tlp_status_name(unsigned int status)
{
	static const char *const names[] = { [TLP_STATUS_SC] = "SC",
					     [TLP_STATUS_UR] = "UR",
					     [TLP_STATUS_CRS] = "CRS",
					     [TLP_STATUS_CA] = "CA" };

	return status < ARRAY_SIZE(names) ? names[status] : NULL;
}

const char *tlp_routing_name(unsigned int routing)
{
	static const char *const names[] = { "root",	  "address", "id",
					     "broadcast", "local",   "gathered" };

	return routing < ARRAY_SIZE(names) ? names[routing] : NULL;
}

const char *tlp_message_name(unsigned int code)
{
	for (size_t i = 0; i < ARRAY_SIZE(messages); i++)
		if (messages[i].code == code)
			return messages[i].name;
	return NULL;
}

const char *tlp_prefix_name(uint32_t prefix)
{
	if (!word_is_tlp_prefix(prefix))
		return NULL;
	if (prefix >> TLP_CODE_SHIFT == TLP_PASID_PREFIX)
		return "PASID";
	if (prefix >> TLP_CODE_SHIFT == TPH_PREFIX)
		return "TPH";
	return bit_field(prefix, 28, 28) ? "end-to-end" : "local";
}
