/* SPDX-License-Identifier: MIT */
/* Stream sockets with a name in the file system. socket.h reads and writes them. */
#ifndef AUXTAP_PLATFORM_NET_UNIX_SOCKET_H
#define AUXTAP_PLATFORM_NET_UNIX_SOCKET_H

/*
 * Returns a non-blocking descriptor, for a socket of mode 0600. It replaces one on which nobody
 * listens. Returns -EADDRINUSE if somebody does, and -EEXIST if the path is something else.
 */
int unix_socket_listen(const char *path);
/* The same refusals, as far as they show without making the socket. */
int unix_socket_check(const char *path);
/* Returns a non-blocking descriptor, or -EAGAIN. */
int unix_socket_accept(int listener);
/* Returns a blocking descriptor. */
int unix_socket_connect(const char *path);

#define UNIX_SOCKET_PATH_SIZE 108

/* A path for a name in an open folder. It fits a socket's address, however long the folder's is. */
void unix_socket_path_in(char path[UNIX_SOCKET_PATH_SIZE], int folder, const char *name);

#endif
