/* SPDX-License-Identifier: MIT */
/* The entries of SECTION_KNOBS: a PMU's settings during a capture. */
#ifndef AUXTAP_PROTO_FORMAT_KNOB_ENTRY_H
#define AUXTAP_PROTO_FORMAT_KNOB_ENTRY_H

#include "proto/base/bytes.h"

struct knob_entry {
	char pmu[128], name[64];
	uint32_t value;
	uint32_t before; /* Differs from value if the capture changed it. */
};

void knob_entry_put(struct packer *packer, const struct knob_entry *entry);
/* Returns false at the end of the section, or where it is damaged. */
bool knob_entry_take(struct cursor *cursor, struct knob_entry *entry);

#endif
