// SPDX-License-Identifier: MIT
#include "agent/desk/bus/i2c_joiner.h"

#include <stdlib.h>

#include "agent/desk/bus/i2c_messages.h"

#define MOST_CALLERS 128 /* Tasks that are in a transaction at one time. */
#define MOST_DRAFTS  6	 /* A transaction, and a switch for each mux of a chain. */
#define MOST_CALLS   (4 * MOST_DRAFTS)

enum layer {
	LAYER_SMBUS,
	LAYER_I2C,
	LAYERS
};
enum step {
	STEP_NONE,
	STEP_WRITE,
	STEP_READ,
	STEP_REPLY,
	STEP_RESULT,
	STEPS
};

static const char *const event_names[LAYERS][STEPS] = {
	{ NULL, "smbus:smbus_write", "smbus:smbus_read", "smbus:smbus_reply",
	  "smbus:smbus_result" },
	{ NULL, "i2c:i2c_write", "i2c:i2c_read", "i2c:i2c_reply", "i2c:i2c_result" },
};

struct role {
	enum layer layer;
	enum step step;
};

/* One pair of brackets: a layer's work on one bus. */
struct layer_call {
	enum layer layer;
	uint32_t bus;
	uint64_t time_ns, last_message;
	bool is_outermost;		 /* Of its transaction. */
	bool was_passed_on;		 /* To the layer below, or to a mux's parent. */
	enum i2c_outcome switch_outcome; /* Of the last mux switch that it made. */
};

struct caller {
	uint64_t key, last_ns;
	char task[TASK_NAME_SIZE];
	size_t call_count, draft_count;
	struct layer_call calls[MOST_CALLS];
	/* Its last event was this result, which left no call open. */
	struct last_result {
		bool is_known;
		enum layer layer;
		uint32_t bus;
		int error;
	} last;
	struct i2c_draft drafts[MOST_DRAFTS];
};

struct i2c_joiner {
	const struct event_decoder *decoder;
	transaction_handler *handle;
	void *context;
	bool has_roles;
	bool is_recorded[LAYERS][STEPS];
	bool sees_results[LAYERS]; /* None is filtered out, so a call without one is still open. */
	uint64_t loss_until_ns;
	size_t caller_count;
	struct caller *callers;
	struct role role_of_type[];
};

static struct role role_of(const struct event_type *type)
{
	for (enum layer layer = 0; layer < LAYERS; layer++)
		for (enum step step = STEP_WRITE; step < STEPS; step++)
			if (event_type_is(type, event_names[layer][step]))
				return (struct role){ layer, step };
	return (struct role){ 0 };
}

struct i2c_joiner *i2c_joiner_open(const struct event_decoder *decoder, transaction_handler *handle,
				   void *context)
{
	struct i2c_joiner *joiner =
		calloc(1, sizeof(*joiner) + decoder->type_count * sizeof(struct role));
	bool has_bus = false;

	if (!joiner)
		return NULL;
	joiner->decoder = decoder;
	joiner->handle = handle;
	joiner->context = context;
	for (size_t i = 0; i < decoder->type_count; i++)
		has_bus |= role_of(&decoder->types[i]).step != STEP_NONE;
	if (has_bus && !(joiner->callers = calloc(MOST_CALLERS, sizeof(struct caller)))) {
		free(joiner);
		return NULL;
	}
	return joiner;
}

void i2c_joiner_close(struct i2c_joiner *joiner)
{
	if (joiner)
		free(joiner->callers);
	free(joiner);
}

/* This runs at the first sample, because the records before it tell what perf was following. */
static void find_roles(struct i2c_joiner *joiner)
{
	const struct event_decoder *decoder = joiner->decoder;

	joiner->has_roles = true;
	for (size_t i = 0; i < decoder->type_count; i++) {
		const struct event_type *type = &decoder->types[i];
		struct role role = role_of(type);

		if (type->repeats_hits)
			continue;
		joiner->is_recorded[role.layer][role.step] |= !type->is_trigger;
		joiner->role_of_type[i] = role;
		joiner->sees_results[role.layer] |=
			role.step == STEP_RESULT &&
			coverage_is_whole_for_tasks(&decoder->coverage, type);
	}
}

static struct i2c_draft *open_draft(struct caller *caller)
{
	return &caller->drafts[caller->draft_count - 1];
}

static struct layer_call *open_call(struct caller *caller)
{
	return caller->call_count ? &caller->calls[caller->call_count - 1] : NULL;
}

