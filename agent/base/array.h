/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_BASE_ARRAY_H
#define AUXTAP_AGENT_BASE_ARRAY_H

#include <stdlib.h>

/*
 * Makes room for one more item in an array that grows only through this. It doubles whenever the
 * count is a power of two, so no capacity need be kept. Returns NULL as realloc() does.
 */
static inline void *array_with_room(void *items, size_t count, size_t item_bytes)
{
	if (count & (count - 1))
		return items;
	return reallocarray(items, count ? 2 * count : 1, item_bytes);
}

#endif
