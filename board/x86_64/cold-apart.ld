/* SPDX-License-Identifier: MIT */
/*
 * The kernel maps the neighbours of each page that a program touches. With the desk's commands and
 * TLS in runs of their own, a recorder that does not call them does not have them resident.
 * Without this, `make bench T=record` finds it over its limit of 2.5 MiB.
 */
SECTIONS
{
	.text.tls : { */mbedtls/*(.text .text.*) }
	.text.desk : {
		*/agent/desk/*(.text .text.*)
	}
}
INSERT AFTER .fini;

SECTIONS
{
	.rodata.tls : { */mbedtls/*(.rodata .rodata.*) }
	.rodata.desk : {
		*/agent/desk/*(.rodata .rodata.*)
	}
}
INSERT AFTER .rodata;
