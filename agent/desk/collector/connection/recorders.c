// SPDX-License-Identifier: MIT
#include "agent/desk/collector/connection/recorders.h"

#include <stdlib.h>

#include "platform/process/wait.h"

#define ANSWER_NS (10 * NS_PER_S)
/*
 * How long a recorder may take from one connection to the next. When a thousand fire at once, their
 * handshakes queue up, and some are turned away and try again.
 */
#define RETURN_NS (120 * NS_PER_S)

struct known_recorder {
	struct known_recorder *next; /* An older one of the same agent. */
	uint32_t id;		     /* 0 for an agent from before remote triggers. */
	struct recorder_link *link;  /* NULL while it has none. */
	uint64_t first_ns, last_ns;  /* When its first and its last connection were accepted. */
	uint64_t heard_ns, left_ns;  /* Of the last connection that has ended. */
	struct machine_label label;
	bool comes_back, was_on_standby, takes_fire;
};

static bool is_lost(const struct known_recorder *recorder, uint64_t now_ns)
{
	return !recorder->link &&
	       (!recorder->comes_back || now_ns >= recorder->left_ns + RETURN_NS);
}

static void forget(struct known_recorder **at)
{
	struct known_recorder *recorder = *at;

	*at = recorder->next;
	free(recorder);
}

static bool has_restarted(struct account *account, const struct known_recorder *lost)
{
	bool is_one_of_several = machines_share_with(&account->machines, &lost->label.said);

	for (const struct known_recorder *each = account->recorders; each != lost;
	     each = each->next)
		if (each->first_ns > lost->heard_ns &&
		    (!is_one_of_several || machine_is_same(&each->label.said, &lost->label.said)))
			return true;
	return false;
}

/* One that never was on standby does not say when it ends, so its absence means nothing. */
static void forget_replaced(struct account *account, uint64_t now_ns)
{
	for (struct known_recorder **at = &account->recorders; *at;) {
		if (is_lost(*at, now_ns) && (!(*at)->was_on_standby || has_restarted(account, *at)))
			forget(at);
		else
			at = &(*at)->next;
	}
}

/* Recorders with no id cannot be told apart, so any that lacks a connection will do. */
static struct known_recorder *find(const struct account *account, uint32_t id)
{
	struct known_recorder *recorder = account->recorders;

	while (recorder && (recorder->id != id || (!id && recorder->link)))
		recorder = recorder->next;
	return recorder;
}

bool recorders_join(struct recorders *recorders, struct recorder_link *link)
{
	struct account *account = link->account;
	struct known_recorder *recorder;

	lock_take(&recorders->lock);
	recorder = find(account, link->hello->recorder);
	if (!recorder && (recorder = malloc(sizeof(*recorder)))) {
		*recorder = (struct known_recorder){ .next = account->recorders,
						     .id = link->hello->recorder,
						     .first_ns = link->accepted_ns };
		account->recorders = recorder;
	}
	/* Each loop goes at its own pace, so the hello of an earlier connection may come later. */
	if (recorder && (!recorder->id || link->accepted_ns >= recorder->last_ns)) {
		recorder->link = link;
		recorder->label = *link->label;
		recorder->last_ns = link->accepted_ns;
	}
	if (recorder && link->hello->standby) {
		recorder->was_on_standby = true;
		recorder->takes_fire = link->hello->takes_fire;
	}
	forget_replaced(account, clock_steady_ns());
	lock_give(&recorders->lock);
	return recorder;
}

static void conclude(struct firing *firing, enum firing_status status, const char *note)
{
	firing->link = NULL;
	firing->status = status;
	firing->note = note;
}

void recorders_answer(struct recorders *recorders, struct recorder_link *link,
		      const struct wire_message *answer)
{
	lock_take(&recorders->lock);
	link->asked_ns = 0;
	for (struct firing *firing = link->account->firings; firing; firing = firing->next) {
		if (firing->link != link)
			continue;
		firing->id = answer->id;
		if (answer->answer == ANSWER_FIRED)
			conclude(firing, FIRING_FIRED, NULL);
		else if (answer->answer == ANSWER_TOO_OFTEN)
			conclude(firing, FIRING_BUSY, "it is asked too often; try again in 10 s");
		else
			conclude(firing, FIRING_BUSY, "it is recording or delivering a window");
	}
	lock_give(&recorders->lock);
	wakeup_send(recorders->wakeup);
}

static bool is_stored(const struct firing *firing)
{
	return firing->status == FIRING_FIRED &&
	       !memcmp(&firing->id, &firing->stored_id, sizeof(firing->id));
}

static void tell_of_leaving(struct firing *firing, const struct recorder_link *link,
			    const struct receiver *receiver, bool comes_back)
{
	if (firing->recorder == link->hello->recorder && receiver_has_all(receiver) &&
	    !is_stored(firing))
		firing->stored_id = link->hello->id;
	if (firing->link != link)
		return;
	if (receiver->disarmed)
		conclude(firing, FIRING_OUT_OF_REACH, "it has ended");
	else if (comes_back)
		conclude(firing, FIRING_BUSY, "it is delivering a window");
	else
		conclude(firing, FIRING_OUT_OF_REACH,
			 "its connection ended before it answered; it may have fired");
}

