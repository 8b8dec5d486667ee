// SPDX-License-Identifier: MIT
/* Looks at a few stretches of a frame for what the quick filter cannot predict. */
#include "proto/codec/tlp_filter.h"

enum {
	/* Frames this short come from a link that leaves the recorder time to spare. */
	SHORT_FRAME_ENTRIES = 2048,
	STRETCHES = 16,
	STRETCH_ENTRIES = 32,
	SURVEYED = STRETCHES * STRETCH_ENTRIES,
	REQUESTER_BITS = 6,
};

struct survey {
	size_t overtaken;     /* Completions for neither the same read as before nor the next. */
	size_t uneven;	      /* Reads that continue the one before with another length. */
	size_t shuffled_tags; /* Reads whose tag does not count up. */
};

static void survey_stretch(struct survey *survey, enum ptt_width width, const uint8_t *entry)
{
	struct requester {
		uint32_t end;
		uint16_t dwords;
		uint8_t read_tag, answer_tag;
		bool has_read, has_answer;
	} requesters[1 << REQUESTER_BITS] = { 0 };

	for (size_t i = 0; i < STRETCH_ENTRIES; i++, entry += width) {
		struct ptt_lanes lanes = load_lanes(entry, width);
		struct requester *last =
			&requesters[hash_to_bits(lanes.head >> HEAD_REQUESTER, REQUESTER_BITS)];
		uint32_t address = (uint32_t)lanes.place, dwords = head_dwords(lanes.head, width);
		uint8_t tag = (uint8_t)(lanes.head >> HEAD_TAG);

		if (is_completion(lanes.head, width)) {
			survey->overtaken +=
				last->has_answer && (uint8_t)(tag - last->answer_tag) > 1;
			last->answer_tag = tag;
			last->has_answer = true;
		} else if (is_read(lanes.head, width)) {
			survey->uneven += address == last->end && dwords != last->dwords;
			survey->shuffled_tags +=
				last->has_read && (uint8_t)(tag - last->read_tag) > 1;
			last->end = address + 4 * dwords;
			last->dwords = (uint16_t)dwords;
			last->read_tag = tag;
			last->has_read = true;
		}
	}
}

bool tlp_filter_suits(enum ptt_width width, struct span raw)
{
	size_t count = raw.bytes / width;
	struct survey survey = { 0 };

	if (count < SHORT_FRAME_ENTRIES)
		return true;
	for (size_t i = 0; i < STRETCHES; i++)
		survey_stretch(&survey, width, raw.data + count / STRETCHES * i * width);
	/* The first two cost the quick filter several bytes each, and a tag costs it only two. */
	return survey.overtaken + survey.uneven > SURVEYED / 20 ||
	       survey.shuffled_tags > SURVEYED * 2 / 3;
}
