// SPDX-License-Identifier: MIT
#include "agent/desk/report/info/search.h"

#include <stdlib.h>

#include "agent/desk/base/wording.h"
#include "agent/desk/decode/hit_text.h"
#include "agent/desk/report/info/listing.h"
#include "agent/store/merge.h"
#include "agent/store/skim.h"
#include "agent/store/store_index.h"
#include "platform/fs/file.h"
#include "proto/perf/perf_record.h"

/* A larger capture is most likely a stream, and its trigger is sought only for --trigger. */
#define LARGEST_SEARCHED_BYTES (64 * MIB)

struct search {
	const struct search_filter *filter;
	struct listing listing;
	struct skim *skim;
	struct hit_speller speller;
	enum status status;
	size_t captures, skimmed_rows, undated;
	bool has_agent; /* Some capture's agent has matched. */

	/* These are of the capture that is being skimmed. */
	struct summary summary;
	size_t hit_bytes;
	uint8_t hit[PERF_RECORD_MAX_BYTES];
};

static void see_status(struct search *search, enum status status)
{
	if (status && search->status != STATUS_FAILED)
		search->status = status;
}

static bool agent_matches(struct search *search, const char *agent)
{
	const struct text_list *globs = &search->filter->agents;
	bool matches = !globs->count;

	for (size_t i = 0; i < globs->count && !matches; i++)
		matches = glob_matches(globs->items[i], agent);
	search->has_agent |= matches;
	return matches;
}

static bool source_matches(struct search *search, const struct capture *capture)
{
	return agent_matches(search, capture->agent[0] ? capture->agent : capture->identity.host);
}

static bool trigger_matches(const struct search *search, const struct summary *summary)
{
	const struct text_list *texts = &search->filter->triggers;

	for (size_t i = 0; i < texts->count; i++)
		if (strcasestr(summary->trigger.text, texts->items[i]) ||
		    strcasestr(summary->reason, texts->items[i]))
			return true;
	return !texts->count;
}

static bool starts_too_late(const struct search *search, const struct capture *capture)
{
	return capture_date(capture).wall_ns > search->filter->until_ns;
}

static bool time_matches(const struct search *search, const struct capture *capture)
{
	uint64_t since_ns = search->filter->since_ns;
	uint64_t duration_ns = capture_since_start(capture, capture->last_ns);

	return !starts_too_late(search, capture) &&
	       capture_date(capture).wall_ns >= since_ns - MIN(since_ns, duration_ns);
}

/* Whether the true date of a capture that is outside the range might be within it. */
static bool may_be_misplaced(const struct search *search, const struct capture *capture)
{
	enum dated_by by = capture_date(capture).by;

	return !capture->has_id || by == DATED_BY_NOTHING ||
	       (by == DATED_BY_RECEIPT && starts_too_late(search, capture));
}

/* Returns whether the capture matches. */
static bool list_if_matching(struct search *search, const struct summary *summary,
			     const char *agent)
{
	if (!trigger_matches(search, summary))
		return false;
	if (!time_matches(search, summary->capture)) {
		search->undated += may_be_misplaced(search, summary->capture);
		return false;
	}
	see_status(search, listing_add(&search->listing, summary, agent));
	search->skimmed_rows += summary->is_skimmed;
	return true;
}

static void take_note(void *context, const struct piece *piece)
{
	struct search *search = context;

	if (piece->type == FRAME_TRIGGER_HIT) {
		search->hit_bytes = MIN(piece->data.bytes, sizeof(search->hit));
		memcpy(search->hit, piece->data.data, search->hit_bytes);
		return;
	}
	if (piece->note.kind == NOTE_TRIGGER)
		search->hit_bytes = 0;
	summary_take_cause(&search->summary, piece);
}

/* A hit is spelled by its event's format, which is slow, so the table does without if it can. */
static bool skim_details(struct search *search)
{
	struct summary *summary = &search->summary;
	bool wants_hit =
		search->hit_bytes && (search->listing.as_json || !trigger_matches(search, summary));
	char text[NOTE_TEXT_SIZE] = "";

	if ((wants_hit || search->listing.as_json) && !skim_description(search->skim))
		return false;
	if (wants_hit)
		hit_speller_spell(&search->speller, summary->capture,
				  (struct span){ search->hit, search->hit_bytes }, text,
				  sizeof(text));
	if (text[0])
		text_copy(summary->reason, sizeof(summary->reason), text);
	return true;
}

/* Returns false if a reader must take the capture. */
static bool skim_group(struct search *search, struct file_group group, const char *agent)
{
	const struct capture *capture = skim_capture(search->skim);
	struct summary *summary = &search->summary;
	bool is_dated;

	if (!skim_begin(search->skim, group, agent) || summary_lacks_names(capture))
		return false;
	is_dated = date_is_settled(capture_date_evidence(capture));
	if (!source_matches(search, capture) || (is_dated && !time_matches(search, capture)))
		return true;
	*summary = (struct summary){ .capture = capture, .is_skimmed = true };
	summary->trigger_is_unknown = is_dated && !search->filter->triggers.count &&
				      capture->stored_bytes > LARGEST_SEARCHED_BYTES;
	search->hit_bytes = 0;
	if ((!summary->trigger_is_unknown && !skim_notes(search->skim, take_note, search)) ||
	    !skim_details(search))
		return false;
	list_if_matching(search, summary, agent);
	return true;
}

