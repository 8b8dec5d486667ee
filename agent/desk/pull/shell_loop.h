/* SPDX-License-Identifier: MIT */
/*
 * Talks to shell_loop.sh, a small loop that runs in the node's shell. The loop reads numbered
 * lines. It uses a line only if its checksum is right, and each number only once. So no damaged
 * line is ever run, and any line may be sent again.
 *
 *   #c SUM NUMBER OCTAL...   a part of a script, which runs when a 0 ends it
 *   #p SUM NUMBER DATA...    for the shell functions V, which checks it, and W, which uses it
 *   #+ - - DATA...           more for the next #p, which saves round trips and processes
 *   #0                       leave
 *
 * A plain shell that gets one by mistake takes it for a comment. After any line, an empty one too,
 * the loop repeats its last answer: the number and the script's $r. The function R prints its words
 * twice between marks, which shows damage on the way back.
 */
#ifndef AUXTAP_AGENT_DESK_PULL_SHELL_LOOP_H
#define AUXTAP_AGENT_DESK_PULL_SHELL_LOOP_H

#include "agent/desk/pull/node_console.h"

#define SHELL_LOOP_MARK	      "%axt"
#define SHELL_LOOP_LINE_CHARS 1000
#define SHELL_LOOP_MAX_LINES  12 /* That one checksum may cover. */
#define SHELL_LOOP_SUM_CHARS  64
/* What is left of a line after its kind, its sum and its number. */
#define SHELL_LOOP_DATA_CHARS (SHELL_LOOP_LINE_CHARS - SHELL_LOOP_SUM_CHARS - 16)

struct line_sum {
	char text[SHELL_LOOP_SUM_CHARS + 1];
};

typedef struct line_sum line_summer(struct span text);

/* What became of the last line that was sent. Sending sets the first, and an answer the others. */
enum attempt {
	ATTEMPT_LOST,	  /* No answer has come. */
	ATTEMPT_DAMAGED,  /* The loop has reported a wrong checksum. */
	ATTEMPT_ANSWERED, /* The loop has used the line. */
};

/* Start from all zeros, with line set. */
struct shell_loop {
	struct node_console *console;
	bool launched;
	bool busy;	 /* A script is running, which only Ctrl-C would end. */
	uint32_t number; /* Of the line that awaits its answer. */
	unsigned int tries;
	uint64_t first_try_ns;
	enum attempt attempt;
	char answer[LOG_TEXT_CHARS / 2];
	/* Optional: gets what R printed other than answers and, with checked false, all other text.
	 */
	void (*other_text)(void *context, const char *text, bool checked);
	void *context;
};

/* Finds the shell and starts the loop in it. Call shell_loop_leave() even if this fails. */
enum status shell_loop_start(struct shell_loop *loop);
void shell_loop_leave(struct shell_loop *loop);

/* The sum of a line of numbers, as the shell function S checks it. */
line_summer sum_of_numbers;

/*
 * Sends data once, and sets attempt. Each line of data is typed as a line of its own. Fails once
 * the tries with the current number have taken longer than the timeout.
 */
enum status shell_loop_try(struct shell_loop *loop, char kind, line_summer *sum, const char *data);
/* Adds to the next script. A word is quoted, and stays one word whatever it holds. */
enum status shell_loop_add(struct shell_loop *loop, const char *text);
enum status shell_loop_add_word(struct shell_loop *loop, const char *word);
/* Ends the script with text, and waits until it has run, or has set busy through other_text. */
enum status shell_loop_run(struct shell_loop *loop, const char *text);

#endif
