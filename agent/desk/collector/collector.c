// SPDX-License-Identifier: MIT
#include "agent/desk/collector/collector.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/base/entropy.h"
#include "agent/desk/collector/confine.h"
#include "agent/desk/collector/connection/loop.h"
#include "agent/desk/collector/metrics_server.h"
#include "agent/desk/collector/trigger_socket.h"
#include "platform/base/limits.h"
#include "platform/fs/file.h"
#include "platform/process/service.h"
#include "platform/process/wait.h"
#include "platform/tls/expiry.h"

#define MAX_LOOPS		   64
#define MAX_LISTEN_ADDRESSES	   8
#define DESCRIPTORS_PER_CONNECTION 2 /* The socket and the segment. */
#define DESCRIPTORS_PER_THREAD	   2
#define DESCRIPTORS_BESIDES	   20
#define FLEET_CONNECTIONS	   1024 /* With room for fewer, it says what to set. */
#define ACCEPT_PAUSE_NS		   (100 * NS_PER_MS)
#define AGE_CHECK_NS		   (60 * NS_PER_S)
#define DEFAULT_MAX_CAPTURES	   1024
#define MAX_PENDING_PER_HOST	   256
#define ADDRESS_LINES_A_MINUTE	   20
#define AGENT_LINES_A_MINUTE	   120

struct collector {
	const struct collector_settings *settings;
	struct services services;
	struct shipper shipper;
	struct housekeeping housekeeping;
	struct metrics_server metrics_server;
	struct trigger_socket trigger_socket;
	int listener, signals;
	struct address address, metrics_address;
	struct loop *loops;
	size_t loop_count, loops_wanted, max_connections;
	bool is_full; /* It cannot accept more, and has logged that. */
};

static enum status start_listening(const char *option, const struct endpoint *endpoint,
				   struct address *address, int *listener)
{
	struct address addresses[MAX_LISTEN_ADDRESSES];
	const char *cause;
	int count = socket_resolve(endpoint, addresses, ARRAY_SIZE(addresses), &cause);

	if (count < 0)
		return fail("%s: cannot find \"%s\": %s", option, endpoint->host, cause);
	for (int i = 0; i < count; i++) {
		/* With no host, the last is [::], which takes IPv4 too. */
		*address = addresses[endpoint->host[0] ? i : count - 1 - i];
		*listener = socket_listen(address);
		if (*listener != -EAFNOSUPPORT && *listener != -EADDRNOTAVAIL)
			break;
	}
	if (*listener < 0)
		return fail("cannot listen on %s: %s", address_text(address).text,
			    error_text(*listener));
	return STATUS_OK;
}

static enum status plan_capacity(struct collector *collector, size_t max_captures)
{
	size_t cpus = tls_is_thread_safe() ? usable_cpu_count() : 1, loops = MIN(cpus, MAX_LOOPS);
	size_t reserved = DESCRIPTORS_BESIDES + DESCRIPTORS_PER_THREAD * (loops + DISK_THREADS) +
			  collector->shipper.job_count + TRIGGER_POLLS +
			  (collector->settings->metrics.given ? METRICS_SERVER_CLIENTS : 0);
	size_t descriptors = raise_descriptor_limit();
	struct services *services = &collector->services;
	size_t share;

	if (descriptors < reserved + DESCRIPTORS_PER_CONNECTION)
		return fail("a limit of %zu open files is too low; raise it with ulimit -n",
			    descriptors);
	collector->max_connections =
		MIN((descriptors - reserved) / DESCRIPTORS_PER_CONNECTION, MAX_CONNECTIONS);
	services->counters.max_connections = collector->max_connections;
	if (collector->max_connections < FLEET_CONNECTIONS)
		say("a hard limit of %zu open files allows %zu agents; for more, set ulimit -Hn or LimitNOFILE to %zu",
		    descriptors, collector->max_connections,
		    reserved + (size_t)DESCRIPTORS_PER_CONNECTION * MAX_CONNECTIONS);
	collector->loops_wanted = loops;
	/* One peer gets at most a third for pending connections, and a third for captures. */
	share = MAX(collector->max_connections / 3, 1);
	services->pending_limit.max_per_host = MIN(MAX_PENDING_PER_HOST, share);
	services->capture_locks.max_per_agent =
		max_captures ? max_captures : MIN(DEFAULT_MAX_CAPTURES, share);
	return STATUS_OK;
}

static enum status start_threads(struct collector *collector)
{
	const struct collector_settings *settings = collector->settings;
	const struct inventory *inventory = &collector->services.inventory;
	bool has_quota = settings->limits.quota_bytes;
	size_t loops = collector->loops_wanted;
	int error = disk_pool_start(&collector->services.disks);

