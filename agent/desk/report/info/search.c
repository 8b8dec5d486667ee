// SPDX-License-Identifier: MIT
#include "agent/desk/report/info/search.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "agent/desk/base/wording.h"
#include "agent/desk/decode/hit_text.h"
#include "agent/desk/report/info/listing.h"
#include "agent/store/skim.h"
#include "agent/store/store_index.h"
#include "platform/base/lock.h"
#include "platform/process/thread.h"
#include "proto/perf/perf_record.h"

/* A larger capture is most likely a stream, and its trigger is sought only for --trigger. */
#define LARGEST_SEARCHED_BYTES (64 * MIB)

/* Most of a skim is spent in the kernel or waiting for the disk, so several run at once. */
#define SKIMMERS	 4
#define MORE_STACK_BYTES ((size_t)256 << 10) /* An event's print format may nest deeply. */

struct search {
	const struct search_filter *filter;
	struct store_index index;
	atomic_size_t next_folder;
	bool *needs_reader; /* For each folder of the index. */
	atomic_size_t captures, undated;
	atomic_bool has_agent; /* Some capture's agent has matched. */

	struct lock lock; /* While skimmers run, it guards the rest. */
	struct listing listing;
	size_t skimmed_rows;
	enum status status;
};

struct skimmer {
	struct search *search;
	struct thread thread;
	struct skim *skim;
	struct hit_speller speller;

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

	for (size_t i = 0; i < globs->count; i++) {
		if (glob_matches(globs->items[i], agent)) {
			search->has_agent = true;
			return true;
		}
	}
	return !globs->count;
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
	lock_take(&search->lock);
	see_status(search, listing_add(&search->listing, summary, agent));
	search->skimmed_rows += summary->is_skimmed;
	lock_give(&search->lock);
	return true;
}

static void take_note(void *context, const struct piece *piece)
{
	struct skimmer *skimmer = context;

	if (piece->type == FRAME_TRIGGER_HIT) {
		skimmer->hit_bytes = MIN(piece->data.bytes, sizeof(skimmer->hit));
		memcpy(skimmer->hit, piece->data.data, skimmer->hit_bytes);
		return;
	}
	if (piece->note.kind == NOTE_TRIGGER)
		skimmer->hit_bytes = 0;
	summary_take_cause(&skimmer->summary, piece);
}

/* A hit is spelled by its event's format, which is slow, so the table does without if it can. */
static bool skim_details(struct skimmer *skimmer)
{
	const struct search *search = skimmer->search;
	struct summary *summary = &skimmer->summary;
	bool wants_hit = skimmer->hit_bytes &&
			 (search->listing.as_json || !trigger_matches(search, summary));
	char text[NOTE_TEXT_SIZE] = "";

	if ((wants_hit || search->listing.as_json) && !skim_description(skimmer->skim))
		return false;
	if (wants_hit)
		hit_speller_spell(&skimmer->speller, summary->capture,
				  (struct span){ skimmer->hit, skimmer->hit_bytes }, text,
				  sizeof(text));
	if (text[0])
		text_copy(summary->reason, sizeof(summary->reason), text);
	return true;
}

/* Returns false if a reader must take the capture. */
static bool skim_group(struct skimmer *skimmer, struct file_group group, const char *agent)
{
	const struct capture *capture = skim_capture(skimmer->skim);
	struct summary *summary = &skimmer->summary;
	struct search *search = skimmer->search;
	bool is_dated;

	if (!skim_begin(skimmer->skim, group, agent) || summary_lacks_names(capture))
		return false;
	is_dated = date_is_settled(capture_date_evidence(capture));
	if (!source_matches(search, capture) || (is_dated && !time_matches(search, capture)))
		return true;
	*summary = (struct summary){ .capture = capture, .is_skimmed = true };
	summary->trigger_is_unknown = is_dated && !search->filter->triggers.count &&
				      capture->stored_bytes > LARGEST_SEARCHED_BYTES;
	skimmer->hit_bytes = 0;
	if ((!summary->trigger_is_unknown && !skim_notes(skimmer->skim, take_note, skimmer)) ||
	    !skim_details(skimmer))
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
	reader_skip_data(reader);
	if (summary_gather(&summary, reader) == STATUS_FAILED)
		see_status(search, STATUS_FAILED);
	else
		consider_read_capture(search, &summary, agent);
	summary_free(&summary);
	reader_close(reader);
}

