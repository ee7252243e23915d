#include "authority.h"

#include <openssl/x509v3.h>

#include "fixture.h"
#include "support/files.h"

SSL_CTX *authority_make_server(long seconds_valid)
{
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    X509_EXTENSION *names = X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, NAMES);

    X509_set_version(certificate, X509_VERSION_3);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                               (const uint8_t *)"common.example", -1, -1, 0);
    X509_set_issuer_name(certificate, X509_get_subject_name(certificate));
    X509_gmtime_adj(X509_getm_notBefore(certificate), -2 * DAY);
    X509_gmtime_adj(X509_getm_notAfter(certificate), seconds_valid);
    X509_set_pubkey(certificate, key);
    X509_add_ext(certificate, names, -1);
    cr_assert(X509_sign(certificate, key, EVP_sha256()));

    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    cr_assert(SSL_CTX_use_cert_and_key(context, certificate, key, NULL, 1));
    fixture.options.ca_file = files_path("ca.pem");
    FILE *file = fopen(fixture.options.ca_file, "w");
    cr_assert(file && PEM_write_X509(file, certificate) && fclose(file) == 0);
    X509_EXTENSION_free(names);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return context;
}