/* Ends the innermost call, whose transaction already holds the outcome. */
static void end_call(struct i2c_joiner *joiner, struct caller *caller, uint64_t now_ns)
{
	struct i2c_transaction *transaction = &open_draft(caller)->transaction;
	const struct layer_call *call = &caller->calls[--caller->call_count];

	now_ns = MAX(now_ns, call->time_ns);
	if (!call->was_passed_on && call->switch_outcome != I2C_OK &&
	    call->switch_outcome == transaction->outcome)
		transaction->is_stopped_by_mux = true;
	else if (!call->was_passed_on && transaction->outcome != I2C_NO_RESULT)
		transaction->wire_ns += now_ns - call->time_ns;
	if (!call->is_outermost)
		return;
	transaction->end_ns = now_ns;
	transaction->is_stopped_by_mux &= transaction->outcome != I2C_OK;
	caller->draft_count--;
	if (caller->call_count)
		open_call(caller)->switch_outcome = transaction->outcome;
	joiner->handle(joiner->context, transaction);
}

/* Ends all but the outer kept_calls, which have had no result. */
static void give_up(struct i2c_joiner *joiner, struct caller *caller, size_t kept_calls,
		    enum i2c_cutoff cutoff, uint64_t now_ns)
{
	while (caller->call_count > kept_calls) {
		struct i2c_transaction *transaction = &open_draft(caller)->transaction;
		enum layer layer = open_call(caller)->layer;

		transaction->cutoff = cutoff;
		/* If this layer's results were not recorded, an inner call's result counts. */
		if (joiner->sees_results[layer] || transaction->outcome == I2C_NO_RESULT) {
			transaction->outcome = I2C_NO_RESULT;
			transaction->error = 0;
			end_call(joiner, caller, now_ns);
		} else {
			end_call(joiner, caller, transaction->end_ns);
		}
	}
}

static void give_up_all(struct i2c_joiner *joiner, enum i2c_cutoff cutoff, uint64_t now_ns)
{
	for (size_t i = 0; i < joiner->caller_count; i++) {
		give_up(joiner, &joiner->callers[i], 0, cutoff, now_ns);
		joiner->callers[i].last.is_known = false;
	}
}

static bool is_easier_to_spare(const struct caller *one, const struct caller *other)
{
	if (!one->call_count != !other->call_count)
		return !one->call_count;
	return one->last_ns < other->last_ns;
}

/* Samples that name no task are told apart by their bus. */
static struct caller *caller_of(struct i2c_joiner *joiner, const struct event_item *item)
{
	uint64_t key = item->fields & PERF_SAMPLE_TID ? item->sample.tid
						      : ~item_number(item, KNOWN_ADAPTER_NR);
	struct caller *spare = joiner->callers, *end = spare + joiner->caller_count;

	for (struct caller *each = joiner->callers; each < end; each++) {
		if (each->key == key)
			return each;
		spare = is_easier_to_spare(each, spare) ? each : spare;
	}
	if (joiner->caller_count < MOST_CALLERS)
		spare = &joiner->callers[joiner->caller_count++];
	give_up(joiner, spare, 0, I2C_CUT_BY_LIMIT, item->time_ns);
	spare->key = key;
	spare->last.is_known = false;
	return spare;
}

static struct i2c_draft *begin_transaction(struct caller *caller, const struct event_item *item)
{
	struct i2c_draft *draft = &caller->drafts[caller->draft_count++];

	if (!caller->call_count)
		text_copy(caller->task, sizeof(caller->task), item->task ? item->task : "");
	i2c_draft_begin(draft, item);
	draft->transaction.start.task = caller->task[0] ? caller->task : NULL;
	draft->transaction.is_mux_switch = caller->call_count;
	return draft;
}

/* How many of the open calls a new one can lie within. The others must have ended unseen. */
static size_t calls_around(const struct i2c_joiner *joiner, const struct caller *caller,
			   enum layer layer, uint32_t bus)
{
	for (size_t i = 0; i < caller->call_count; i++) {
		const struct layer_call *call = &caller->calls[i];
		bool is_emulated = call->layer == LAYER_SMBUS && layer == LAYER_I2C &&
				   call->bus == bus && !call->was_passed_on;

		if (is_emulated)
			continue;
		if (call->bus == bus)
			return i;
		/* An SMBus call is still open as long as the I2C call within it is. */
		if (!joiner->sees_results[call->layer] &&
		    !(i + 1 < caller->call_count && call[1].bus == call->bus))
			return i && call[-1].bus == call->bus ? i - 1 : i;
	}
	return caller->call_count;
}

static void begin_call(struct i2c_joiner *joiner, struct caller *caller, struct role role,
		       const struct event_item *item)
{
	uint32_t bus = (uint32_t)item_number(item, KNOWN_ADAPTER_NR);
	bool is_passed_on;

	give_up(joiner, caller, calls_around(joiner, caller, role.layer, bus), I2C_CUT_BY_NEXT,
		item->time_ns);
	if (caller->call_count == MOST_CALLS || caller->draft_count == MOST_DRAFTS)
		give_up(joiner, caller, 0, I2C_CUT_BY_LIMIT, item->time_ns);
	/* The kernel lets no device behind a mux have the address of that mux. */
	is_passed_on = caller->call_count &&
		       open_draft(caller)->transaction.address == item_number(item, KNOWN_ADDR);
	if (is_passed_on) {
		open_call(caller)->was_passed_on = true;
		open_draft(caller)->transaction.root_bus = bus;
	} else if (role.layer == LAYER_SMBUS) {
		i2c_draft_take_smbus_call(begin_transaction(caller, item), item,
					  role.step == STEP_READ);
	} else {
		begin_transaction(caller, item);
	}
	caller->calls[caller->call_count++] = (struct layer_call){ .layer = role.layer,
								   .bus = bus,
								   .time_ns = item->time_ns,
								   .is_outermost = !is_passed_on };
}

