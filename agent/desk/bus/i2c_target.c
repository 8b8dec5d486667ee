// SPDX-License-Identifier: MIT
#include "agent/desk/bus/i2c_target.h"

#include "agent/desk/base/i2c_tree.h"
#include "proto/base/text.h"

/* The kernel's enum i2c_slave_event. The first read event brings a byte, and the first write none.
 */
enum target_event {
	READ_REQUESTED,
	WRITE_REQUESTED,
	READ_PROCESSED,
	WRITE_RECEIVED,
	STOP,
};

struct target {
	uint64_t key;
	uint32_t bus;
	bool in_message, is_broken;
	struct event_item start;
	struct i2c_message message;
	uint8_t bytes[I2C_TARGET_MAX_BYTES];
};

struct i2c_targets i2c_targets_for(target_message_handler *handle, void *context)
{
	return (struct i2c_targets){ .handle = handle,
				     .context = context,
				     .rows = KEYED_ROWS(struct target, I2C_MAX_TARGETS) };
}

static void end_message(struct i2c_targets *targets, struct target *target)
{
	if (target->in_message && target->start.selected) {
		target->message.data.data = target->bytes;
		if (target->is_broken || target->start.time_ns < targets->loss_end_ns)
			targets->broken_messages++;
		else
			targets->handle(targets->context, target->bus, &target->start,
					&target->message);
	}
	target->in_message = false;
}

static void begin_message(struct target *target, const struct event_item *item, bool is_read)
{
	target->in_message = true;
	target->is_broken = false;
	target->start = (struct event_item){ .time_ns = item->time_ns,
					     .wall_ns = item->wall_ns,
					     .selected = item->selected };
	target->message = (struct i2c_message){ .address = (uint16_t)target->key,
						.flags = is_read ? I2C_FLAG_READ : 0 };
}

static void add_byte(struct target *target, const struct event_item *item, bool is_read)
{
	struct span byte = item_field_bytes(item, "buf");
	struct i2c_message *message = &target->message;

	if (!target->in_message) {
		begin_message(target, item, is_read);
		target->is_broken = true;
	}
	if (!byte.bytes || is_read != (message->flags == I2C_FLAG_READ)) {
		target->is_broken = true;
		return;
	}
	if (message->data.bytes < sizeof(target->bytes))
		target->bytes[message->data.bytes++] = byte.data[0];
	if (message->length < UINT16_MAX)
		message->length++;
}

void i2c_targets_take(struct i2c_targets *targets, const struct event_item *item)
{
	struct target *target;
	uint64_t event;
	uint32_t bus;

	if (item->kind == ITEM_LOSS)
		targets->loss_end_ns = MAX(targets->loss_end_ns, item->until_ns);
	if (item->kind != ITEM_SAMPLE || !event_type_is(item->type, "i2c_slave:i2c_slave") ||
	    item->type->is_trigger || !item_field(item, "event", &event))
		return;
	bus = (uint32_t)item_number(item, KNOWN_ADAPTER_NR);
	target = keyed_rows_get(&targets->rows,
				i2c_device_key(bus, (uint16_t)item_number(item, KNOWN_ADDR)));
	if (!target)
		return;
	target->bus = bus;
	/* A repeated start ends a message as a stop does. */
	if (event == READ_REQUESTED || event == WRITE_REQUESTED || event == STOP)
		end_message(targets, target);
	if (event == READ_REQUESTED || event == WRITE_REQUESTED)
		begin_message(target, item, event == READ_REQUESTED);
	if (event == READ_REQUESTED || event == READ_PROCESSED || event == WRITE_RECEIVED)
		add_byte(target, item, event != WRITE_RECEIVED);
}

void i2c_targets_close(struct i2c_targets *targets)
{
	struct target *rows = targets->rows.rows;

	for (size_t i = 0; i < targets->rows.count; i++) {
		rows[i].is_broken = true;
		end_message(targets, &rows[i]);
	}
	keyed_rows_free(&targets->rows);
}
