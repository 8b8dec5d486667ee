/* SPDX-License-Identifier: MIT */
/*
 * Events as perf spells them. This knows the grammar, and nothing of what the words mean.
 *
 *   list  = item {"," item}
 *   item  = event | "{" event {"," event} "}" [":" modifiers]
 *   event = name [":" modifiers] | name "/" [term {"," term}] "/" [[":"] modifiers]
 *   term  = word ["=" value]
 *
 * A name may hold one colon, as a tracepoint's does. These names hold more:
 *
 *   kprobe:FUNCTION  kretprobe:FUNCTION  uprobe:FILE:SYMBOL  uretprobe:FILE:SYMBOL
 *   mem:ADDRESS[/LENGTH][:ACCESS]
 */
#ifndef AUXTAP_PROTO_PERF_EVENT_SYNTAX_H
#define AUXTAP_PROTO_PERF_EVENT_SYNTAX_H

#include "proto/base/bytes.h"

#define EVENT_MAX_TERMS 24
#define EVENT_TEXT_SIZE 256
#define EVENT_MODIFIERS "ukhGHIpPDS"

struct event_term {
	char name[64];
	char value[64]; /* Empty for a bare term. */
};

struct event_spec {
	char text[EVENT_TEXT_SIZE]; /* As typed, without its group's braces and modifiers. */
	char name[EVENT_TEXT_SIZE];
	struct event_term terms[EVENT_MAX_TERMS];
	size_t term_count;
	char modifiers[24]; /* Its own, then its group's. */
	bool follows;	    /* It is in the group of the event before it. */
};

/* Start with only at set. After an error, problem says what is wrong with the text at at. */
struct event_syntax {
	const char *at;
	const char *problem;
	bool in_group, expects_more;
	char group_modifiers[12];
};

/* Returns 1 and fills spec, 0 at the end of the list, or -EINVAL. */
int event_syntax_next(struct event_syntax *syntax, struct event_spec *spec);

/* Whether the name starts as that of a probe or a watchpoint does. */
bool event_syntax_is_probe(const char *name);

/* Adds the terms of a PMU's alias, such as "event=0xcd,umask=1", to spec. Returns 0 or -EINVAL. */
int event_syntax_terms(struct event_syntax *syntax, struct event_spec *spec);

#endif
