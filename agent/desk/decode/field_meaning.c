// SPDX-License-Identifier: MIT
#include "agent/desk/decode/field_meaning.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "proto/base/cpu_set.h"
#include "proto/base/text.h"

#define IPV4_BYTES  4
#define IPV6_BYTES  16
#define IPV6_GROUPS 8
#define FAMILY_IPV4 2
#define FAMILY_IPV6 10

PRINTF_LIKE(2) static void put_format(struct packer *out, const char *format, ...)
{
	char text[sizeof(struct short_text)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	put_bytes(out, text, strlen(text));
}

static void put_span(struct packer *out, struct span text)
{
	if (text.bytes)
		put_bytes(out, text.data, text.bytes);
}

static void put_ipv4(struct packer *out, const uint8_t *at)
{
	put_format(out, "%u.%u.%u.%u", at[0], at[1], at[2], at[3]);
}

/* As in RFC 5952: the first of the longest runs of two or more zero groups becomes "::". */
static void put_ipv6(struct packer *out, const uint8_t *at)
{
	static const uint8_t mapped[IPV6_BYTES - IPV4_BYTES] = { [10] = 0xff, 0xff };
	size_t run = 0, longest = 1, start = IPV6_GROUPS;

	if (!memcmp(at, mapped, sizeof(mapped))) {
		put_format(out, "::ffff:");
		put_ipv4(out, at + sizeof(mapped));
		return;
	}
	for (size_t i = 0; i < IPV6_GROUPS; i++) {
		run = load_le16(at + 2 * i) ? 0 : run + 1;
		if (run > longest) {
			longest = run;
			start = i + 1 - run;
		}
	}
	for (size_t i = 0; i < IPV6_GROUPS; i++) {
		if (i == start)
			put_format(out, "::");
		else if (i < start || i >= start + longest)
			put_format(out, "%s%x", i && i != start + longest ? ":" : "",
				   at[2 * i] << 8 | at[2 * i + 1]);
	}
}

/* A struct sockaddr_in or sockaddr_in6. */
static void put_socket_address(struct packer *out, struct span bytes)
{
	struct cursor cursor = cursor_over(bytes);
	uint16_t family = take_u16(&cursor), port = __builtin_bswap16(take_u16(&cursor));

	if (family == FAMILY_IPV4 && cursor.left >= IPV4_BYTES) {
		put_ipv4(out, cursor.at);
		put_format(out, ":%u", port);
	} else if (family == FAMILY_IPV6 && cursor.left >= sizeof(uint32_t) + IPV6_BYTES) {
		put_u8(out, '[');
		put_ipv6(out, cursor.at + sizeof(uint32_t));
		put_format(out, "]:%u", port);
	}
}

/* Each x of the pattern stands for a byte in hex. */
static void put_pattern(struct packer *out, const char *pattern, struct span bytes)
{
	struct cursor cursor = cursor_over(bytes);

	for (; *pattern; pattern++) {
		if (*pattern == 'x')
			put_format(out, "%02x", take_u8(&cursor));
		else
			put_u8(out, (uint8_t)*pattern);
	}
	if (cursor.overrun)
		out->bytes = 0;
}

/* The bytes are one little-endian number, of any length. */
static void put_hex_number(struct packer *out, struct span bytes)
{
	size_t left = bytes.bytes;

	while (left > 1 && !bytes.data[left - 1])
		left--;
	put_format(out, "0x%x", bytes.data[--left]);
	while (left)
		put_format(out, "%02x", bytes.data[--left]);
}

static void put_hex_list(struct packer *out, struct span bytes, size_t element_bytes)
{
	for (struct cursor cursor = cursor_over(bytes); cursor.left >= element_bytes;) {
		put_u8(out, out->bytes ? ',' : '[');
		put_hex_number(out, take_span(&cursor, element_bytes));
	}
	if (out->bytes)
		put_u8(out, ']');
}

static void put_cpus(struct packer *out, struct span bytes)
{
	struct cpu_set cpus = { 0 };
	char text[FIELD_MEANING_SIZE];

	for (size_t i = sizeof(cpus); i < bytes.bytes; i++)
		if (bytes.data[i])
			return;
	memcpy(&cpus, bytes.data, MIN(bytes.bytes, sizeof(cpus)));
	if (!cpu_set_count(&cpus))
		put_format(out, "none");
	else if (!ends_with(cpu_set_text(&cpus, text, sizeof(text)), "..."))
		put_bytes(out, text, strlen(text));
}

static void put_symbolic(struct packer *out, const struct value_names *names, uint64_t value)
{
	for (size_t i = 0; i < names->count && !(value & ~names->mask) && !out->bytes; i++)
		if (names->entries[i].value == value)
			put_span(out, names->entries[i].name);
	if (!out->bytes)
		put_span(out, names->if_unnamed);
}

/* As in the kernel, an earlier name takes its bits from later ones. What is left over is in hex. */
static void put_flags(struct packer *out, const struct value_names *names, uint64_t value)
{
	bool has_suffix = value & names->suffix_mask;
	uint64_t left = value & ~names->suffix_mask;

	if (!(value & names->mask))
		put_span(out, names->if_zero);
	for (size_t i = 0; i < names->count && left; i++) {
		uint64_t bits = names->entries[i].value;

		if (!bits || (left & names->mask & bits) != bits)
			continue;
		if (out->bytes)
			put_u8(out, '|');
		put_span(out, names->entries[i].name);
		left &= ~bits;
	}
	if (left || !out->bytes)
		put_format(out, "%s%#" PRIx64, out->bytes ? "|" : "", left);
	if (has_suffix)
		put_span(out, names->suffix);
}

/* A marker's text ends with a newline, which is no part of what it says. */
static void put_line(struct packer *out, struct span text)
{
	text.bytes = strnlen((const char *)text.data, text.bytes);
	text.bytes -= text.bytes && text.data[text.bytes - 1] == '\n';
	put_span(out, text);
}

static void put_bytes_meaning(struct packer *out, const struct event_field *field,
			      struct span bytes)
{
	switch (field->use) {
	case USE_SYMBOL:
	case USE_HEX:
		if (field->style == STYLE_LIST)
			put_hex_list(out, bytes, field->element_bytes);
		else if (field->style == STYLE_NUMBER)
			put_hex_number(out, bytes);
		break;
	case USE_TEXT:
		if (field->style == STYLE_BYTES || field->style == STYLE_TEXT)
			put_line(out, bytes);
		break;
	case USE_IPV4:
		if (bytes.bytes >= IPV4_BYTES)
			put_ipv4(out, bytes.data);
		break;
	case USE_IPV6:
		if (bytes.bytes >= IPV6_BYTES)
			put_ipv6(out, bytes.data);
		break;
	case USE_SOCKET_ADDRESS:
		put_socket_address(out, bytes);
		break;
	case USE_MAC:
		put_pattern(out, "x:x:x:x:x:x", bytes);
		break;
	case USE_UUID:
		put_pattern(out, "xxxx-xx-xx-xx-xxxxxx", bytes);
		break;
	case USE_BITMASK:
		put_hex_number(out, bytes);
		break;
	case USE_CPU_MASK:
		put_cpus(out, bytes);
		break;
	default:
		break;
	}
}

/* Returns the number as the print fmt takes it, which may be signed where the field is not. */
static bool signed_value(const struct event_field *field, uint64_t value, int64_t *number)
{
	bool is_int = field->use == USE_INT && field->layout.bytes == sizeof(int32_t);

	*number = is_int ? (int32_t)value : (int64_t)value;
	return is_int || field->layout.is_signed;
}

/*
 * Any pointer to the very start of a kernel symbol gets its name. One into the middle of a symbol
 * gets it only if the field is known to hold an address of code.
 */
static void put_function(struct packer *out, const struct event_item *item,
			 const struct event_field *field, uint64_t address)
{
	bool is_user =
		field->role == ROLE_PROBED_CODE && item->sample.cpu_mode == PERF_RECORD_MISC_USER;
	struct code_place place;

	if (!item->symbols || !address)
		return;
	place = is_user ? symbols_in_process(item->symbols, item->sample.pid, address)
			: symbols_in_kernel(item->symbols, address);
	if (!place.function->name ||
	    (place.offset && field->use != USE_SYMBOL && field->role != ROLE_PROBED_CODE))
		return;
	put_bytes(out, place.function->name, strlen(place.function->name));
	if (place.offset)
		put_format(out, "+0x%" PRIx64, place.offset);
}

static const struct value_names *names_of(const struct event_item *item,
					  const struct event_field *field)
{
	uint64_t guard;

	if (!field->guard)
		return field->names;
	if (tracepoint_field_number(&field->guard->layout, item->sample.raw, &guard))
		return NULL;
	return guard == field->guard_value ? field->names : field->other_names;
}

static void put_number_meaning(struct packer *out, const struct event_item *item,
			       const struct event_field *field, uint64_t value)
{
	const struct value_names *names = names_of(item, field);
	char name[KERNEL_NAME_SIZE];
	int64_t number;
	bool is_negative = signed_value(field, value, &number) && number < 0;

	if (names) {
		value = event_field_key(field, value);
		(field->use == USE_FLAGS ? put_flags : put_symbolic)(out, names, value);
	}
	if (out->bytes)
		return;
	/* Much kernel code returns -1 for any failure, so only a system call's -1 is -EPERM. */
	if (is_negative &&
	    (field->role == ROLE_CALL_RESULT || (field->role == ROLE_ERROR && number != -1)) &&
	    error_name(-(uint64_t)number, name))
		put_format(out, "-%s", name);
	else if ((field->role == ROLE_CALL && item_call_name(item, value, name)) ||
		 (field->role == ROLE_NATIVE_CALL &&
		  system_call_name(item->type->arch, value, name)))
		put_format(out, "%s", name);
	else if (field->use == USE_OCTAL)
		put_format(out, "%#" PRIo64, value);
	else if (field->use == USE_CHARACTER && value > ' ' && value <= '~')
		put_u8(out, (uint8_t)value);
	else if (is_negative && !field->layout.is_signed)
		put_format(out, "%" PRId64, number);
}

bool field_meaning(const struct event_item *item, const struct event_field *field,
		   char text[FIELD_MEANING_SIZE])
{
	struct span bytes = event_field_bytes(field, item->sample.raw);
	struct packer out = packer_over(text, FIELD_MEANING_SIZE - 1);
	uint64_t value;

	if (!tracepoint_field_number(&field->layout, item->sample.raw, &value)) {
		if (field->style == STYLE_POINTER || field->use == USE_SYMBOL)
			put_function(&out, item, field, value);
		else if (field->style == STYLE_NUMBER)
			put_number_meaning(&out, item, field, value);
	}
	if (bytes.bytes && !out.bytes)
		put_bytes_meaning(&out, field, bytes);
	text[packer_span(&out).bytes] = '\0';
	return text[0];
}

bool item_meaning(const struct event_item *item, const char *name, char text[FIELD_MEANING_SIZE])
{
	const struct event_field *field = event_type_field(item->type, name);
	uint64_t value;

	text[0] = '\0';
	if (field && field_meaning(item, field, text))
		return true;
	if (field && !tracepoint_field_number(&field->layout, item->sample.raw, &value))
		snprintf(text, FIELD_MEANING_SIZE,
			 field->layout.is_signed ? "%" PRId64 : "%" PRIu64, value);
	return false;
}

bool item_call_name(const struct event_item *item, uint64_t number, char name[KERNEL_NAME_SIZE])
{
	const char *arch = item->type->arch;

	if (item->abi == ABI_CHANGING)
		return system_call_name(arch, number, name) && starts_with(name, "execve");
	if (item->abi == ABI_ARM_ON_ARM64)
		arch = "arm";
	else if (item->abi != ABI_64_BITS && strstr(arch, "64"))
		return false;
	return system_call_name(arch, number, name);
}
