// SPDX-License-Identifier: MIT
#include "proto/exchange/control.h"

#include "proto/base/text.h"

/* Moves past a word, if the text starts with it, and past the blanks behind it. */
static bool take_word(const char **text, const char *word)
{
	size_t length = strlen(word);

	if (!starts_with(*text, word) || ((*text)[length] && (*text)[length] != ' '))
		return false;
	*text += length + strspn(*text + length, " ");
	return true;
}

static const char *check_text(const char *text)
{
	return strlen(text) < CONTROL_TEXT_SIZE ? NULL : "the text is longer than 511 bytes";
}

void control_make_one_line(char *request)
{
	for (char *at = request; (at = strpbrk(at, "\r\n")) && at[1];)
		*at = ' ';
}

const char *control_parse(struct control_request *request, char *line)
{
	const char *at = line;

	line[strcspn(line, "\r\n")] = '\0';
	*request = (struct control_request){ .verb = CONTROL_TRIGGER };
	if (take_word(&at, "mark")) {
		request->verb = CONTROL_MARK;
	} else if (take_word(&at, "copy")) {
		request->verb = CONTROL_COPY;
		if (take_number(&at, 10, &request->most_bytes) || !take_word(&at, ""))
			return "copy takes the most bytes to send, or 0 for no limit";
	} else if (!take_word(&at, "trigger")) {
		return "expected trigger [REASON], copy MOST-BYTES [REASON] or mark TEXT";
	}
	request->text = at;
	return request->verb == CONTROL_MARK && !*at ? "mark takes a text" : check_text(at);
}

const char *control_parse_store(struct store_request *request, char *line)
{
	const char *at = line;
	char *glob, *end;

	line[strcspn(line, "\r\n")] = '\0';
	request->waits = take_word(&at, "wait");
	if ((!request->waits && !take_word(&at, "trigger")) || !*at)
		return "expected trigger GLOB [REASON] or wait GLOB [REASON]";
	glob = line + (at - line);
	end = glob + strcspn(glob, " ");
	request->glob = glob;
	request->reason = end + strspn(end, " ");
	*end = '\0';
	if (strlen(glob) >= STORE_GLOB_SIZE)
		return "the glob is longer than 255 bytes";
	return check_text(request->reason);
}
