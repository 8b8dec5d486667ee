/* SPDX-License-Identifier: MIT */
/* The other end of a collector's trigger_socket.h: what auxtap trigger --dir does. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_TRIGGER_CLIENT_H
#define AUXTAP_AGENT_DESK_COLLECTOR_TRIGGER_CLIENT_H

#include "agent/base/message.h"
#include "proto/exchange/control.h"

/* Prints each recorder's answer as it comes. It fails unless there are some, and all fired. */
enum status trigger_through_store(const char *store, const struct store_request *request,
				  bool as_json);

#endif
