// SPDX-License-Identifier: MIT
#include "agent/desk/decode/tlp_decoder.h"

#include <stdlib.h>

enum status tlp_decoder_open(struct tlp_decoder **opened, const struct capture *capture,
			     const struct selection *selection)
{
	struct tlp_decoder *decoder = *opened = calloc(1, sizeof(*decoder));

	if (!decoder)
		return fail("out of memory");
	decoder->selection = selection;
	decoder->slice = slice_info_of(capture);
	if (!(decoder->slice.flags & SLICE_UNPAIRED))
		decoder->paired_traits = TLP_IS_NON_POSTED | TLP_IS_COMPLETION;
	decoder->ptt.capture = capture;
	decoder->ptt.clock = selection->clock;
	return pci_names_load(&decoder->names, capture);
}

enum status tlp_decoder_take(struct tlp_decoder *decoder, const struct piece *piece)
{
	enum status status = ptt_reader_take(&decoder->ptt, piece);

	pairing_break(&decoder->pairing, decoder->ptt.broken, decoder->on_break, decoder->context);
	return status ? status : pairing_status(&decoder->pairing);
}

void tlp_decoder_close(struct tlp_decoder *decoder)
{
	if (!decoder)
		return;
	pairing_free(&decoder->pairing);
	pci_names_free(&decoder->names);
	free(decoder);
}
