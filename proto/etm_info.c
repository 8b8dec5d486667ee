// SPDX-License-Identifier: MIT
#include "proto/etm_info.h"

void etm_info_set_trace_id(uint8_t *words, size_t bytes, uint32_t cpu, uint8_t trace_id)
{
	struct cursor cursor = cursor_over((struct span){ words, bytes });
	uint8_t *own = NULL, *clashing = NULL;

	if (take_u64(&cursor) != ETM_INFO_VERSION)
		return;
	take_span(&cursor, 2 * sizeof(uint64_t));
	while (cursor.left) {
		uint64_t number, count;
		uint8_t *id;

		take_u64(&cursor);
		number = take_u64(&cursor);
		count = take_u64(&cursor);
		if (count < 2 || count > cursor.left / sizeof(uint64_t))
			return;
		id = words + (cursor.at - words) + sizeof(uint64_t);
		take_span(&cursor, count * sizeof(uint64_t));
		if (number == cpu)
			own = id;
		else if (load_le64(id) == trace_id)
			clashing = id;
	}
	if (!own)
		return;
	/* perf refuses a file in which two CPUs have one id. */
	if (clashing)
		store_le64(clashing, load_le64(own));
	store_le64(own, trace_id);
}
