// SPDX-License-Identifier: MIT
#include "platform/net/socket.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>

#include "platform/base/result.h"
#include "platform/fs/file.h"

#define LISTEN_BACKLOG 4096
#define DRAIN_BYTES    16384

int socket_resolve(const struct endpoint *endpoint, struct address *addresses, size_t capacity,
		   const char **cause)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE }, *found;
	char port[sizeof("65535")];
	size_t count = 0;
	int error;

	snprintf(port, sizeof(port), "%u", endpoint->port);
	error = getaddrinfo(endpoint->host[0] ? endpoint->host : NULL, port, &hints, &found);
	if (error) {
		*cause = error == EAI_SYSTEM ? strerror(errno) : gai_strerror(error);
		return -ENOENT;
	}
	for (struct addrinfo *at = found; at && count < capacity; at = at->ai_next, count++) {
		addresses[count].bytes = MIN(at->ai_addrlen, (socklen_t)sizeof(addresses->v6));
		memcpy(&addresses[count].v6, at->ai_addr, addresses[count].bytes);
	}
	freeaddrinfo(found);
	return (int)count;
}

struct address_text address_host_text(const struct address *address)
{
	struct address_text out = address_text(address);

	*strrchr(out.text, ':') = '\0';
	return out;
}

struct address_text address_text(const struct address *address)
{
	bool v6 = address->any.sa_family == AF_INET6;
	char ip[INET6_ADDRSTRLEN] = "";
	struct address_text out;

	inet_ntop(address->any.sa_family,
		  v6 ? (const void *)&address->v6.sin6_addr : (const void *)&address->v4.sin_addr,
		  ip, sizeof(ip));
	snprintf(out.text, sizeof(out.text), v6 ? "[%s]:%u" : "%s:%u", ip,
		 ntohs(v6 ? address->v6.sin6_port : address->v4.sin_port));
	return out;
}

size_t ip_parse(const char *text, uint8_t ip[IP_MAX_BYTES])
{
	if (inet_pton(AF_INET, text, ip) == 1)
		return sizeof(struct in_addr);
	return inet_pton(AF_INET6, text, ip) == 1 ? sizeof(struct in6_addr) : 0;
}

static void set_option(int fd, int level, int option, int value)
{
	setsockopt(fd, level, option, &value, sizeof(value));
}

static int open_socket(const struct address *address)
{
	int fd = result_of(
		socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));

	/* Acknowledgements are small and must not wait. Accepted sockets inherit this. */
	if (fd >= 0)
		set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
	return fd;
}

static int close_for_error(int fd)
{
	int error = -errno;

	file_close(&fd);
	return error;
}

int socket_connect(const struct address *address)
{
	int fd = open_socket(address);

	if (fd >= 0 && connect(fd, &address->any, address->bytes) && errno != EINPROGRESS)
		return close_for_error(fd);
	return fd;
}

int socket_connect_result(int fd)
{
	int error;
	socklen_t bytes = sizeof(error);

	return getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &bytes) ? -errno : -error;
}

int socket_listen(struct address *address)
{
	int fd = open_socket(address);

	if (fd < 0)
		return fd;
	set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	if (address->any.sa_family == AF_INET6)
		set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
	if (bind(fd, &address->any, address->bytes) || listen(fd, LISTEN_BACKLOG) ||
	    getsockname(fd, &address->any, &address->bytes))
		return close_for_error(fd);
	return fd;
}

int socket_accept(int listener, struct address *peer)
{
	peer->bytes = sizeof(peer->v6);
	return result_of(accept4(listener, &peer->any, &peer->bytes, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

ssize_t socket_read(int fd, void *buffer, size_t bytes)
{
	return result_of(recv(fd, buffer, bytes, 0));
}

ssize_t socket_write(int fd, const void *data, size_t bytes)
{
	return result_of(send(fd, data, bytes, MSG_NOSIGNAL));
}

void socket_end_writing(int fd)
{
	shutdown(fd, SHUT_WR);
}

bool socket_drain(int fd)
{
	uint8_t dropped[DRAIN_BYTES];
	ssize_t got = socket_read(fd, dropped, sizeof(dropped));

	return got > 0 || got == -EAGAIN;
}
