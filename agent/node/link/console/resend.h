/* SPDX-License-Identifier: MIT */
/*
 * After a dump, prints again the lines that the far end asks for. docs/internals/console.md has the
 * forms.
 */
#ifndef AUXTAP_AGENT_NODE_LINK_CONSOLE_RESEND_H
#define AUXTAP_AGENT_NODE_LINK_CONSOLE_RESEND_H

#include "agent/node/link/console/printer.h"

/* Reads requests from fd until they end, in whatever way. Returns 0 or a write's error. */
int resend_serve(struct printer *printer, int fd);

#endif
