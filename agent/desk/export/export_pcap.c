// SPDX-License-Identifier: MIT
/*
 * A packet for each I2C message, in the link type I2C_LINUX: the bus in one byte, the message's
 * flags in four big-endian ones, and then what was on the wire, from the address on.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "agent/base/output_file.h"
#include "agent/desk/bus/i2c_joiner.h"
#include "agent/desk/bus/i2c_target.h"
#include "agent/desk/export/export.h"
#include "proto/base/text.h"

#define PCAP_MAGIC_NS	   0xa1b23c4d
#define PCAP_VERSION_MAJOR 2
#define PCAP_VERSION_MINOR 4
#define PCAP_HEADER_BYTES  24
#define LINKTYPE_I2C_LINUX 209

#define LAST_BUS	    127 /* The top bit marks a packet that is no message. */
#define TEN_BIT_PREFIX	    0xf0
#define PSEUDO_HEADER_BYTES 5
#define MOST_PACKET_BYTES   (PSEUDO_HEADER_BYTES + 2 + UINT16_MAX)
#define RECORD_HEADER_BYTES 16

/*
 * A message is known only at its end, and a reply can be over before its request's caller has woken
 * up. So packets wait for at least this long, and are sorted by their start.
 */
#define ROUND_NS (10 * NS_PER_S)

struct pcap_export {
	struct output_file file;
	struct event_decoder decoder;
	struct i2c_joiner *joiner;
	struct i2c_targets targets;
	struct time_order order;
	uint64_t round_start_ns;
	uint64_t packets, failed, unshown, on_high_bus;
	uint8_t record[RECORD_HEADER_BYTES + MOST_PACKET_BYTES];
};

static void write_record(void *context, const struct ordered_item *item)
{
	struct pcap_export *export = context;

	write_bytes(&export->file.writer, item->data.data, item->data.bytes);
}

/* It began delay_ns after start. Bytes that the capture lacks make it a truncated packet. */
static void add_packet(struct pcap_export *export, uint32_t bus, const struct event_item *start,
		       uint64_t delay_ns, const struct i2c_message *message)
{
	uint64_t stamp_ns = (start->wall_ns ? start->wall_ns : start->time_ns) + delay_ns;
	struct packer record = packer_over(export->record, sizeof(export->record));
	bool is_ten_bit = message->flags & I2C_FLAG_TEN_BIT;
	uint32_t lead_bytes = PSEUDO_HEADER_BYTES + (is_ten_bit ? 2 : 1);
	unsigned int read_bit = message->flags & I2C_FLAG_READ, address = message->address;

	put_u32(&record, (uint32_t)(stamp_ns / NS_PER_S));
	put_u32(&record, (uint32_t)(stamp_ns % NS_PER_S));
	put_u32(&record, lead_bytes + (uint32_t)message->data.bytes);
	put_u32(&record, lead_bytes + (uint32_t)MAX(message->data.bytes, message->length));
	put_u8(&record, (uint8_t)MIN(bus, LAST_BUS));
	put_u32(&record, __builtin_bswap32(message->flags));
	if (is_ten_bit)
		put_u8(&record, (uint8_t)(TEN_BIT_PREFIX | (address >> 8 & 3) << 1 | read_bit));
	put_u8(&record, (uint8_t)(is_ten_bit ? address : address << 1 | read_bit));
	if (message->data.bytes)
		put_bytes(&record, message->data.data, message->data.bytes);
	time_order_add(&export->order, &(struct ordered_item){ .time_ns = start->time_ns + delay_ns,
							       .data = packer_span(&record) });
	export->packets++;
	export->on_high_bus += bus > LAST_BUS;
}

static void take_transaction(void *context, const struct i2c_transaction *transaction)
{
	uint64_t whole_ns = transaction->end_ns - transaction->start.time_ns;
	/* The switching of a mux comes first, and has packets of its own. */
	uint64_t delay_ns =
		transaction->wire_ns ? whole_ns - MIN(transaction->wire_ns, whole_ns) : 0;
	struct pcap_export *export = context;

	if (!transaction->selected)
		return;
	/* The format cannot mark a failure, and the kernel does not say how far the bytes came. */
	if (transaction->outcome != I2C_OK && transaction->outcome != I2C_BAD_PEC &&
	    transaction->outcome != I2C_NO_RESULT) {
		export->failed++;
		return;
	}
	export->unshown += !transaction->message_count;
	for (size_t i = 0; i < transaction->message_count; i++)
		add_packet(export, transaction->bus, &transaction->start, delay_ns,
			   &transaction->messages[i]);
}

