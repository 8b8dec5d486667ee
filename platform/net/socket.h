/* SPDX-License-Identifier: MIT */
/* Non-blocking TCP. Only socket_resolve() allocates. Close with file_close(). */
#ifndef AUXTAP_PLATFORM_NET_SOCKET_H
#define AUXTAP_PLATFORM_NET_SOCKET_H

#include <netinet/in.h>
#include <sys/types.h>

#include "proto/base/endpoint.h"

#define IP_MAX_BYTES 16

struct address {
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	};
	socklen_t bytes;
};

struct address_text {
	char text[INET6_ADDRSTRLEN + sizeof("[]:65535")];
};

/*
 * Returns how many addresses it found, at least one, or -ENOENT with *cause set. An empty host is
 * every address of this machine.
 */
int socket_resolve(const struct endpoint *endpoint, struct address *addresses, size_t capacity,
		   const char **cause);
struct address_text address_text(const struct address *address);
/* The same with no port. */
struct address_text address_host_text(const struct address *address);
/* The length of the IPv4 or IPv6 address that text spells, or 0 if it is none. */
size_t ip_parse(const char *text, uint8_t ip[IP_MAX_BYTES]);

/* Returns a descriptor that turns writable once socket_connect_result() can be asked. */
int socket_connect(const struct address *address);
int socket_connect_result(int fd);

/* Returns a descriptor, and fills in the port if it was 0. */
int socket_listen(struct address *address);
int socket_accept(int listener, struct address *peer);

/* These return -EAGAIN rather than wait. A read returns 0 once the peer has closed. */
ssize_t socket_read(int fd, void *buffer, size_t bytes);
ssize_t socket_write(int fd, const void *data, size_t bytes);
void socket_end_writing(int fd);
/* Discards some input, and returns whether the peer still has its side open. */
bool socket_drain(int fd);

#endif