static void skim_folders(void *context)
{
	struct skimmer *skimmer = context;
	struct search *search = skimmer->search;
	const struct store_index *index = &search->index;
	struct file_list list = { 0 };

	for (size_t at; (at = search->next_folder++) < index->count;) {
		const char *agent = index->folders[at].agent->name;

		if (!store_index_copies(index, at))
			continue;
		search->captures++;
		if (!agent_matches(search, agent))
			continue;
		search->needs_reader[at] =
			!store_index_list(index, at, &list) ||
			(list.count &&
			 !skim_group(skimmer, (struct file_group){ list.files, list.count, false },
				     agent));
	}
	file_list_free(&list);
}

/* This thread is the first skimmer, and does all the work if no other can be started. */
static void search_stores(struct search *search, struct skimmer *skimmers)
{
	struct catalog catalog;

	for (size_t i = 1; i < SKIMMERS; i++)
		thread_start_deep(&skimmers[i].thread, skim_folders, &skimmers[i],
				  MORE_STACK_BYTES);
	skim_folders(skimmers);
	for (size_t i = 1; i < SKIMMERS; i++)
		thread_join(&skimmers[i].thread);
	for (size_t at = 0; at < search->index.count; at++) {
		if (!search->needs_reader[at])
			continue;
		see_status(search, store_index_catalog(&search->index, at, &catalog));
		for (size_t i = 0; i < catalog.capture_count; i++)
			read_group(search, catalog.captures[i],
				   search->index.folders[at].agent->name);
		catalog_free(&catalog);
	}
}

static void search_others(struct search *search, struct skimmer *skimmer,
			  char (*agents)[NAME_MAX + 1])
{
	const struct catalog *catalog = &search->index.others;

	for (size_t i = 0; i < catalog->capture_count; i++) {
		search->captures++;
		reader_find_agent(catalog->captures[i], agents[i]);
		if (!skim_group(skimmer, catalog->captures[i], agents[i]))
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

static void search_and_list(struct search *search)
{
	struct skimmer *skimmers = calloc(SKIMMERS, sizeof(*skimmers));
	char(*agents)[NAME_MAX + 1] =
		calloc(search->index.others.capture_count + 1, sizeof(*agents));
	bool is_ready;

	search->needs_reader = calloc(search->index.count + 1, sizeof(bool));
	is_ready = skimmers && agents && search->needs_reader;
	for (size_t i = 0; is_ready && i < SKIMMERS; i++) {
		skimmers[i].search = search;
		skimmers[i].skim = skim_open();
		is_ready = skimmers[i].skim;
	}
	if (is_ready) {
		search_stores(search, skimmers);
		search_others(search, skimmers, agents);
		if (search->listing.count || search->listing.as_json)
			see_status(search, listing_write(&search->listing, standard_output()));
		if (!writer_flush(standard_output()))
			say_outcome(search);
	} else {
		see_status(search, fail("out of memory"));
	}
	for (size_t i = 0; skimmers && i < SKIMMERS; i++) {
		hit_speller_free(&skimmers[i].speller);
		skim_close(skimmers[i].skim);
	}
	free(search->needs_reader);
	free(agents);
	free(skimmers);
}

enum status search_captures(char *const *paths, size_t path_count,
			    const struct search_filter *filter, bool as_json)
{
	struct search search = { filter, .lock = LOCK_INITIALIZER, .listing.as_json = as_json };

	search.status = store_index_build(&search.index, paths, path_count);
	if (!search.status)
		search_and_list(&search);
	listing_free(&search.listing);
	store_index_free(&search.index);
	return search.status;
}
