// SPDX-License-Identifier: MIT
#include "agent/node/link/handover.h"

void handover_offer_window(struct handover *handover, const struct delivery *window)
{
	handover->window = *window;
	handover->window_state = WINDOW_OFFERED;
}

void handover_ask_for_room(struct handover *handover)
{
	handover->room = ROOM_WANTED;
	atomic_thread_fence(memory_order_seq_cst);
}

void handover_await(struct handover *handover)
{
	if (handover->capture == CAPTURE_RECORDING)
		handover->capture = CAPTURE_WAITING;
}

void handover_finish(struct handover *handover)
{
	if (handover->capture < CAPTURE_FINISHED)
		handover->capture = CAPTURE_FINISHED;
}

void handover_stop(struct handover *handover)
{
	handover->capture = handover_is_finished(handover) ? CAPTURE_ABANDONED : CAPTURE_CANCELLED;
}

const char *handover_fire_reason(const struct handover *handover)
{
	return handover->remote_state == REMOTE_ASKED ? handover->remote.reason : NULL;
}

void handover_answer_fire(struct handover *handover, const struct capture_id *id)
{
	handover->remote.fired = id;
	if (id)
		handover->remote.id = *id;
	handover->remote_state = REMOTE_ANSWERED;
}

void handover_link_started(struct handover *handover)
{
	handover->link = LINK_RUNNING;
}

void handover_link_gives_up(struct handover *handover)
{
	handover->link = LINK_GIVING_UP;
}

void handover_link_saves(struct handover *handover)
{
	handover->link = LINK_SAVING;
}

void handover_link_ended(struct handover *handover, bool failed)
{
	if (handover->link == LINK_STARTING)
		handover->link = LINK_REFUSED;
	else
		handover->link = failed ? LINK_FAILED : LINK_DONE;
}

void handover_return_window(struct handover *handover)
{
	handover->window_state = WINDOW_NONE;
}

bool handover_grant_room(struct handover *handover)
{
	/*
	 * This fence pairs with the one in handover_ask_for_room(). Either the capture thread sees
	 * the new room, or this thread sees its request.
	 */
	atomic_thread_fence(memory_order_seq_cst);
	return atomic_exchange(&handover->room, ROOM_NONE) == ROOM_WANTED;
}

bool handover_ask_to_fire(struct handover *handover, const char *reason)
{
	if (handover->remote_state != REMOTE_NONE)
		return false;
	text_copy(handover->remote.reason, sizeof(handover->remote.reason), reason);
	handover->remote_state = REMOTE_ASKED;
	return true;
}

const struct remote_request *handover_take_answer(struct handover *handover)
{
	if (handover->remote_state != REMOTE_ANSWERED)
		return NULL;
	handover->remote_state = REMOTE_NONE;
	return &handover->remote;
}

bool handover_has_window(const struct handover *handover)
{
	return handover->window_state == WINDOW_OFFERED;
}

bool handover_wants_room(const struct handover *handover)
{
	return handover->room == ROOM_WANTED;
}

bool handover_is_awaited(const struct handover *handover)
{
	return handover->capture != CAPTURE_RECORDING;
}

bool handover_is_finished(const struct handover *handover)
{
	enum capture_state state = handover->capture;

	return state == CAPTURE_FINISHED || state == CAPTURE_ABANDONED;
}

bool handover_must_stop(const struct handover *handover)
{
	return handover->capture >= CAPTURE_ABANDONED || handover->link == LINK_GIVING_UP;
}

bool handover_link_has_failed(const struct handover *handover)
{
	enum link_state state = handover->link;

	return state == LINK_SAVING || state == LINK_FAILED || state == LINK_REFUSED;
}

bool handover_link_has_ended(const struct handover *handover)
{
	return handover->link >= LINK_DONE;
}

enum link_task handover_next_task(const struct handover *handover)
{
	/* This is read first, or a window that is offered just before the end could be missed. */
	bool is_last = handover->capture >= CAPTURE_FINISHED;

	if (handover_has_window(handover))
		return TASK_DELIVER_WINDOW;
	return is_last ? TASK_END : TASK_WAIT;
}
