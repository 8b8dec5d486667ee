/* SPDX-License-Identifier: MIT */
/* A PCIe TLP header of the non-flit kind. Bit 31 of its first word is the first on the link. */
#ifndef AUXTAP_PROTO_PCIE_TLP_H
#define AUXTAP_PROTO_PCIE_TLP_H

#include "proto/base/bytes.h"

#define TLP_WORDS      4
#define TLP_WORD_BYTES 4
#define TLP_MAX_BYTES  4096 /* Of a payload, and of a completion's byte count. */
#define TLP_TAGS       1024
#define TLP_CODES      256 /* The values of Fmt and Type together. */

enum tlp_type {
	TLP_UNKNOWN,
	TLP_MRD,
	TLP_MRDLK,
	TLP_MWR,
	TLP_IORD,
	TLP_IOWR,
	TLP_CFGRD0,
	TLP_CFGWR0,
	TLP_CFGRD1,
	TLP_CFGWR1,
	TLP_MSG,
	TLP_MSGD,
	TLP_CPL,
	TLP_CPLD,
	TLP_CPLLK,
	TLP_CPLDLK,
	TLP_FETCHADD,
	TLP_SWAP,
	TLP_CAS,
	TLP_DMWR,
	TLP_TYPES,
};

enum tlp_trait {
	TLP_IS_MEMORY = 1 << 0,
	TLP_IS_IO = 1 << 1,
	TLP_IS_CONFIG = 1 << 2,
	TLP_IS_MESSAGE = 1 << 3,
	TLP_IS_COMPLETION = 1 << 4,
	TLP_IS_ATOMIC = 1 << 5,
	TLP_IS_POSTED = 1 << 6,
	TLP_IS_NON_POSTED = 1 << 7,
	TLP_IS_READ = 1 << 8,
	TLP_IS_WRITE = 1 << 9,
};

enum tlp_status {
	TLP_STATUS_SC = 0,
	TLP_STATUS_UR = 1,
	TLP_STATUS_CRS = 2,
	TLP_STATUS_CA = 4,
};

enum tlp_routing {
	TLP_ROUTED_BY_ADDRESS = 1,
	TLP_ROUTED_BY_ID = 2,
};

enum tlp_message {
	TLP_ERR_COR = 0x30,
	TLP_ERR_NONFATAL = 0x31,
	TLP_ERR_FATAL = 0x33,
};

/* Bits of the first word. */
#define TLP_HAS_DATA	(1u << 30)
#define TLP_FOUR_WORDS	(1u << 29)
#define TLP_T9		(1u << 23)
#define TLP_T8		(1u << 19)
#define TLP_ID_ORDERING (1u << 18)
#define TLP_LN		(1u << 17)
#define TLP_TH		(1u << 16)
#define TLP_DIGEST	(1u << 15)
#define TLP_POISONED	(1u << 14)
#define TLP_RELAXED	(1u << 13)
#define TLP_NO_SNOOP	(1u << 12)
#define TLP_CODE_SHIFT	24

/* Bits of a completion's second word, and of a prefix. */
#define TLP_BCM		     (1u << 12)
#define TLP_PASID_PRIVILEGED (1u << 23)
#define TLP_PASID_EXECUTE    (1u << 22)
#define TLP_PASID_PREFIX     0x91

struct tlp {
	uint32_t word[TLP_WORDS]; /* The last is no part of a short header, and may be anything. */
	uint32_t prefix;	  /* 0 if there is none. */
	uint8_t type;		  /* enum tlp_type */
	bool reduced;		  /* TC, Attr, LN, TD, EP, AT and the prefix were not recorded. */

	/* Nearly every reader of a trace wants these, so tlp_classify() works them out once. */
	uint16_t traits, length, requester;
	uint8_t tag_byte;
};

struct tlp_type_row {
	const char *name;
	uint16_t traits; /* enum tlp_trait */
};

extern const struct tlp_type_row tlp_types[TLP_TYPES];
extern const uint8_t tlp_type_of_code[TLP_CODES];