	collector->loops = calloc(loops, sizeof(*collector->loops));
	if (!collector->loops)
		return fail("out of memory");
	while (!error && collector->loop_count < loops)
		error = loop_start(&collector->loops[collector->loop_count++]);
	if (!error &&
	    (inventory->ships || inventory->deletes || has_quota || settings->metrics.given))
		error = housekeeping_start(&collector->housekeeping, has_quota);
	if (!error && settings->metrics.given)
		error = metrics_server_start(&collector->metrics_server);
	return error ? fail("cannot start a thread: %s", error_text(error)) : STATUS_OK;
}

static void stop_threads(struct collector *collector)
{
	collector->services.counters.stopping = true;
	for (size_t i = 0; i < collector->loop_count; i++)
		loop_stop(&collector->loops[i]);
	for (size_t i = 0; i < collector->loop_count; i++)
		loop_join(&collector->loops[i]);
	disk_pool_stop(&collector->services.disks);
	housekeeping_stop(&collector->housekeeping);
	metrics_server_stop(&collector->metrics_server);
	free(collector->loops);
}

/* NULL if the collector is full. */
static struct loop *idlest_loop(const struct collector *collector)
{
	struct loop *idlest = collector->loops;
	size_t connections = 0;

	for (size_t i = 0; i < collector->loop_count; i++) {
		connections += collector->loops[i].connection_count;
		if (collector->loops[i].connection_count < idlest->connection_count)
			idlest = &collector->loops[i];
	}
	return connections < collector->max_connections ? idlest : NULL;
}

static struct pending_count *count_pending(struct services *services, const struct address *peer)
{
	struct address_text host = address_host_text(peer);
	struct pending_count *pending_count = pending_add(&services->pending_limit, host.text);

	services->counters.over_pending_limit += !pending_count;
	if (!pending_count && log_allows(&services->address_log, host.text))
		say("%s: no session: it has %zu handshakes under way", host.text,
		    services->pending_limit.max_per_host);
	return pending_count;
}

static int admit(struct collector *collector, struct loop *loop)
{
	struct pending_count *pending_count;
	struct connection *connection;
	struct address peer;
	int fd = socket_accept(collector->listener, &peer);

	if (fd < 0)
		return fd == -EAGAIN || fd == -ECONNABORTED ? 0 : fd;
	pending_count = count_pending(&collector->services, &peer);
	if (!pending_count) {
		file_close(&fd);
		return 0;
	}
	connection = connection_new(&collector->services, &loop->mailbox, fd, &peer, pending_count);
	if (!connection) {
		pending_remove(&pending_count);
		file_close(&fd);
		return -ENOMEM;
	}
	loop_adopt(loop, connection);
	return 0;
}

/* Returns false if new connections must wait in the kernel's queue for now. */
static bool accept_one(struct collector *collector)
{
	struct loop *loop = idlest_loop(collector);
	int error = loop ? admit(collector, loop) : 0;
	bool should_log = !collector->is_full && (!loop || error) &&
			  log_allows(&collector->services.address_log, "the listener");

	if (should_log && !loop)
		say("full with %zu connections, so others wait; %s", collector->max_connections,
		    collector->max_connections < MAX_CONNECTIONS ? "raise the limit with ulimit -n"
								 : "add another collector");
	if (should_log && error)
		say("cannot accept connections: %s", error_text(error));
	collector->is_full = !loop || error;
	return !collector->is_full;
}

static enum status load_keys(struct services *services)
{
	enum status status = keyring_load(&services->keyring);

	if (status)
		return status;
	services->counters.own_expiry_s = tls_own_expiry_s(services->keyring.current->credentials);
	services->counters.ca_expiry_s = tls_ca_expiry_s(services->keyring.current->credentials);
	return STATUS_OK;
}

/* Returns false when it is time to stop. */
static bool handle_signal(struct collector *collector)
{
	int number = signals_next(collector->signals).number;

	if (number != SIGHUP)
		return !number;
	service_notify(SERVICE_RELOADING);
	if (load_keys(&collector->services))
		say("the reload failed, so the earlier certificates and revocations stay in force");
	else
		say("reloaded the certificates");
	service_notify(SERVICE_READY);
	return true;
}

