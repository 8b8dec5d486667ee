// SPDX-License-Identifier: MIT
/* A ring file, as each of the captures that it holds. */
#include "proto/format/ring_image.h"
#include "tests/fuzz/harness.h"

static int count_bytes(void *context, struct span bytes)
{
	uint8_t *copy = malloc(bytes.bytes + 1);

	/* The sanitizer checks that all of them may be read. */
	if (bytes.bytes)
		memcpy(copy, bytes.data, bytes.bytes);
	free(copy);
	*(size_t *)context += bytes.bytes;
	return 0;
}

void fuzz(struct span input)
{
	uint8_t *image = with_mended_sums(input);

	for (enum ring_image_part part = 0; part <= RING_IMAGE_HISTORY; part++) {
		size_t bytes = 0;

		ring_image_unroll((struct span){ image, input.bytes }, part,
				  (struct byte_sink){ count_bytes, &bytes });
		assert(bytes <= 2 * input.bytes + FRAME_HEADER_BYTES);
	}
	free(image);
}
