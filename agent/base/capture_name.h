/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_BASE_CAPTURE_NAME_H
#define AUXTAP_AGENT_BASE_CAPTURE_NAME_H

/* For a file that a capture is to be written to: says so if its name promises something else. */
void capture_name_notice(const char *path);

#endif