struct tlp tlp_from_words(const uint32_t word[TLP_WORDS], uint32_t prefix);

/* Each returns NULL for a value that has no name. */
const char *tlp_status_name(unsigned int status);
const char *tlp_routing_name(unsigned int routing);
const char *tlp_message_name(unsigned int code);
const char *tlp_prefix_name(uint32_t prefix);

static inline unsigned int bit_field(uint32_t word, unsigned int high, unsigned int low)
{
	return word >> low & ((2u << (high - low)) - 1);
}

static inline bool word_is_tlp_prefix(uint32_t word)
{
	return bit_field(word, 31, 29) == 4;
}

static inline bool tlp_is(const struct tlp *tlp, unsigned int traits)
{
	return tlp->traits & traits;
}

static inline bool tlp_has(const struct tlp *tlp, uint32_t bit)
{
	return tlp->word[0] & bit;
}

static inline unsigned int tlp_code(const struct tlp *tlp)
{
	return tlp->word[0] >> TLP_CODE_SHIFT;
}

static inline size_t tlp_header_words(const struct tlp *tlp)
{
	return tlp_has(tlp, TLP_FOUR_WORDS) ? 4 : 3;
}

/*
 * Fills in the derived fields. It has no branch, because the types of TLP on a busy link follow one
 * another unpredictably.
 */
static inline void tlp_classify(struct tlp *tlp, enum tlp_type type)
{
	uint16_t traits = tlp_types[type].traits;
	uint32_t transaction = tlp->word[1 + !!(traits & TLP_IS_COMPLETION)];
	unsigned int length = bit_field(tlp->word[0] - 1, 9, 0) + 1; /* 0 stands for 1024. */

	tlp->type = (uint8_t)type;
	tlp->traits = traits;
	tlp->length = (uint16_t)(length * (tlp_has(tlp, TLP_HAS_DATA) | !!(traits & TLP_IS_READ)));
	tlp->requester = (uint16_t)bit_field(transaction, 31, 16);
	tlp->tag_byte = (uint8_t)bit_field(transaction, 15, 8);
}

/* Returns how many words the TLP carries or asks for, or 0 if it does neither. */
static inline unsigned int tlp_length(const struct tlp *tlp)
{
	return tlp->length;
}

static inline unsigned int tlp_bytes(const struct tlp *tlp)
{
	return tlp_length(tlp) * TLP_WORD_BYTES;
}

/* A completion has the requester and the tag of the request that it answers. */
static inline uint16_t tlp_requester(const struct tlp *tlp)
{
	return tlp->requester;
}

static inline unsigned int tlp_tag(const struct tlp *tlp)
{
	return (tlp_has(tlp, TLP_T9) ? 0x200 : 0) | (tlp_has(tlp, TLP_T8) ? 0x100 : 0) |
	       tlp->tag_byte;
}

static inline unsigned int tlp_traffic_class(const struct tlp *tlp)
{
	return bit_field(tlp->word[0], 22, 20);
}

static inline unsigned int tlp_address_type(const struct tlp *tlp)
{
	return bit_field(tlp->word[0], 11, 10);
}

static inline unsigned int tlp_routing(const struct tlp *tlp)
{
	return bit_field(tlp->word[0], 26, 24);
}

static inline unsigned int tlp_message_code(const struct tlp *tlp)
{
	return bit_field(tlp->word[1], 7, 0);
}

static inline bool tlp_is_routed(const struct tlp *tlp, enum tlp_routing routing)
{
	return tlp_is(tlp, TLP_IS_MESSAGE) && tlp_routing(tlp) == routing;
}

static inline bool tlp_has_address(const struct tlp *tlp)
{
	return tlp_is(tlp, TLP_IS_MEMORY | TLP_IS_IO | TLP_IS_ATOMIC) ||
	       tlp_is_routed(tlp, TLP_ROUTED_BY_ADDRESS);
}

