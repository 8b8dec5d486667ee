/* SPDX-License-Identifier: MIT */
/* After a dump, prints again the lines that the far end asks for. docs/console.md has the forms. */
#ifndef AUXTAP_AGENT_LINK_RESEND_H
#define AUXTAP_AGENT_LINK_RESEND_H

#include "agent/link/printer.h"

/* Reads requests from fd until they end, in whatever way. Returns 0 or a write's error. */
int resend_serve(struct printer *printer, int fd);

#endif
