// SPDX-License-Identifier: MIT
#include "agent/node/device/listing.h"

#include <stdio.h>

#include "agent/base/json.h"
#include "agent/node/device/match.h"
#include "agent/node/device/tracefs.h"
#include "proto/base/text.h"

#define NAME_COLUMNS 36

struct listing {
	const struct device *devices;
	struct writer *out;
	struct json *json; /* NULL for text. */
	char system[DEVPATH_NAME_SIZE];
};

static void end_system(struct listing *listing)
{
	if (listing->json && listing->system[0]) {
		json_end_array(listing->json);
		json_end_object(listing->json);
	}
}

static void begin_system(struct listing *listing, const char *system)
{
	end_system(listing);
	text_copy(listing->system, sizeof(listing->system), system);
	if (listing->json) {
		json_begin_object(listing->json, NULL);
		json_string(listing->json, "name", system);
		json_begin_array(listing->json, "tracepoints");
	} else {
		write_string(listing->out, "\n");
		write_printable(listing->out, system, 0);
		write_string(listing->out, "\n");
	}
}

static void write_row(struct writer *out, const char *name, const struct match *match)
{
	write_string(out, "  ");
	write_printable(out, name, NAME_COLUMNS);
	write_string(out, " ");
	write_printable(out, match->filter[0] ? match->filter : "cannot be narrowed; left out", 0);
	if (match->covers) {
		write_string(out, "  (covers all of ");
		write_printable(out, match->covers, 0);
		write_string(out, ")");
	}
	write_string(out, "\n");
}

static enum status show(const char *name, void *context)
{
	struct listing *listing = context;
	char system[DEVPATH_NAME_SIZE];
	struct match match;
	enum status status;

	if (!devices_own(listing->devices, name))
		return STATUS_OK;
	status = devices_match(listing->devices, name, &match);
	if (status)
		return status;
	snprintf(system, sizeof(system), "%.*s", (int)strcspn(name, ":"), name);
	if (strcmp(system, listing->system) != 0)
		begin_system(listing, system);
	if (!listing->json) {
		write_row(listing->out, name, &match);
		return STATUS_OK;
	}
	json_begin_object(listing->json, NULL);
	json_string(listing->json, "name", name);
	json_string(listing->json, "filter", match.filter[0] ? match.filter : NULL);
	json_string(listing->json, "covers", match.covers);
	json_end_object(listing->json);
	return STATUS_OK;
}

static enum status list_as_json(struct listing *listing)
{
	struct json *json = listing->json;
	enum status status;

	json_begin_object(json, NULL);
	json_begin_array(json, "devices");
	for_each_device(device, listing->devices) {
		json_begin_object(json, NULL);
		json_string(json, "name", device->text);
		json_string(json, "path", device->devpath);
		json_end_object(json);
	}
	json_end_array(json);
	json_begin_array(json, "systems");
	status = tracepoints_visit(EVERY_TRACEPOINT, show, listing);
	end_system(listing);
	json_end_array(json);
	json_end_object(json);
	return status;
}

enum status devices_list(const struct device *devices, bool as_json)
{
	struct json json = { .out = standard_output() };
	struct listing listing = { devices, json.out, as_json ? &json : NULL, "" };
	enum status status = tracefs_require();

	if (status || as_json)
		return status ? status : list_as_json(&listing);
	for_each_device(device, devices) {
		write_printable(listing.out, device->text, 0);
		write_string(listing.out, " is ");
		write_printable(listing.out, device->devpath, 0);
		write_string(listing.out, "\n");
	}
	status = tracepoints_visit(EVERY_TRACEPOINT, show, &listing);
	if (!status && !listing.system[0])
		write_string(listing.out, "No tracepoint of this kernel belongs to it.\n");
	return status;
}
