/* SPDX-License-Identifier: MIT */
/* Looks on this machine for an image's symbols, and takes only those that are surely its own. */
#ifndef AUXTAP_AGENT_DESK_SYMBOLS_IMAGE_SEARCH_H
#define AUXTAP_AGENT_DESK_SYMBOLS_IMAGE_SEARCH_H

#include "agent/desk/symbols/image.h"
#include "agent/store/capture.h"

struct image_search {
	const struct capture *capture;
	const char *symfs; /* Or NULL. */
	/* Where the traced kernel had one of its symbols. The address is 0 if that is not known. */
	char landmark[sizeof("_stext")];
	uint64_t landmark_address;
};

/* Sets the state of an image that is unread, and fills its table. */
void image_read(struct image *image, const struct image_search *search);

#endif
