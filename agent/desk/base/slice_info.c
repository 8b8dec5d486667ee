// SPDX-License-Identifier: MIT
#include "agent/desk/base/slice_info.h"

#include "proto/perf/perf_file.h"

static struct span find_section(const struct description *description)
{
	struct span section = description_find(description, SECTION_SLICE, 0);

	if (section.data)
		return section;
	return perf_command_line_slice(
		description_find(description, SECTION_PERF_FEATURE, PERF_FEATURE_CMDLINE));
}

struct slice_info slice_info_of(const struct capture *capture)
{
	struct cursor cursor = cursor_over(find_section(&capture->description));
	struct slice_info info = { .is_slice = true };

	capture_id_take(&cursor, &info.whole_id);
	info.flags = take_u32(&cursor);
	info.start_ns = take_u64(&cursor);
	info.first_ns = take_u64(&cursor);
	info.end_ns = take_u64(&cursor);
	info.slowest_ticks = take_u64(&cursor);
	take_text(&cursor, info.selection, sizeof(info.selection));
	return cursor.overrun ? (struct slice_info){ 0 } : info;
}

void slice_info_put(struct packer *packer, const void *context)
{
	const struct slice_info *info = context;

	put_bytes(packer, info->whole_id.bytes, CAPTURE_ID_BYTES);
	put_u32(packer, info->flags);
	put_u64(packer, info->start_ns);
	put_u64(packer, info->first_ns);
	put_u64(packer, info->end_ns);
	put_u64(packer, info->slowest_ticks);
	put_text(packer, info->selection);
}

void slice_info_write(const struct slice_info *info, struct writer *out)
{
	char id[CAPTURE_ID_TEXT_SIZE];

	capture_id_text(&info->whole_id, id);
	write_printable(out, info->selection, 0);
	if (info->flags & SLICE_HAS_WHOLE_ID)
		write_format(out, " of capture %s", id);
	else
		write_string(out, " of a perf.data file");
}
