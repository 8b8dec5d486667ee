// SPDX-License-Identifier: MIT
#include "agent/cli/options/config_file.h"

#include <errno.h>
#include <stdlib.h>

#include "platform/fs/file.h"
#include "platform/process/machine.h"
#include "proto/base/config.h"
#include "proto/base/text.h"

#define MAX_FILE_BYTES MIB

static enum status parse_path(const struct option *option, const char *text, void *field)
{
	if (*(const char **)field)
		return misuse("--config: got a second file, \"%s\"; give only one", text);
	return option_text(option, text, field);
}

const struct option config_options[] = {
	{ "config", 0, "FILE", "read options from FILE, as lines of KEY = VALUE", parse_path,
	  OPTION_ALL_FIELDS },
	{ 0 },
};

static bool is_overridden(const struct option_table *tables, const struct operands *found,
			  const char *key)
{
	bool goes_with_event = !strcmp(key, "filter") || !strcmp(key, "optional");
	struct option_place place = option_find(tables, goes_with_event ? "event" : key, 0);

	return place.option && place.option != config_options &&
	       found->typed[place.table] & place.bit;
}

static enum status apply(const struct config_entry *entry, const struct option_table *tables,
			 struct operands *found)
{
	struct option_place place = option_find(tables, entry->key, 0);
	const struct option *option = place.option;
	const char *value = entry->has_value ? entry->value : NULL;
	bool on = true;

	if (!option) {
		say("there is no key \"%s\"", entry->key);
		hint_nearest(option_nearest(tables, entry->key).best);
		return STATUS_USAGE;
	}
	if (is_overridden(tables, found, entry->key))
		return STATUS_OK;
	if (!value && option_needs_value(option))
		return misuse("%s needs a value: %s = %s", entry->key, entry->key, option->value);
	if (value && !option_needs_value(option) && config_parse_switch(value, &on))
		value = NULL;
	if (value && !option->value)
		return misuse("%s: got \"%s\", expected yes or no", entry->key, value);
	if (!on) {
		if (option->parse == option_flag)
			*(bool *)place.field = false;
		return STATUS_OK;
	}
	found->given[place.table] = option;
	if (value && !(value = strdup(value)))
		return fail("out of memory");
	return option->parse(option, value, place.field);
}

/* This is no mistake in the settings, so a service manager should try again later in the boot. */
static enum status lacks_machine_id(int error)
{
	return fail("%%m needs the machine id in " MACHINE_ID_PATH ": %s; "
		    "systemd-machine-id-setup makes one, or use %%H",
		    error == -ENODATA	? "it is empty or uninitialized"
		    : error == -EBADMSG ? "it is not 32 hexadecimal digits"
					: error_text(error));
}

enum status config_file_apply(const char *path, const struct option_table *tables,
			      struct operands *found)
{
	struct config_reader reader;
	struct config_entry entry;
	struct identity machine;
	enum status status = STATUS_OK;
	size_t bytes;
	char *text, id[MACHINE_ID_SIZE];
	int error;

	if (!path)
		return STATUS_OK;
	error = path_load(path, MAX_FILE_BYTES, &text, &bytes);
	if (error)
		return misuse("--config: cannot read %s: %s", path,
			      error == -EFBIG ? "it passes the limit of 1 MiB" : error_text(error));
	if (!bytes)
		say("%s is empty, so it sets nothing", path);
	machine_names(&machine);
	error = machine_id(id);
	reader = (struct config_reader){ text, text + bytes, machine.host, error ? NULL : id, 0 };
	for (enum config_result result;
	     !status && (result = config_next(&reader, &entry)) != CONFIG_END;) {
		messages_locate(path, reader.line);
		if (result == CONFIG_ENTRY)
			status = apply(&entry, tables, found);
		else if (result == CONFIG_NO_MACHINE_ID)
			status = lacks_machine_id(error);
		else
			status = misuse("%s", config_error_text(result));
	}
	messages_locate(NULL, 0);
	free(text);
	return status;
}
