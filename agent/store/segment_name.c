// SPDX-License-Identifier: MIT
#include "agent/store/segment_name.h"

#include "proto/base/text.h"

#define SEQ_DIGITS 12
#define DECIMAL	   10

/* Accepts a number only as SEGMENT_SEQ prints it, so that the name can be rebuilt from it. */
static bool take_seq(const char **text, uint64_t *seq)
{
	const char *start = *text;

	return !take_number(text, DECIMAL, seq) && *seq != UINT64_MAX &&
	       (*text - start == SEQ_DIGITS || (*text - start > SEQ_DIGITS && *start != '0'));
}

enum segment_kind segment_kind(const char *name, struct seq_range *range)
{
	uint64_t last;

	if (!take_seq(&name, &range->first))
		return SEGMENT_NONE;
	if (!strcmp(name, SEGMENT_OPEN_ENDING))
		return SEGMENT_OPEN;
	if (*name++ != '-' || !take_seq(&name, &last) || strcmp(name, ".axt") != 0 ||
	    last < range->first)
		return SEGMENT_NONE;
	range->end = last + 1;
	return SEGMENT_SEALED;
}
