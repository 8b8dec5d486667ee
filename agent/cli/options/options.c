// SPDX-License-Identifier: MIT
#include "agent/cli/options/options.h"

#include <stdio.h>
#include <stdlib.h>

#include "agent/cli/options/config_file.h"
#include "agent/cli/options/help.h"
#include "platform/process/child.h"

struct parser {
	const struct command *command;
	const struct option_table *tables;
	char **next;
	struct operands found;
};

bool option_needs_value(const struct option *option)
{
	return option->value && option->value[0] != '[';
}

struct option_place option_find(const struct option_table *tables, const char *name, char letter)
{
	for (size_t i = 0; tables[i].options; i++) {
		uint64_t bit = 1;

		for (const struct option *option = tables[i].options; option->name;
		     option++, bit <<= 1)
			if (name ? !strcmp(name, option->name) : option->letter == letter)
				return (struct option_place){
					option, (char *)tables[i].settings + option->offset, i, bit
				};
	}
	return (struct option_place){ 0 };
}

struct nearest option_nearest(const struct option_table *tables, const char *name)
{
	struct nearest nearest = { .word = name };

	for (; tables->options; tables++)
		for (const struct option *option = tables->options; option->name; option++)
			if (option->topic != TOPIC_UNLISTED)
				nearest_offer(&nearest, option->name);
	return nearest;
}

static const struct option *find(struct parser *parser, const char *name, char letter, void **field)
{
	struct option_place place = option_find(parser->tables, name, letter);

	*field = place.field;
	parser->found.given[place.table] = place.option;
	parser->found.typed[place.table] |= place.bit;
	return place.option;
}

static enum status refuse_unknown(const struct parser *parser, const char *dashes, const char *name)
{
	struct nearest nearest = option_nearest(parser->tables, name);

	say("%s has no option %s%s", parser->command->name, dashes, name);
	if (nearest.best[0])
		hint("did you mean --%s?", nearest.best);
	else
		hint("see auxtap %s --help", parser->command->name);
	return STATUS_USAGE;
}

static enum status apply(struct parser *parser, const struct option *option, const char *value,
			 void *field)
{
	if (value && !option->value)
		return misuse("--%s takes no value, but got \"%s\"", option->name, value);
	if (!value && option_needs_value(option)) {
		if (!*parser->next)
			return misuse("--%s needs a value: --%s %s", option->name, option->name,
				      option->value);
		value = *parser->next++;
	}
	return option->parse(option, value, field);
}

static enum status parse_long(struct parser *parser, const char *word)
{
	const char *equals = strchrnul(word, '=');
	const struct option *option;
	char name[64];
	void *field;

	snprintf(name, sizeof(name), "%.*s", (int)(equals - word), word);
	option = find(parser, name, 0, &field);
	if (!option)
		return refuse_unknown(parser, "--", name);
	return apply(parser, option, *equals ? equals + 1 : NULL, field);
}

static enum status parse_letters(struct parser *parser, const char *letters)
{
	enum status status = STATUS_OK;

	for (; *letters && !status; letters++) {
		void *field;
		const struct option *option = find(parser, NULL, *letters, &field);

		if (!option)
			return refuse_unknown(parser, "-", letters);
		if (option->value)
			return apply(parser, option, letters[1] ? letters + 1 : NULL, field);
		status = apply(parser, option, NULL, field);
	}
	return status;
}

enum status options_parse(const struct command *command, const struct option_table *tables,
			  int argc, char **argv, struct operands *operands)
{
	struct parser parser = { command, tables, argv + 1, { .words = argv + 1 } };
	struct operands *found = &parser.found;
	enum status status = STATUS_OK;

	while (!status && parser.next < argv + argc) {
		char *word = *parser.next++;

		if (!strcmp(word, "--"))
			break;
		if (!strcmp(word, "--help") || !strcmp(word, "-h"))
			process_exit((int)help_show_command(command, tables));
		if (starts_with(word, "--")) {
			status = parse_long(&parser, word + 2);
		} else if (word[0] == '-' && word[1]) {
			status = parse_letters(&parser, word + 1);
		} else {
			found->words[found->count++] = word;
			if (command->runs_command)
				break;
		}
	}
	found->before_dashes = found->count;
	while (parser.next < argv + argc)
		found->words[found->count++] = *parser.next++;
	found->words[found->count] = NULL;
	for (const struct option_table *table = tables; table->options && !status; table++)
		if (table->options == config_options)
			status = config_file_apply(*(const char **)table->settings, tables, found);

	if (operands)
		*operands = *found;
	else if (!status && found->count)
		return misuse("%s takes only options, but got \"%s\"; see auxtap %s --help",
			      command->name, found->words[0], command->name);
	return status;
}