static void take_target_message(void *context, uint32_t bus, const struct event_item *start,
				const struct i2c_message *message)
{
	add_packet(context, bus, start, 0, message);
}

static void take_item(void *context, const struct event_item *item)
{
	struct pcap_export *export = context;

	i2c_joiner_take(export->joiner, item);
	i2c_targets_take(&export->targets, item);
	if (item->time_ns >= export->round_start_ns + ROUND_NS) {
		time_order_end_round(&export->order);
		export->round_start_ns = item->time_ns;
	}
}

static void write_file_header(struct writer *out)
{
	uint8_t storage[PCAP_HEADER_BYTES];
	struct packer header = packer_over(storage, sizeof(storage));

	put_u32(&header, PCAP_MAGIC_NS);
	put_u16(&header, PCAP_VERSION_MAJOR);
	put_u16(&header, PCAP_VERSION_MINOR);
	put_u64(&header, 0); /* Reserved. */
	put_u32(&header, MOST_PACKET_BYTES);
	put_u32(&header, LINKTYPE_I2C_LINUX);
	write_bytes(out, storage, sizeof(storage));
}

static bool has_i2c_events(const struct event_decoder *decoder)
{
	for (size_t i = 0; i < decoder->type_count; i++)
		if (event_type_is(&decoder->types[i], "i2c*:*") ||
		    event_type_is(&decoder->types[i], "smbus:*"))
			return true;
	return false;
}

static void say_count(const char *what, uint64_t count)
{
	if (count)
		say("%s: %" PRIu64, what, count);
}

static void warn(const struct pcap_export *export)
{
	event_decoder_warn(&export->decoder);
	say_count("failed transactions, which are left out (dump --pretty shows them)",
		  export->failed);
	say_count("transactions whose messages were not recorded", export->unshown);
	say_count("i2c_slave messages that are left out because a part is missing",
		  export->targets.broken_messages);
	say_count("messages on a bus above 127, which pcap shows as bus 127", export->on_high_bus);
	if (export->targets.rows.overflowed)
		say("i2c_slave messages to all but the first %d addresses are left out",
		    I2C_MAX_TARGETS);
	if (!export->packets)
		say("there is no I2C message to write, so the file has no packets");
}

static enum status convert(struct pcap_export *export, struct reader *reader)
{
	struct piece piece;

	write_file_header(&export->file.writer);
	export->targets = i2c_targets_for(take_target_message, export);
	while (!export->file.writer.error && reader_next(reader, &piece))
		event_decoder_take(&export->decoder, &piece);
	event_decoder_flush(&export->decoder);
	i2c_joiner_flush(export->joiner);
	i2c_targets_close(&export->targets);
	time_order_release(&export->order, UINT64_MAX);
	if (export->targets.rows.out_of_memory)
		return fail("out of memory");
	if (reader_status(reader) == STATUS_FAILED)
		return STATUS_FAILED;
	if (export->file.writer.error)
		return STATUS_OK; /* The commit reports it. */
	warn(export);
	return selection_check_matches(export->decoder.selection);
}

static enum status write_file(struct pcap_export *export, struct reader *reader,
			      const struct export_target *target)
{
	enum status status;

	if (!has_i2c_events(&export->decoder)) {
		say("%s has no I2C events, and --to pcap holds nothing else",
		    export->decoder.capture->name);
		hint("record with --preset i2c, and add -e i2c_slave:i2c_slave for IPMB or MCTP");
		return STATUS_FAILED;
	}
	export->order = (struct time_order){ .deliver = write_record, .context = export };
	export->joiner = i2c_joiner_open(&export->decoder, take_transaction, export);
	if (!export->joiner || !time_order_init(&export->order, TIME_ORDER_BYTES))
		return fail("out of memory");
	status = output_file_open(&export->file, target->path, target->flags);
	if (!status)
		status = convert(export, reader);
	if (!status)
		status = output_file_commit(&export->file);
	output_file_close(&export->file);
	return status;
}

static enum status export_pcap(struct reader *reader, const struct export_target *target)
{
	struct pcap_export *export = calloc(1, sizeof(*export));
	enum status status;

	if (!export)
		return fail("out of memory");
	status = event_decoder_open(&export->decoder, reader_capture(reader), target->selection,
				    take_item, export);
	if (!status)
		status = write_file(export, reader, target);
	time_order_free(&export->order);
	i2c_joiner_close(export->joiner);
	event_decoder_close(&export->decoder);
	free(export);
	return status;
}

const struct export_row pcap_export = {
	.name = "pcap",
	.flags = OUTPUT_BINARY,
	.write = export_pcap,
};
