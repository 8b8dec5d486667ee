// SPDX-License-Identifier: MIT
#include "agent/desk/collector/connection/mailbox.h"

#include "platform/process/wait.h"

void mail_post(struct mail *mail, enum mail_flag flags)
{
	struct mailbox *box = mail->box;

	lock_take(&box->lock);
	if (!box->first)
		wakeup_send(box->wakeup);
	if (!mail->flags) {
		*(box->first ? &box->last->next : &box->first) = mail;
		box->last = mail;
		mail->next = NULL;
	}
	mail->flags |= flags;
	lock_give(&box->lock);
}

bool mail_waits(struct mail *mail)
{
	bool waits;

	lock_take(&mail->box->lock);
	waits = mail->flags;
	lock_give(&mail->box->lock);
	return waits;
}

void *mailbox_take(struct mailbox *box, unsigned int *flags)
{
	struct mail *mail;

	lock_take(&box->lock);
	mail = box->first;
	if (mail) {
		box->first = mail->next;
		*flags = mail->flags;
		mail->flags = 0;
	}
	lock_give(&box->lock);
	return mail ? mail->owner : NULL;
}
