// SPDX-License-Identifier: MIT
#include "agent/desk/export/perfetto/tracks.h"

#include <stdio.h>
#include <stdlib.h>

#define MOST_ROWS  4096
#define MOST_LANES 1024 /* Of one row. A slice that finds none free gets a track to itself. */

enum {
	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PARENT = 5,
	TRACK_COUNTER = 8,
	EVENT_ANNOTATION = 4,
	EVENT_TYPE = 9,
	EVENT_TRACK = 11,
	EVENT_CATEGORY = 22,
	EVENT_NAME = 23,
	EVENT_COUNTER_VALUE = 44,
	ANNOTATION_TEXT = 6,
	ANNOTATION_NAME = 10,
};

enum track_event_type {
	SLICE_BEGIN = 1,
	SLICE_END,
	INSTANT,
	COUNTER,
};

/*
 * In Perfetto an end closes the newest open slice of its track, so slices that overlap need a track
 * each. These are a row's lanes. They have one name, for which the viewer draws them together.
 */
struct lane {
	uint64_t track, busy_until_ns;
};

struct row {
	uint64_t key;
	char name[TRACK_NAME_SIZE];
	struct lane *lanes;
	size_t lane_count;
};

static uint64_t add_track(struct tracks *tracks, const char *name, bool is_counter)
{
	struct timeline *timeline = tracks->timeline;
	struct protobuf *descriptor = packet_begin(timeline, 0, PACKET_TRACK_DESCRIPTOR);
	uint64_t track = (uint64_t)timeline->sequence << 32 | timeline->tracks++;

	protobuf_number(descriptor, TRACK_UUID, track);
	protobuf_string(descriptor, TRACK_NAME, name);
	if (tracks->group)
		protobuf_number(descriptor, TRACK_PARENT, tracks->group);
	if (is_counter)
		protobuf_end(descriptor, protobuf_begin(descriptor, TRACK_COUNTER));
	packet_end(timeline);
	return track;
}

void tracks_open(struct tracks *tracks, struct timeline *timeline)
{
	char name[TRACK_NAME_SIZE];

	*tracks =
		(struct tracks){ .timeline = timeline, .rows = KEYED_ROWS(struct row, MOST_ROWS) };
	snprintf(name, sizeof(name), "%s: findings and more", timeline->machine);
	tracks->group = add_track(tracks, name, false);
}

void tracks_close(struct tracks *tracks)
{
	struct row *rows = tracks->rows.rows;

	for (size_t i = 0; i < tracks->rows.count; i++)
		free(rows[i].lanes);
	keyed_rows_free(&tracks->rows);
}

/* Returns NULL if there is no room for another. */
static struct row *row_named(struct tracks *tracks, const char *name)
{
	for (uint64_t key = key_of_text(name);; key++) {
		struct row *row = keyed_rows_get(&tracks->rows, key);

		if (row && !row->lanes) {
			text_copy(row->name, sizeof(row->name), name);
			row->lanes = calloc(MOST_LANES, sizeof(*row->lanes));
			tracks->out_of_memory |= !row->lanes;
			return row->lanes ? row : NULL;
		}
		if (!row || !strncmp(row->name, name, sizeof(row->name) - 1))
			return row;
	}
}

static uint64_t find_free_track(struct tracks *tracks, const struct slice *slice)
{
	struct row *row = row_named(tracks, slice->row);
	size_t i = 0;

	while (row && i < row->lane_count && row->lanes[i].busy_until_ns > slice->time_ns)
		i++;
	if (!row || i == MOST_LANES)
		return add_track(tracks, slice->row, false);
	if (i == row->lane_count)
		row->lanes[row->lane_count++].track = add_track(tracks, slice->row, false);
	row->lanes[i].busy_until_ns = MAX(slice->end_ns, slice->time_ns);
	return row->lanes[i].track;
}

static struct protobuf *begin_event(struct tracks *tracks, uint64_t track, uint64_t time_ns,
				    enum track_event_type type)
{
	struct protobuf *event = packet_begin(tracks->timeline, time_ns, PACKET_TRACK_EVENT);

	protobuf_number(event, EVENT_TYPE, type);
	protobuf_number(event, EVENT_TRACK, track);
	return event;
}

static void put_detail(struct protobuf *event, const char *name, const char *value)
{
	size_t mark = protobuf_begin(event, EVENT_ANNOTATION);

	protobuf_string(event, ANNOTATION_NAME, name);
	protobuf_string(event, ANNOTATION_TEXT, value);
	protobuf_end(event, mark);
}

void tracks_add_slice(struct tracks *tracks, const struct slice *slice)
{
	uint64_t track = find_free_track(tracks, slice);
	bool lasts = slice->end_ns > slice->time_ns;
	struct protobuf *event =
		begin_event(tracks, track, slice->time_ns, lasts ? SLICE_BEGIN : INSTANT);

	protobuf_string(event, EVENT_CATEGORY, slice->category);
	protobuf_string(event, EVENT_NAME, slice->name);
	for (const char *const *pair = slice->details; pair && pair[0]; pair += 2)
		if (pair[1] && pair[1][0])
			put_detail(event, pair[0], pair[1]);
	packet_end(tracks->timeline);
	if (lasts) {
		begin_event(tracks, track, slice->end_ns, SLICE_END);
		packet_end(tracks->timeline);
	}
}

uint64_t tracks_add_counter(struct tracks *tracks, const char *name)
{
	return add_track(tracks, name, true);
}

void tracks_set_counter(struct tracks *tracks, uint64_t track, uint64_t time_ns, double value)
{
	protobuf_double(begin_event(tracks, track, time_ns, COUNTER), EVENT_COUNTER_VALUE, value);
	packet_end(tracks->timeline);
}
