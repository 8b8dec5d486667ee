// SPDX-License-Identifier: MIT
#include "proto/pcie/tlp_rules.h"

#define BOUNDARY_BYTES 4096
#define ALL_ENABLES    0xfu

static const char *broken_enables(const struct tlp *tlp)
{
	unsigned int first = tlp_first_enables(tlp), last = tlp_last_enables(tlp);

	if (tlp_length(tlp) == 1)
		return last ? "has last byte enables, although it is one word long" : NULL;
	if (!first || !last)
		return "has no byte enables in its first or last word, although it is longer than one";
	/* Only one word, or two that are aligned as a pair, may have holes. */
	if (tlp_length(tlp) == 2 && tlp_address(tlp) % sizeof(uint64_t) == 0)
		return NULL;
	return (first | (first - 1)) != ALL_ENABLES || last & (last + 1)
		       ? "has byte enables that are not contiguous"
		       : NULL;
}

const char *tlp_broken_rule(const struct tlp *tlp)
{
	if (tlp_is(tlp, TLP_IS_IO | TLP_IS_CONFIG))
		return tlp_length(tlp) == 1 ? broken_enables(tlp) : "is longer than one word";
	if (!tlp_is(tlp, TLP_IS_MEMORY | TLP_IS_ATOMIC))
		return NULL;
	if (tlp_has(tlp, TLP_FOUR_WORDS) && !tlp->word[2])
		return "has a 64-bit header for an address below 4 GiB";
	/* An atomic request has no byte enables, and CAS carries two operands for one place. */
	if (tlp_is(tlp, TLP_IS_ATOMIC))
		return NULL;
	if (tlp_address(tlp) % BOUNDARY_BYTES + tlp_bytes(tlp) > BOUNDARY_BYTES)
		return "crosses a 4 KiB boundary";
	return tlp_has_byte_enables(tlp) ? broken_enables(tlp) : NULL;
}

unsigned int tlp_due_bytes(const struct tlp *read)
{
	unsigned int first = tlp_first_enables(read);
	unsigned int last = tlp_length(read) == 1 ? first : tlp_last_enables(read);

	if (!tlp_has_byte_enables(read))
		return tlp_bytes(read);
	/* A read of no bytes is answered as one of a single byte. */
	if (!first || !last)
		return tlp_length(read) == 1 ? 1 : tlp_bytes(read);
	return tlp_bytes(read) - (unsigned int)__builtin_ctz(first) -
	       (unsigned int)__builtin_clz(last << (32 - TLP_WORD_BYTES));
}
