// SPDX-License-Identifier: MIT
#include "agent/desk/export/tlp_export.h"

#include "agent/desk/decode/tlp_decoder.h"
#include "agent/desk/decode/tlp_row.h"

#define COLUMNS                                                                     \
	"entry,tracer,ticks,time_ns," TLP_COLUMNS ",so,latency_ticks,device,model," \
	"frame,place,frame_ns"

/*
 * This caches the PCI snapshot's entry for the last requester, because consecutive TLPs mostly have
 * the same one.
 */
struct known_device {
	bool asked, found;
	uint16_t id;
	struct pci_function function;
	struct short_text model;
};

static void write_device(struct table *table, const struct tlp_decoder *decoder,
			 struct known_device *known)
{
	uint16_t id = tlp_requester(&decoder->traced.tlp);
	bool named;

	if (!known->asked || known->id != id) {
		known->asked = true;
		known->id = id;
		known->found = pci_names_find(&decoder->names, id, &known->function);
		if (known->found)
			known->model = pci_model_text(&known->function);
	}
	named = known->found && decoder->traced.tlp.type;
	table_text(table, named && known->function.names[0] ? known->function.names : NULL);
	table_word(table, named ? known->model.text : NULL);
}

static void write_row(struct table *table, const struct tlp_decoder *decoder,
		      struct known_device *known)
{
	const struct traced_tlp *traced = &decoder->traced;

	table_number(table, traced->entry);
	table_text(table, traced->tracer->name);
	table_number(table, traced->ticks);
	table_number_if(table, shown_time(decoder->selection, traced->ticks),
			selection_knows_tick(decoder->selection));
	tlp_write_cells(table, &traced->tlp, (struct span){ traced->bytes, traced->tracer->width });
	table_number_if(table, !!(load_le32(traced->bytes) & NARROW_SO),
			traced->tlp.reduced && traced->tlp.type);
	table_number_if(table, tlp_decoder_latency(decoder), tlp_decoder_ends_request(decoder));
	write_device(table, decoder, known);
}

static void write_origin(struct table *table, const struct capture *capture,
			 const struct piece *piece, uint64_t place)
{
	table_number_if(table, piece->seq, !capture->is_perf_data);
	table_number_if(table, place, !capture->is_perf_data);
	table_number_if(table, capture_since_start(capture, piece->time_ns), capture->has_id);
}

enum status tlp_table_export(struct reader *reader, const struct selection *selection,
			     struct table *table)
{
	struct known_device known = { 0 };
	struct tlp_decoder *decoder;
	struct piece piece;
	enum status status = tlp_decoder_open(&decoder, reader_capture(reader), selection);

	table_begin(table, COLUMNS);
	while (!status && !table->out->error && reader_next(reader, &piece)) {
		status = tlp_decoder_take(decoder, &piece);
		for (uint64_t place = 0; tlp_decoder_next(decoder);
		     place += decoder->traced.tracer->width) {
			if (!decoder->selected)
				continue;
			write_row(table, decoder, &known);
			write_origin(table, reader_capture(reader), &piece, place);
		}
	}
	tlp_decoder_close(decoder);
	return status;
}