/* What is lost may have been a capture's trigger, its end or its identity. */
static void consider_read_capture(struct search *search, const struct summary *summary,
				  const char *agent)
{
	const struct capture *capture = summary->capture;

	if (!source_matches(search, capture) && (capture->has_id || !capture->damaged))
		return;
	if (source_matches(search, capture) && list_if_matching(search, summary, agent)) {
		see_status(search, capture->gaps ? STATUS_LOSS : STATUS_OK);
	} else if (capture->damaged && !starts_too_late(search, capture)) {
		say("%s is cut or damaged: what is left of it does not match", capture->name);
		see_status(search, STATUS_LOSS);
	}
}

static void read_group(struct search *search, struct file_group group, const char *agent)
{
	struct summary summary;
	struct reader *reader;

	if (reader_open_group(&reader, group)) {
		see_status(search, STATUS_FAILED);
		return;
	}
	if (reader_merge(reader))
		merge_skip_data(reader_merge(reader));
	if (summary_gather(&summary, reader) == STATUS_FAILED)
		see_status(search, STATUS_FAILED);
	else
		consider_read_capture(search, &summary, agent);
	summary_free(&summary);
	reader_close(reader);
}

/* The files may not be of the capture that their folder is named for, so they are sorted anew. */
static void read_files(struct search *search, const struct file_list *list, const char *agent)
{
	struct catalog catalog;

	see_status(search, catalog_build_listed(&catalog, list));
	for (size_t i = 0; i < catalog.capture_count; i++)
		read_group(search, catalog.captures[i], agent);
	catalog_free(&catalog);
}

/* By the number of the first frame, if they are segments. */
static int compare_names(const void *left, const void *right)
{
	const struct capture_file *a = left, *b = right;
	int names = strcmp(path_name(a->path), path_name(b->path));

	return names ? names : strcmp(a->path, b->path);
}

static bool are_segments(const struct file_list *list)
{
	struct seq_range range;

	for (size_t i = 0; i < list->count; i++)
		if (capture_file_kind(&list->files[i], &range) == SEGMENT_NONE)
			return false;
	return true;
}

static void search_stores(struct search *search, const struct store_index *index)
{
	struct file_list list = { 0 };

	for (size_t at = 0, copies; at < index->count; at += copies) {
		const char *agent = index->folders[at].agent->name;

		copies = store_index_copies(index, at);
		search->captures++;
		if (!agent_matches(search, agent))
			continue;
		file_list_empty(&list);
		for (size_t i = 0; i < copies; i++)
			see_status(search, capture_folder_list(&index->folders[at + i], &list));
		if (!list.count)
			continue;
		qsort(list.files, list.count, sizeof(*list.files), compare_names);
		if (!are_segments(&list) ||
		    !skim_group(search, (struct file_group){ list.files, list.count, false },
				agent))
			read_files(search, &list, agent);
	}
	file_list_free(&list);
}

static void search_others(struct search *search, const struct catalog *catalog,
			  char (*agents)[NAME_MAX + 1])
{
	for (size_t i = 0; i < catalog->capture_count; i++) {
		search->captures++;
		reader_find_agent(catalog->captures[i], agents[i]);
		if (!skim_group(search, catalog->captures[i], agents[i]))
			read_group(search, catalog->captures[i], agents[i]);
	}
}

static void say_outcome(const struct search *search)
{
	const struct search_filter *filter = search->filter;
	size_t rows = search->listing.count;

	if (rows)
		say("%zu of %zu capture%s match%s", rows, search->captures,
		    plural(search->captures), rows == 1 ? "es" : "");
	else
		say("no capture matches, of %zu", search->captures);
	if (search->skimmed_rows)
		hint("they are not verified: auxtap info CAPTURE checks one for damage and loss");
	if (!search->has_agent && filter->agents.count)
		hint("no agent's name matches \"%s\"", filter->agents.items[0]);
	if (!rows && filter->since_ns)
		hint("--since is %s UTC", wall_text(filter->since_ns).text);
	if (!rows && filter->until_ns != UINT64_MAX)
		hint("--until is %s UTC", wall_text(filter->until_ns).text);
	if (search->undated)
		hint("%zu more may lie in that time, but cannot be dated; leave out --%s to see them",
		     search->undated,
		     filter->until_ns == UINT64_MAX ? "since" : "since and --until");
}

enum status search_captures(char *const *paths, size_t path_count,
			    const struct search_filter *filter, bool as_json)
{
	struct search search = { filter, .listing.as_json = as_json, .skim = skim_open() };
	struct store_index index;
	enum status status = store_index_build(&index, paths, path_count);
	char(*agents)[NAME_MAX + 1] = calloc(index.others.capture_count + 1, sizeof(*agents));

	if (!status && (!search.skim || !agents))
		status = fail("out of memory");
	if (!status) {
		search_stores(&search, &index);
		search_others(&search, &index.others, agents);
		if (search.listing.count || as_json)
			see_status(&search, listing_write(&search.listing, standard_output()));
		if (!writer_flush(standard_output()))
			say_outcome(&search);
		status = search.status;
	}
	listing_free(&search.listing);
	free(agents);
	store_index_free(&index);
	hit_speller_free(&search.speller);
	skim_close(search.skim);
	return status;
}