static void serve(struct collector *collector)
{
	struct trigger_socket *trigger_socket = &collector->trigger_socket;
	struct pollfd fds[2 + TRIGGER_POLLS] = { { collector->signals, POLLIN, 0 },
						 { collector->listener, POLLIN, 0 } };

	trigger_socket_open(trigger_socket, &collector->services.store,
			    &collector->services.recorders);
	if (collector->settings->metrics.given)
		say("metrics on %s", address_text(&collector->metrics_address).text);
	say("listening on %s, storing in %s", address_text(&collector->address).text,
	    collector->services.store.root);
	service_notify(SERVICE_READY);
	while (!fds[0].revents || handle_signal(collector)) {
		uint64_t pulse_ns = service_feed_watchdog(),
			 check_ns = clock_steady_ns() + AGE_CHECK_NS;
		uint64_t trigger_ns = trigger_socket_arm(trigger_socket, fds + 2);

		wait_for(fds, ARRAY_SIZE(fds), MIN(MIN(pulse_ns, check_ns), trigger_ns));
		trigger_socket_serve(trigger_socket, fds + 2);
		keyring_check_age(&collector->services.keyring);
		if (fds[1].revents && !accept_one(collector))
			wait_for(fds, 1, clock_steady_ns() + ACCEPT_PAUSE_NS);
	}
	service_notify(SERVICE_STOPPING);
	say("stopping");
	trigger_socket_close(trigger_socket);
	file_close(&collector->listener);
}

static enum status run_threads(struct collector *collector)
{
	enum status status;

	collector->signals = signals_open((const int[]){ SIGINT, SIGTERM, SIGHUP, 0 });
	if (collector->signals < 0)
		return fail("cannot take signals: %s", error_text(collector->signals));
	status = start_threads(collector);
	if (!status)
		serve(collector);
	stop_threads(collector);
	file_close(&collector->signals);
	return status;
}

static void collector_init(struct collector *collector, const struct collector_settings *settings)
{
	struct services *services = &collector->services;

	collector->settings = settings;
	collector->listener = collector->metrics_server.listener = services->store.lock = -1;
	collector->metrics_server.inventory = collector->housekeeping.inventory =
		&services->inventory;
	collector->housekeeping.shipper = &collector->shipper;
	collector->housekeeping.retention = settings->retention;
	services->keyring = (struct keyring){ .paths = settings->credentials,
					      .crl_path = settings->crl,
					      .lock = LOCK_INITIALIZER };
	services->address_log.lock = services->agent_log.lock = (struct lock)LOCK_INITIALIZER;
	services->capture_locks.lock = services->accounts.lock = (struct lock)LOCK_INITIALIZER;
	services->address_log.lines_a_minute = ADDRESS_LINES_A_MINUTE;
	services->agent_log.lines_a_minute = AGENT_LINES_A_MINUTE;
	services->recorders =
		(struct recorders){ LOCK_INITIALIZER, &services->accounts, wakeup_open() };
	services->limits = settings->limits;
	services->inventory.store = &services->store;
	services->inventory.accounts = &services->accounts;
	services->inventory.counters = &services->counters;
	services->inventory.ships = settings->shipping.program;
	services->inventory.deletes = settings->retention.bytes || settings->retention.age_ns;
}

static enum status prepare_to_serve(struct collector *collector)
{
	const struct collector_settings *settings = collector->settings;
	enum status status =
		shipper_open(&collector->shipper, &settings->shipping, &settings->user);

	if (!status)
		status = load_keys(&collector->services);
	/* Or the first handshake would block its loop. */
	if (!status)
		entropy_await("the collector");
	if (!status)
		status = start_listening("--listen", &settings->agents.endpoint,
					 &collector->address, &collector->listener);
	if (!status && settings->metrics.given)
		status = start_listening("--metrics", &settings->metrics.endpoint,
					 &collector->metrics_address,
					 &collector->metrics_server.listener);
	return status ? status : plan_capacity(collector, (size_t)settings->max_captures);
}

enum status collector_run(const struct collector_settings *settings)
{
	struct collector *collector = calloc(1, sizeof(*collector));
	struct services *services;
	enum status status;
	int error;

	if (!collector)
		return fail("out of memory");
	services = &collector->services;
	collector_init(collector, settings);
	error = inventory_init(&services->inventory);
	error = error ? error : MIN(services->recorders.wakeup, 0);
	status = error ? fail("cannot start: %s", error_text(error)) : STATUS_OK;
	if (!status)
		status = prepare_to_serve(collector);
	if (!status)
		status = confine_collector(settings);
	if (!status)
		status = store_open(&services->store, settings->dir);
	if (!status)
		status = run_threads(collector);
	shipper_close(&collector->shipper);
	inventory_free(&services->inventory);
	recorders_free(&services->recorders);
	file_close(&services->recorders.wakeup);
	accounts_free(&services->accounts);
	store_close(&services->store);
	file_close(&collector->listener);
	file_close(&collector->metrics_server.listener);
	keyring_close(&services->keyring);
	free(collector);
	return status;
}
