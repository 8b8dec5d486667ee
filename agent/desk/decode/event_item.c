// SPDX-License-Identifier: MIT
#include "agent/desk/decode/event_item.h"

#include "proto/base/digits.h"

/* Every tracepoint starts with a u16 type, u8 flags, a u8 count and the task's id. */
#define COMMON_FLAGS_AT	   2
#define COMMON_TID_AT	   4
#define COMMON_BYTES	   8
#define FLAGS_OF_INTERRUPT 0x58 /* A hard one, a soft one or an NMI. */

uint64_t field_number(const struct event_item *item, const struct event_field *field)
{
	uint64_t value;

	return field && !tracepoint_field_number(&field->layout, item->sample.raw, &value) ? value
											   : 0;
}

uint64_t item_number(const struct event_item *item, enum known_field known)
{
	return field_number(item, item->type->format->known[known]);
}

bool item_field(const struct event_item *item, const char *name, uint64_t *value)
{
	const struct event_field *field = event_type_field(item->type, name);

	return field && !tracepoint_field_number(&field->layout, item->sample.raw, value);
}

static struct span field_bytes(const struct event_item *item, const struct event_field *field)
{
	return field ? event_field_bytes(field, item->sample.raw) : (struct span){ NULL, 0 };
}

struct span item_bytes(const struct event_item *item, enum known_field known)
{
	return field_bytes(item, item->type->format->known[known]);
}

struct span item_field_bytes(const struct event_item *item, const char *name)
{
	return field_bytes(item, event_type_field(item->type, name));
}

uint32_t tracepoint_tid(const struct event_item *item)
{
	struct span raw = item->sample.raw;

	return raw.bytes >= COMMON_BYTES ? load_le32(raw.data + COMMON_TID_AT) : 0;
}

bool tracepoint_in_interrupt(const struct event_item *item)
{
	struct span raw = item->sample.raw;

	return raw.bytes >= COMMON_BYTES && raw.data[COMMON_FLAGS_AT] & FLAGS_OF_INTERRUPT;
}

char *spell_dev_t(char *at, uint64_t dev)
{
	at = spell_decimal(at, (uint32_t)dev >> KERNEL_MINOR_BITS, 0);
	*at++ = ':';
	return spell_decimal(at, dev & ((1u << KERNEL_MINOR_BITS) - 1), 0);
}

bool item_device(const struct event_item *item, char name[DEVICE_NAME_SIZE])
{
	const struct event_format *format = item->type->format;
	struct span text;
	char *end = name;

	if (item->kind != ITEM_SAMPLE || !format || !item->sample.raw.bytes)
		return false;
	text = item_bytes(item, KNOWN_DEVICE);
	if (text.bytes && format->known[KNOWN_DEVICE]->style == STYLE_DEV_T) {
		end = spell_dev_t(name, item_number(item, KNOWN_DEVICE));
	} else if (text.bytes && text.data[0]) {
		end += MIN(text.bytes, DEVICE_NAME_SIZE - 1);
		memcpy(name, text.data, (size_t)(end - name));
	} else if (format->known[KNOWN_ADAPTER_NR]) {
		end = spell_decimal(spell_text(name, "i2c-"), item_number(item, KNOWN_ADAPTER_NR),
				    0);
	} else if (format->known[KNOWN_CTRL_ID]) {
		end = spell_decimal(spell_text(name, "nvme"), item_number(item, KNOWN_CTRL_ID), 0);
	}
	*end = '\0';
	return name[0];
}
