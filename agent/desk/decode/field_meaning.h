/* SPDX-License-Identifier: MIT */
/* A tracepoint's fields as the kernel means them: "NET_RX", "127.0.0.1", "R+", "openat", "-EIO". */
#ifndef AUXTAP_AGENT_DESK_DECODE_FIELD_MEANING_H
#define AUXTAP_AGENT_DESK_DECODE_FIELD_MEANING_H

#include "agent/desk/decode/event_item.h"
#include "proto/perf/kernel_names.h"

#define FIELD_MEANING_SIZE 1024

/*
 * Returns false if the raw value is all that is known, or if the meaning does not fit. The text
 * comes from the capture, and may hold any bytes.
 */
bool field_meaning(const struct event_item *item, const struct event_field *field,
		   char text[FIELD_MEANING_SIZE]);
/* The same, by the field's name. Where the meaning of a number is not known, text has its digits.
 */
bool item_meaning(const struct event_item *item, const char *name, char text[FIELD_MEANING_SIZE]);

/*
 * Names a system call of the item's task. A 32-bit task on a 64-bit kernel has other numbers, so
 * this returns false until the capture has shown which kind the task is.
 */
bool item_call_name(const struct event_item *item, uint64_t number, char name[KERNEL_NAME_SIZE]);

#endif
