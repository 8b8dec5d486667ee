/* SPDX-License-Identifier: MIT */
/* Reads perf.data from a file or a pipe as a description and pieces, in fixed memory. */
#ifndef AUXTAP_AGENT_STORE_PERF_INPUT_H
#define AUXTAP_AGENT_STORE_PERF_INPUT_H

#include "agent/store/description.h"
#include "agent/store/input.h"
#include "agent/store/piece.h"

struct perf_input;

/*
 * Opens path, or stdin for "-", and adds its events, features and prelude to description. Sets
 * the identity's origin, host, kernel and arch. All memory is resident when it returns.
 * piece_bytes is at least PERF_RECORD_MAX_BYTES.
 */
enum status perf_input_open(struct perf_input **input, const char *path, size_t piece_bytes,
			    struct description *description, struct identity *identity);
/*
 * Like perf_input_open(), but takes over an input that is still at its start and whose buffer has
 * room for piece_bytes.
 */
enum status perf_input_adopt(struct perf_input **opened, struct input *from, size_t piece_bytes,
			     struct description *description, struct identity *identity);

/*
 * The next piece, with at most piece_bytes of data: FRAME_RECORDS as source 0, FRAME_AUX as source
 * 1 + its queue, or a FRAME_GAP where the file is cut or damaged. FRAME_END comes last.
 * -EAGAIN: a pipe has nothing now, so wait for perf_input_fd(). Other errors have been reported.
 */
int perf_input_next(struct perf_input *input, struct piece *piece);
/*
 * While this is on, a piece of trace in a file may come with a size but with NULL for its data,
 * which the caller then reads from perf_input_fd() at perf_input_unread_at().
 */
void perf_input_leave_unread(struct perf_input *input, bool on);
uint64_t perf_input_unread_at(const struct perf_input *input);
/* The kind of trace that the file's head announces, or TRACE_NONE. */
uint32_t perf_input_trace_kind(const struct perf_input *input);
const char *perf_input_name(const struct perf_input *input);
int perf_input_fd(const struct perf_input *input);

/* Whether the input can be read again, which a pipe cannot. */
bool perf_input_can_rewind(const struct perf_input *input);
/* Goes back to the first piece. AUX offsets keep rising, in AUX records too. */
void perf_input_rewind(struct perf_input *input);

/* Returns the size of a file, or how much of a pipe has been read. */
uint64_t perf_input_bytes(const struct perf_input *input);

void perf_input_close(struct perf_input *input);

#endif