static bool is_call_of(const struct layer_call *call, enum layer layer,
		       const struct event_item *item)
{
	return call && call->layer == layer &&
	       call->bus == (uint32_t)item_number(item, KNOWN_ADAPTER_NR);
}

static bool take_request(struct i2c_joiner *joiner, struct caller *caller, struct role role,
			 const struct event_item *item)
{
	uint64_t message = item_number(item, KNOWN_MSG_NR);

	if (item->time_ns < joiner->loss_until_ns)
		return false;
	if (!is_call_of(open_call(caller), role.layer, item) ||
	    message <= open_call(caller)->last_message)
		begin_call(joiner, caller, role, item);
	open_call(caller)->last_message = message;
	if (role.layer == LAYER_I2C)
		i2c_draft_take_message(open_draft(caller), item);
	open_draft(caller)->transaction.selected |= item->selected;
	return true;
}

static bool take_reply(struct caller *caller, enum layer layer, const struct event_item *item)
{
	if (!is_call_of(open_call(caller), layer, item))
		return false;
	if (layer == LAYER_I2C)
		i2c_draft_take_reply(open_draft(caller), item);
	else
		i2c_draft_take_smbus_reply(open_draft(caller), item);
	open_draft(caller)->transaction.selected |= item->selected;
	return true;
}

/*
 * Where a capture starts in the middle of a transaction, the outer calls have only results. These
 * repeat the one before them.
 */
static bool repeats_last_result(const struct i2c_joiner *joiner, const struct caller *caller,
				enum layer layer, const struct event_item *item)
{
	const struct last_result *last = &caller->last;

	if (!last->is_known || last->error != i2c_result_error(item))
		return false;
	if (last->bus == (uint32_t)item_number(item, KNOWN_ADAPTER_NR))
		return last->layer == LAYER_I2C && layer == LAYER_SMBUS;
	return joiner->is_recorded[layer][STEP_WRITE] && joiner->is_recorded[layer][STEP_READ];
}

static void take_lone_result(struct i2c_joiner *joiner, struct caller *caller, enum layer layer,
			     const struct event_item *item)
{
	struct i2c_draft *draft = begin_transaction(caller, item);
	uint64_t is_read = 0;

	if (layer == LAYER_SMBUS && item_field(item, "read_write", &is_read))
		i2c_draft_take_smbus_call(draft, item, is_read);
	draft->transaction.has_start = false;
	i2c_draft_take_result(draft, item);
	caller->draft_count--;
	joiner->handle(joiner->context, &draft->transaction);
}

static bool take_result(struct i2c_joiner *joiner, struct caller *caller, enum layer layer,
			const struct event_item *item)
{
	size_t depth = caller->call_count;

	while (depth && !is_call_of(&caller->calls[depth - 1], layer, item))
		depth--;
	if (depth) {
		give_up(joiner, caller, depth, I2C_CUT_BY_NEXT, item->time_ns);
		i2c_draft_take_result(open_draft(caller), item);
		end_call(joiner, caller, item->time_ns);
	} else if (!caller->call_count && !repeats_last_result(joiner, caller, layer, item)) {
		take_lone_result(joiner, caller, layer, item);
	}
	caller->last = (struct last_result){ !caller->call_count, layer,
					     (uint32_t)item_number(item, KNOWN_ADAPTER_NR),
					     i2c_result_error(item) };
	return depth;
}

bool i2c_joiner_take(struct i2c_joiner *joiner, const struct event_item *item)
{
	struct caller *caller;
	struct role role;

	if (item->kind == ITEM_LOSS) {
		give_up_all(joiner, I2C_CUT_BY_LOSS, item->time_ns);
		joiner->loss_until_ns = MAX(joiner->loss_until_ns, item->until_ns);
	}
	if (!joiner->callers || item->kind != ITEM_SAMPLE || !item->sample.raw.bytes)
		return false;
	if (!joiner->has_roles)
		find_roles(joiner);
	role = joiner->role_of_type[item->type - joiner->decoder->types];
	if (!role.step)
		return false;
	caller = caller_of(joiner, item);
	caller->last_ns = item->time_ns;
	if (role.step == STEP_RESULT)
		return take_result(joiner, caller, role.layer, item);
	if (role.step == STEP_REPLY)
		return take_reply(caller, role.layer, item);
	return take_request(joiner, caller, role, item);
}

void i2c_joiner_flush(struct i2c_joiner *joiner)
{
	give_up_all(joiner, I2C_CUT_BY_END, event_decoder_whole_ns(joiner->decoder));
}