void recorders_leave(struct recorders *recorders, struct recorder_link *link,
		     const struct receiver *receiver, bool comes_back)
{
	struct known_recorder **at = &link->account->recorders;

	lock_take(&recorders->lock);
	for (struct firing *firing = link->account->firings; firing; firing = firing->next)
		tell_of_leaving(firing, link, receiver, comes_back);
	if (link->account->firings)
		wakeup_send(recorders->wakeup);
	while (*at && (*at)->link != link)
		at = &(*at)->next;
	if (*at && receiver->disarmed) {
		forget(at);
	} else if (*at) {
		(*at)->link = NULL;
		(*at)->comes_back = comes_back;
		(*at)->heard_ns = receiver->heard_ns;
		(*at)->left_ns = clock_steady_ns();
	}
	lock_give(&recorders->lock);
}

static void ask(struct firing *firing, const struct known_recorder *recorder, const char *reason,
		uint64_t now_ns)
{
	struct recorder_link *link = recorder->link;

	if (is_lost(recorder, now_ns)) {
		conclude(firing, FIRING_OUT_OF_REACH, "it was armed, and has no connection now");
	} else if (!recorder->id) {
		conclude(firing, FIRING_TOO_OLD, "its auxtap has no remote triggers");
	} else if (recorder->was_on_standby && !recorder->takes_fire) {
		conclude(firing, FIRING_NOT_ALLOWED, "it runs without --trigger remote");
	} else if (!link || !link->hello->standby) {
		conclude(firing, FIRING_BUSY, "it is delivering a window");
	} else if (link->asked_ns && now_ns < link->asked_ns + ANSWER_NS) {
		conclude(firing, FIRING_BUSY, "another request is under way");
	} else if (link->asked_ns) {
		conclude(firing, FIRING_OUT_OF_REACH, "it has not answered an earlier request");
	} else {
		firing->link = link;
		link->asked_ns = now_ns;
		text_copy(link->reason, sizeof(link->reason), reason);
		mail_post(link->mail, MAIL_FIRE);
	}
}

static size_t count_matches(struct recorders *recorders, const char *glob, uint64_t now_ns)
{
	size_t count = 0;

	for (struct account *account = recorders->accounts->newest; account;
	     account = account->older) {
		if (!glob_matches(glob, account->name))
			continue;
		forget_replaced(account, now_ns);
		for (struct known_recorder *each = account->recorders; each; each = each->next)
			count++;
	}
	return count;
}

static int compare_names(const void *a, const void *b)
{
	const struct firing *left = a, *right = b;

	return strcmp(left->account->name, right->account->name);
}

/* The lock has been held since the matches were counted, so there is room for each. */
static void ask_matches(struct recorders *recorders, const struct store_request *request,
			struct firings *firings, uint64_t now_ns)
{
	for (struct account *account = recorders->accounts->newest; account;
	     account = account->older) {
		if (!glob_matches(request->glob, account->name))
			continue;
		for (struct known_recorder *each = account->recorders; each; each = each->next) {
			struct firing *firing = &firings->each[firings->count++];

			*firing = (struct firing){ .account = account,
						   .recorder = each->id,
						   .waits = request->waits };
			if (machines_share_with(&account->machines, &each->label.said))
				firing->machine = machine_text(&each->label);
			ask(firing, each, request->reason, now_ns);
		}
	}
	qsort(firings->each, firings->count, sizeof(*firings->each), compare_names);
	for (size_t i = 0; i < firings->count; i++) {
		struct firing *firing = &firings->each[i];

		firing->next = firing->account->firings;
		firing->account->firings = firing;
	}
}

bool recorders_fire(struct recorders *recorders, const struct store_request *request,
		    struct firings *firings)
{
	uint64_t now_ns = clock_steady_ns();
	size_t count;

	lock_take(&recorders->lock);
	count = count_matches(recorders, request->glob, now_ns);
	*firings = (struct firings){ calloc(MAX(count, 1), sizeof(*firings->each)), 0 };
	if (firings->each)
		ask_matches(recorders, request, firings, now_ns);
	lock_give(&recorders->lock);
	return firings->each;
}

static bool awaits_window(const struct firing *firing)
{
	return firing->status == FIRING_FIRED && firing->waits && !firing->note &&
	       !is_stored(firing);
}

static void give_up_when_due(struct firing *firing, uint64_t now_ns)
{
	const struct known_recorder *recorder;

	if (firing->link && now_ns >= firing->link->asked_ns + ANSWER_NS)
		conclude(firing, FIRING_OUT_OF_REACH, "it did not answer in 10 s; it may fire yet");
	if (!awaits_window(firing))
		return;
	recorder = find(firing->account, firing->recorder);
	if (!recorder)
		firing->note = "it ended before its window was in this store";
	else if (!recorder->link && now_ns >= recorder->left_ns + RETURN_NS)
		firing->note = "it went out of reach before its window was in this store";
}

bool recorders_has_ended(struct recorders *recorders, struct firing *firing, uint64_t now_ns)
{
	bool has_ended;

	lock_take(&recorders->lock);
	give_up_when_due(firing, now_ns);
	has_ended = firing->status != FIRING_ASKED && !awaits_window(firing);
	lock_give(&recorders->lock);
	return has_ended;
}

void recorders_release(struct recorders *recorders, struct firings *firings)
{
	lock_take(&recorders->lock);
	for (size_t i = 0; i < firings->count; i++) {
		struct firing *firing = &firings->each[i], **at = &firing->account->firings;

		while (*at != firing)
			at = &(*at)->next;
		*at = firing->next;
	}
	lock_give(&recorders->lock);
	free(firings->each);
	*firings = (struct firings){ 0 };
}

void recorders_free(struct recorders *recorders)
{
	for (struct account *account = recorders->accounts->newest; account;
	     account = account->older)
		while (account->recorders)
			forget(&account->recorders);
}
