/* SPDX-License-Identifier: MIT */
/*
 * What passes between the capture thread and the link thread, apart from the ring's frames. It has
 * no lock and does no I/O: whoever moves a state then wakes the other thread.
 *
 * The capture thread moves its own state, and never backwards:
 *
 *   RECORDING  Frames or windows may still come. Any of the states below may follow.
 *   WAITING    It waits for the link to deliver a window, so --linger counts. One more may come.
 *   FINISHED   Nothing more will come, and it waits for the link to deliver the rest.
 *   ABANDONED  It had FINISHED, and waits no longer. The sink must return, whatever is left.
 *   CANCELLED  The link is closed although the capture never FINISHED. The sink must return.
 *
 * The link thread moves its own state, and never backwards:
 *
 *   STARTING   It confines itself and checks what it needs. Then it is RUNNING or REFUSED.
 *   RUNNING    The sink delivers. Any of the states below, but REFUSED, may follow.
 *   GIVING_UP  The sink has failed just as a window came. That gets one try, with no waiting.
 *   SAVING     The sink has failed. The last frames are awaited, and then go to the spool.
 *   DONE, FAILED, REFUSED   The thread has ended: well, after a failure, or without starting.
 *
 * Two requests go back and forth. The capture thread makes each, and the link thread ends it:
 *
 *   window     NONE -> OFFERED -> NONE, once the window is delivered or spooled.
 *   room       NONE -> WANTED -> NONE, once the link has freed some of the ring.
 *
 * A collector's request to fire goes the other way:
 *
 *   remote     NONE -> ASKED by the link thread, -> ANSWERED by the capture thread, and -> NONE
 *              by the link thread.
 */
#ifndef AUXTAP_AGENT_NODE_LINK_HANDOVER_H
#define AUXTAP_AGENT_NODE_LINK_HANDOVER_H

#include "proto/exchange/sender.h"

enum capture_state {
	CAPTURE_RECORDING,
	CAPTURE_WAITING,
	CAPTURE_FINISHED,
	CAPTURE_ABANDONED,
	CAPTURE_CANCELLED,
};

enum link_state {
	LINK_STARTING,
	LINK_RUNNING,
	LINK_GIVING_UP,
	LINK_SAVING,
	LINK_DONE,
	LINK_FAILED,
	LINK_REFUSED,
};

enum window_state {
	WINDOW_NONE,
	WINDOW_OFFERED,
};

enum room_state {
	ROOM_NONE,
	ROOM_WANTED,
};

enum remote_state {
	REMOTE_NONE,
	REMOTE_ASKED,
	REMOTE_ANSWERED,
};

/* The capture thread has it while it is ASKED, and the link thread otherwise. */
struct remote_request {
	char reason[CONTROL_TEXT_SIZE];
	bool fired;
	struct capture_id id;
};

/* What a flight recorder's link thread does next. */
enum link_task {
	TASK_WAIT,
	TASK_DELIVER_WINDOW,
	TASK_END,
};

/* Start from all zeros. */
struct handover {
	_Atomic enum capture_state capture;
	_Atomic enum link_state link;
	_Atomic enum window_state window_state;
	_Atomic enum room_state room;
	_Atomic enum remote_state remote_state;
	struct remote_request remote;
	/* The link thread may read this only while it is OFFERED. */
	struct delivery window;
	/* The recorder ends by intent. The link thread may read this only after FINISHED. */
	bool disarmed;
};

/* The capture thread's moves. A window may be offered only while there is none. */
void handover_offer_window(struct handover *handover, const struct delivery *window);
/* Look at the ring again afterwards, since the link may have freed room just before. */
void handover_ask_for_room(struct handover *handover);
void handover_await(struct handover *handover);
void handover_finish(struct handover *handover);
void handover_stop(struct handover *handover);
/* The reason of a request to fire that has no answer yet, or NULL. */
const char *handover_fire_reason(const struct handover *handover);
/* id is the window's, or NULL if the recorder is busy. */
void handover_answer_fire(struct handover *handover, const struct capture_id *id);

/* The link thread's moves. */
void handover_link_started(struct handover *handover);
void handover_link_gives_up(struct handover *handover);
void handover_link_saves(struct handover *handover);
void handover_link_ended(struct handover *handover, bool failed);
void handover_return_window(struct handover *handover);
/* Call after freeing some of the ring. Returns whether the capture thread must be woken. */
bool handover_grant_room(struct handover *handover);
/* Returns false if the answer to the last request has not been taken. */
bool handover_ask_to_fire(struct handover *handover, const char *reason);
/* Returns the request once, when it has its answer, and otherwise NULL. */
const struct remote_request *handover_take_answer(struct handover *handover);

/* Either thread may ask these. */
bool handover_has_window(const struct handover *handover);
bool handover_wants_room(const struct handover *handover);
bool handover_is_awaited(const struct handover *handover);
bool handover_is_finished(const struct handover *handover);
bool handover_must_stop(const struct handover *handover);
bool handover_link_has_failed(const struct handover *handover);
bool handover_link_has_ended(const struct handover *handover);
enum link_task handover_next_task(const struct handover *handover);

#endif
