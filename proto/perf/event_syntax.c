// SPDX-License-Identifier: MIT
#include "proto/perf/event_syntax.h"

#include <errno.h>

#include "proto/base/text.h"

#define NAME_ENDS "/,{}= \t"

static int refuse(struct event_syntax *syntax, const char *problem)
{
	syntax->problem = problem;
	return -EINVAL;
}

static bool accept(struct event_syntax *syntax, char c)
{
	if (*syntax->at != c)
		return false;
	syntax->at++;
	return true;
}

static void skip_spaces(struct event_syntax *syntax)
{
	syntax->at += strspn(syntax->at, " \t");
}

/* Appends the next length characters to word. */
static int take(struct event_syntax *syntax, size_t length, char *word, size_t word_size)
{
	size_t used = strlen(word);

	if (length >= word_size - used)
		return refuse(syntax, "this word is too long");
	memcpy(word + used, syntax->at, length);
	word[used + length] = '\0';
	syntax->at += length;
	return 0;
}

static int take_modifiers(struct event_syntax *syntax, char *modifiers, size_t size)
{
	bool promised = accept(syntax, ':');
	size_t length = strcspn(syntax->at, NAME_ENDS);

	if (strspn(syntax->at, EVENT_MODIFIERS) != length || (promised && !length))
		return refuse(syntax, "expected modifiers, out of " EVENT_MODIFIERS);
	return take(syntax, length, modifiers, size);
}

static int take_term(struct event_syntax *syntax, struct event_term *term)
{
	int error;

	*term = (struct event_term){ 0 };
	skip_spaces(syntax);
	error = take(syntax, strcspn(syntax->at, NAME_ENDS), term->name, sizeof(term->name));
	if (error || !term->name[0])
		return error ? error : refuse(syntax, "expected a term");
	skip_spaces(syntax);
	if (!accept(syntax, '='))
		return 0;
	skip_spaces(syntax);
	error = take(syntax, strcspn(syntax->at, NAME_ENDS), term->value, sizeof(term->value));
	skip_spaces(syntax);
	return error || term->value[0] ? error : refuse(syntax, "expected a value after \"=\"");
}

int event_syntax_terms(struct event_syntax *syntax, struct event_spec *spec)
{
	int error;

	do {
		if (spec->term_count == EVENT_MAX_TERMS)
			return refuse(syntax, "an event takes at most 24 terms");
		error = take_term(syntax, &spec->terms[spec->term_count++]);
	} while (!error && accept(syntax, ','));
	return error;
}

bool event_syntax_is_probe(const char *name)
{
	static const char *const kinds[] = { "[ku]probe:*", "[ku]retprobe:*", "mem:*", NULL };

	return any_glob_matches(kinds, name);
}

static size_t probe_name_length(const char *name)
{
	const char *at = strchr(name, ':') + 1;
	size_t access;

	if (name[0] == 'u') {
		at += strcspn(at, ":,{}");
		at += *at == ':';
	}
	at += strcspn(at, ":" NAME_ENDS);
	if (name[0] != 'm')
		return (size_t)(at - name);
	if (at[0] == '/' && at[1] >= '0' && at[1] <= '9')
		at += 1 + strcspn(at + 1, ":" NAME_ENDS);
	access = *at == ':' ? strcspn(at + 1, ":" NAME_ENDS) : 0;
	if (access && strspn(at + 1, EVENT_MODIFIERS) < access)
		at += 1 + access;
	return (size_t)(at - name);
}

/* In "a:b", b is the event's half of a tracepoint unless it reads as modifiers. */
static size_t name_length(const char *at)
{
	size_t first = strcspn(at, ":" NAME_ENDS), second;

	if (event_syntax_is_probe(at))
		return probe_name_length(at);
	if (at[first] != ':')
		return first;
	second = strcspn(at + first + 1, ":" NAME_ENDS);
	return strspn(at + first + 1, EVENT_MODIFIERS) >= second ? first : first + 1 + second;
}

static int take_event(struct event_syntax *syntax, struct event_spec *spec)
{
	const char *start = syntax->at;
	int error = take(syntax, name_length(start), spec->name, sizeof(spec->name));

	if (!error && !spec->name[0])
		return refuse(syntax, "expected an event");
	if (!error && accept(syntax, '/')) {
		if (*syntax->at && *syntax->at != '/')
			error = event_syntax_terms(syntax, spec);
		if (!error && !accept(syntax, '/'))
			return refuse(syntax, "expected \"/\" to end the terms");
	}
	if (!error)
		error = take_modifiers(syntax, spec->modifiers, sizeof(syntax->group_modifiers));
	if (!error)
		memcpy(spec->text, start,
		       MIN((size_t)(syntax->at - start), sizeof(spec->text) - 1));
	return error;
}

/* The group's modifiers come last but apply to every member, so they are read ahead. */
static int open_group(struct event_syntax *syntax)
{
	const char *members = syntax->at, *end = strchr(members, '}');
	int error;

	if (!end)
		return refuse(syntax, "this group has no \"}\"");
	syntax->at = end + 1;
	syntax->group_modifiers[0] = '\0';
	error = take_modifiers(syntax, syntax->group_modifiers, sizeof(syntax->group_modifiers));
	if (!error)
		syntax->at = members;
	syntax->in_group = true;
	return error;
}

int event_syntax_next(struct event_syntax *syntax, struct event_spec *spec)
{
	int error = 0;

	*spec = (struct event_spec){ .follows = syntax->in_group };
	skip_spaces(syntax);
	if (!*syntax->at && !syntax->expects_more)
		return 0;
	if (!syntax->in_group && accept(syntax, '{'))
		error = open_group(syntax);
	skip_spaces(syntax);
	if (error || take_event(syntax, spec))
		return -EINVAL;

	skip_spaces(syntax);
	if (syntax->in_group) {
		memcpy(spec->modifiers + strlen(spec->modifiers), syntax->group_modifiers,
		       strlen(syntax->group_modifiers) + 1);
		if (accept(syntax, '}')) {
			syntax->in_group = false;
			syntax->at += strcspn(syntax->at, NAME_ENDS);
			skip_spaces(syntax);
		}
	}
	syntax->expects_more = accept(syntax, ',');
	if (!syntax->expects_more && *syntax->at)
		return refuse(syntax, "expected \",\" before another event");
	return 1;
}
