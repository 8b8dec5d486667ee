// SPDX-License-Identifier: MIT
#include "agent/desk/decode/event_item.h"

#include "proto/base/digits.h"

uint64_t item_number(const struct event_item *item, enum known_field known)
{
	const struct event_field *field = item->type->format->known[known];
	uint64_t value;

	return field && !tracepoint_field_number(&field->layout, item->sample.raw, &value) ? value
											   : 0;
}

bool item_field(const struct event_item *item, const char *name, uint64_t *value)
{
	const struct event_field *field = event_type_field(item->type, name);

	return field && !tracepoint_field_number(&field->layout, item->sample.raw, value);
}

struct span item_bytes(const struct event_item *item, enum known_field known)
{
	const struct event_field *field = item->type->format->known[known];

	return field ? event_field_bytes(field, item->sample.raw) : (struct span){ NULL, 0 };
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
