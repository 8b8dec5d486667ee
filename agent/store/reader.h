/* SPDX-License-Identifier: MIT */
/* Reads one capture, in any of its forms, as a description and pieces. Its memory is fixed. */
#ifndef AUXTAP_AGENT_STORE_READER_H
#define AUXTAP_AGENT_STORE_READER_H

#include "agent/store/capture.h"
#include "agent/store/catalog.h"
#include "agent/store/piece.h"

struct merge;
struct reader;

/* Opens the one capture that these files, folders or "-" hold. Several are an error. */
enum status reader_open(struct reader **reader, char *const *paths, size_t path_count);
/* If a path is a pipe, this copies it to a scratch file and changes the path to read that. */
enum status reader_keep_pipe(char **paths, size_t path_count);
/* Like reader_open(), for a caller that reads the capture several times. It keeps a pipe first. */
enum status reader_open_for_passes(struct reader **reader, char **paths, size_t path_count);
enum status reader_open_again(struct reader **again, const struct reader *first);
/* Opens one capture of a catalog, which must outlive the reader. */
enum status reader_open_group(struct reader **opened, struct file_group group);
/* Fails, with advice, if the catalog holds several captures. */
enum status reader_check_single(const struct catalog *catalog);
/* From now on, the AUX and record frames of an .axt file are only checked, and come empty. */
void reader_skip_data(struct reader *reader);
/* NULL for perf.data. */
struct merge *reader_merge(struct reader *reader);
/*
 * Sets agent to the agent's name if one of the files lies in a store's AGENT/ID folder, and to an
 * empty string otherwise.
 */
void reader_find_agent(struct file_group group, char agent[NAME_MAX + 1]);

const struct capture *reader_capture(const struct reader *reader);
/* Fails if the output path is one of the capture's files. */
enum status reader_protect(const struct reader *reader, const char *output);
/* Shows progress on a terminal, unless it would mix with what is written to the output path. */
void reader_show_progress(struct reader *reader, const char *output);

/*
 * The next piece: FRAME_RECORDS of whole records, FRAME_AUX, FRAME_LOG of whole lines, FRAME_NOTE
 * or FRAME_GAP. Damage and a missing tail come as gaps too, and their occurrences count the missing
 * frames where that is known. Returns false at the end, or after an error that it has reported.
 */
bool reader_next(struct reader *reader, struct piece *piece);

/* STATUS_FAILED after an error, STATUS_LOSS after any gap, or STATUS_OK. It prints nothing. */
enum status reader_status(const struct reader *reader);
/*
 * Like reader_status(), but also warns of gaps and of an incomplete capture. It is for commands
 * that do not list those themselves.
 */
enum status reader_report(const struct reader *reader);
/* Those warnings alone. */
void capture_warn(const struct capture *capture);

void reader_close(struct reader *reader);

#endif
