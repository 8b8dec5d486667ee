/* SPDX-License-Identifier: MIT */
/* A wait as a sentence, which names who waited and why. The texts may hold any bytes. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_WAITS_WAIT_WORDS_H
#define AUXTAP_AGENT_DESK_ANALYSES_WAITS_WAIT_WORDS_H

#include "agent/desk/analyses/findings.h"
#include "agent/desk/analyses/waits/wait.h"

/* "file lock" and so on. */
const char *wait_reason_words(enum wait_reason reason);

/* These describe the part of it in which the task slept, the part after that, and the whole. */
void describe_sleep(const struct wait *wait, char text[FINDING_TEXT_SIZE]);
void describe_queueing(const struct wait *wait, char text[FINDING_TEXT_SIZE]);
void describe_wait(const struct wait *wait, char text[FINDING_TEXT_SIZE]);

#endif
