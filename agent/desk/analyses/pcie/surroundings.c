// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/pcie/surroundings.h"

#include <stdlib.h>

#define REACH 6 /* This many TLPs are shown on either side of a finding. */

struct line {
	uint64_t entry;
	char text[TLP_LINE_SIZE];
};

struct surroundings {
	struct line_format format;
	size_t centre_count, next_centre, line_count;
	struct line *lines;
	uint64_t centres[]; /* The entries of the findings and their requests, in rising order. */
};

static int rising(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

struct surroundings *surroundings_new(const struct findings *findings, struct line_format format)
{
	size_t most_centres = 2 * findings->list_count * FINDINGS_PER_KIND;
	struct surroundings *around =
		calloc(1, sizeof(*around) + most_centres * sizeof(*around->centres));

	if (!around)
		return NULL;
	around->format = format;
	for_each_finding_list(list, findings) {
		for (const struct finding *each = list->kept; each < list->kept + list->kept_count;
		     each++) {
			if (each->has_entry)
				around->centres[around->centre_count++] = each->entry;
			if (each->has_request)
				around->centres[around->centre_count++] = each->request_entry;
		}
	}
	qsort(around->centres, around->centre_count, sizeof(*around->centres), rising);
	around->lines =
		calloc(MAX(around->centre_count, 1), (2 * REACH + 1) * sizeof(*around->lines));
	if (around->lines)
		return around;
	free(around);
	return NULL;
}

void surroundings_free(struct surroundings *around)
{
	if (around)
		free(around->lines);
	free(around);
}

static bool is_near(uint64_t entry, uint64_t centre)
{
	return entry + REACH >= centre && entry <= centre + REACH;
}

void surroundings_take(struct surroundings *around, const struct tlp_decoder *decoder)
{
	uint64_t entry = decoder->traced.entry;
	struct line *line = &around->lines[around->line_count];

	while (around->next_centre < around->centre_count &&
	       around->centres[around->next_centre] + REACH < entry)
		around->next_centre++;
	if (around->next_centre == around->centre_count ||
	    !is_near(entry, around->centres[around->next_centre]))
		return;
	line->entry = entry;
	*spell_tlp_line(line->text, &around->format, decoder) = '\0';
	around->line_count++;
}

void surroundings_write_json(const struct surroundings *around, struct json *json, const char *key,
			     const struct finding *finding)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < around->line_count; i++) {
		bool is_request =
			finding->has_request && around->lines[i].entry == finding->request_entry;

		if (!is_request && !is_near(around->lines[i].entry, finding->entry))
			continue;
		json_begin_object(json, NULL);
		json_number(json, "entry", around->lines[i].entry);
		json_string(json, "line", around->lines[i].text);
		json_bool(json, "is_request", is_request);
		json_end_object(json);
	}
	json_end_array(json);
}
