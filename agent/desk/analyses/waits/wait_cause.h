/* SPDX-License-Identifier: MIT */
/* Reads from a stack why a task waited, and what woke it. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_WAITS_WAIT_CAUSE_H
#define AUXTAP_AGENT_DESK_ANALYSES_WAITS_WAIT_CAUSE_H

#include "agent/desk/analyses/waits/wait.h"

#define PAGE_FAULT_CALL "page fault"

/* Each walk is over the stack with which the task left the CPU. It may be empty. */
void wait_explain(struct wait *wait, struct stack_walk walk);
/* Leaves out the frames of the tracepoint itself. */
void wait_stack_name(struct wait_stack *stack, struct stack_walk walk);

/* The function that the innermost interrupt, softirq or timer of a stack ran, or NULL. */
const char *interrupt_handler(struct stack_walk walk);
/* Whether a waker with this stack is waking those who wait for its file lock. */
bool gives_up_file_lock(struct stack_walk walk);

#endif
