#ifndef PARBCP_TESTS_TRANSPORT_AUTHORITY_H
#define PARBCP_TESTS_TRANSPORT_AUTHORITY_H

#include <openssl/ssl.h>

#define DAY (24 * 60 * 60L)
#define NAMES "DNS:*.zone.example,DNS:plain.example,DNS:db*.part.example,IP:192.0.2.7,IP:2001:db8::7"

/* A TLS server whose certificate holds NAMES and is its own authority, which the fixture then trusts. */
SSL_CTX *authority_make_server(long seconds_valid);

#endif
