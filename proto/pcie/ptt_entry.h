/* SPDX-License-Identifier: MIT */
/* One entry of a hisi_ptt trace, as a TLP. */
#ifndef AUXTAP_PROTO_PCIE_PTT_ENTRY_H
#define AUXTAP_PROTO_PCIE_PTT_ENTRY_H

#include "proto/pcie/ptt_layout.h"
#include "proto/pcie/tlp.h"

#define WIDE_PREFIX_AT 4
#define NARROW_SO      (1u << 21) /* HiSilicon does not say what it means. */

/*
 * Whether the entry starts with the marker of 8DW. No 4DW entry can, because those bits would be no
 * valid type of TLP.
 */
static inline bool ptt_has_marker(const uint8_t *entry)
{
	return (load_le32(entry) & WIDE_MARKER) == WIDE_MARKER;
}

static inline uint32_t ptt_entry_time(const uint8_t *entry, enum ptt_width width)
{
	return width == PTT_WIDE ? load_le32(entry + WIDE_TIME_AT)
				 : load_le32(entry) & NARROW_TIME_MASK;
}

/* The first word of a 4DW entry holds Fmt's low bits, Type, T9, T8, TH, SO, Length and the time. */
static inline uint32_t ptt_widen_word(uint32_t word)
{
	return (word >> 1 & (0x7fu << TLP_CODE_SHIFT | TLP_T9)) | (word >> 4 & TLP_T8) |
	       (word >> 6 & TLP_TH) | bit_field(word, 20, 11);
}

/*
 * Returns false, with the type unknown, for an entry that the tracer cannot have written: one of
 * 8DW with no marker, or one of 4DW that is all zeros.
 */
PER_ENTRY bool ptt_entry_decode(struct tlp *tlp, const uint8_t *entry, enum ptt_width width)
{
	const uint8_t *header = width == PTT_WIDE ? entry + WIDE_HEADER_AT : entry;
	uint32_t first = width == PTT_WIDE ? load_le32(header) : ptt_widen_word(load_le32(header));
	uint32_t prefix = width == PTT_WIDE ? load_le32(entry + WIDE_PREFIX_AT) : 0;
	bool written = width == PTT_WIDE ? ptt_has_marker(entry)
					 : load_le64(entry) | load_le64(entry + sizeof(uint64_t));

	memcpy(tlp->word, header, sizeof(tlp->word));
	tlp->word[0] = first;
	tlp->prefix = prefix;
	tlp->reduced = width == PTT_NARROW;
	tlp_classify(tlp, written ? tlp_type_of_code[tlp_code(tlp)] : TLP_UNKNOWN);
	return written;
}

#endif
