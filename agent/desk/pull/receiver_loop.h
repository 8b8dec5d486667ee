/* SPDX-License-Identifier: MIT */
/*
 * A small loop in the node's shell that reads numbered lines and acts only on those whose checksum
 * holds, and on each number once. So no damaged line is ever run, and any may be sent again.
 *
 *   #c SUM NUMBER OCTAL...   a part of a script, which runs when a 0 ends it
 *   #p SUM NUMBER DATA...    for the shell functions V, which checks it, and W, which uses it
 *   #+ - - DATA...           more for the next #p, which saves round trips and processes
 *   #0                       leave
 *
 * To a shell that finds them by mistake these are comments. After any line, an empty one too, the
 * loop repeats its last answer: the number and the script's $r. The function R prints its words
 * twice between marks, which shows damage on the way back.
 */
#ifndef AUXTAP_AGENT_DESK_PULL_RECEIVER_LOOP_H
#define AUXTAP_AGENT_DESK_PULL_RECEIVER_LOOP_H

#include "agent/desk/pull/node_line.h"

#define RECEIVER_MARK	    "%axt"
#define RECEIVER_LINE_CHARS 1000
#define RECEIVER_MAX_LINES  12 /* Under one sum. */
#define RECEIVER_SUM_CHARS  64
/* What is left of a line after its kind, its sum and its number. */
#define RECEIVER_DATA_CHARS (RECEIVER_LINE_CHARS - RECEIVER_SUM_CHARS - 16)

#define SHELL_DIGITS(number) #number
#define SHELL_NUMBER(macro)  SHELL_DIGITS(macro)

struct line_sum {
	char text[RECEIVER_SUM_CHARS + 1];
};

typedef struct line_sum line_summer(struct span text);

enum attempt {
	ATTEMPT_LOST,
	ATTEMPT_DAMAGED,
	ATTEMPT_ANSWERED,
};

/* Start from all zeros, with line set. */
struct receiver_loop {
	struct node_line *line;
	bool launched;
	bool busy;	 /* A script is running, which only Ctrl-C would end. */
	uint32_t number; /* Of the line that awaits its answer. */
	unsigned int tries;
	uint64_t first_try_ns;
	enum attempt attempt;
	char answer[LOG_TEXT_CHARS / 2];
	/* Optional: hears what else R printed, and with checked false, any other text. */
	void (*overhear)(void *context, const char *text, bool checked);
	void *context;
};

/* Finds the shell and starts the loop in it. Call receiver_loop_leave() even if this fails. */
enum status receiver_loop_start(struct receiver_loop *loop);
void receiver_loop_leave(struct receiver_loop *loop);

/* The sum of a line of numbers, as the shell function S checks it. */
line_summer sum_of_numbers;

/*
 * Sends data once, in a line for each of its own. Fails when the tries for its number have used up
 * the line's patience.
 */
enum status receiver_loop_try(struct receiver_loop *loop, char kind, line_summer *sum,
			      const char *data);
/* Adds to the next script. A word is quoted, and stays one word whatever it holds. */
enum status receiver_loop_add(struct receiver_loop *loop, const char *text);
enum status receiver_loop_add_word(struct receiver_loop *loop, const char *word);
/* Ends the script with text, and waits until it has run, or has set busy through overhear. */
enum status receiver_loop_run(struct receiver_loop *loop, const char *text);

#endif
