// SPDX-License-Identifier: MIT
#include "agent/desk/decode/tlp_stream.h"

#include <stdlib.h>

enum status tlp_stream_open(struct tlp_stream **opened, const struct capture *capture,
			    const struct selection *selection)
{
	struct tlp_stream *stream = *opened = calloc(1, sizeof(*stream));

	if (!stream)
		return fail("out of memory");
	stream->selection = selection;
	stream->walk.capture = capture;
	stream->walk.clock = selection->clock;
	return pci_names_load(&stream->names, capture);
}

enum status tlp_stream_take(struct tlp_stream *stream, const struct piece *piece)
{
	enum status status = walk_take(&stream->walk, piece);

	pairing_break(&stream->pairing, stream->walk.broken, stream->on_break, stream->context);
	return status ? status : pairing_status(&stream->pairing);
}

void tlp_stream_close(struct tlp_stream *stream)
{
	if (!stream)
		return;
	pairing_free(&stream->pairing);
	pci_names_free(&stream->names);
	free(stream);
}