static inline uint64_t tlp_address(const struct tlp *tlp)
{
	if (tlp_has(tlp, TLP_FOUR_WORDS))
		return (uint64_t)tlp->word[2] << 32 | (tlp->word[3] & ~3u);
	return tlp->word[2] & ~3u;
}

static inline bool tlp_has_target(const struct tlp *tlp)
{
	return tlp_is(tlp, TLP_IS_CONFIG) || tlp_is_routed(tlp, TLP_ROUTED_BY_ID);
}

static inline uint16_t tlp_target(const struct tlp *tlp)
{
	return (uint16_t)bit_field(tlp->word[2], 31, 16);
}

static inline unsigned int tlp_register(const struct tlp *tlp)
{
	return bit_field(tlp->word[2], 11, 2) * TLP_WORD_BYTES;
}

/* If TH is set, a steering tag replaces a write's tag, or another request's byte enables. */
static inline bool tlp_is_steered(const struct tlp *tlp)
{
	return tlp_has(tlp, TLP_TH) && tlp_is(tlp, TLP_IS_MEMORY | TLP_IS_ATOMIC);
}

static inline unsigned int tlp_steering_tag(const struct tlp *tlp)
{
	return tlp->type == TLP_MWR ? bit_field(tlp->word[1], 15, 8)
				    : bit_field(tlp->word[1], 7, 0);
}

static inline unsigned int tlp_processing_hint(const struct tlp *tlp)
{
	return bit_field(tlp->word[tlp_header_words(tlp) - 1], 1, 0);
}

static inline bool tlp_has_byte_enables(const struct tlp *tlp)
{
	return tlp_is(tlp, TLP_IS_MEMORY | TLP_IS_IO | TLP_IS_CONFIG | TLP_IS_ATOMIC) &&
	       (!tlp_is_steered(tlp) || tlp->type == TLP_MWR);
}

static inline unsigned int tlp_first_enables(const struct tlp *tlp)
{
	return bit_field(tlp->word[1], 3, 0);
}

static inline unsigned int tlp_last_enables(const struct tlp *tlp)
{
	return bit_field(tlp->word[1], 7, 4);
}

static inline uint16_t tlp_completer(const struct tlp *tlp)
{
	return (uint16_t)bit_field(tlp->word[1], 31, 16);
}

static inline unsigned int tlp_status(const struct tlp *tlp)
{
	return bit_field(tlp->word[1], 15, 13);
}

/* Returns how many bytes of the request are still due, including those of this completion. */
static inline unsigned int tlp_byte_count(const struct tlp *tlp)
{
	unsigned int field = bit_field(tlp->word[1], 11, 0);

	return field ? field : TLP_MAX_BYTES;
}

static inline unsigned int tlp_lower_address(const struct tlp *tlp)
{
	return bit_field(tlp->word[2], 6, 0);
}

/* With BCM the byte count is that of this part alone, and more follow. */
static inline bool tlp_is_last_completion(const struct tlp *tlp)
{
	return tlp_status(tlp) != TLP_STATUS_SC || !tlp_has(tlp, TLP_HAS_DATA) ||
	       (!(tlp->word[1] & TLP_BCM) &&
		tlp_byte_count(tlp) + tlp_lower_address(tlp) % TLP_WORD_BYTES <= tlp_bytes(tlp));
}

static inline bool tlp_is_error_message(const struct tlp *tlp)
{
	unsigned int code = tlp_message_code(tlp);

	return tlp_is(tlp, TLP_IS_MESSAGE) &&
	       (code == TLP_ERR_COR || code == TLP_ERR_NONFATAL || code == TLP_ERR_FATAL);
}

static inline bool tlp_has_pasid(const struct tlp *tlp)
{
	return tlp->prefix >> TLP_CODE_SHIFT == TLP_PASID_PREFIX;
}

static inline unsigned int tlp_pasid(const struct tlp *tlp)
{
	return bit_field(tlp->prefix, 19, 0);
}

#endif
