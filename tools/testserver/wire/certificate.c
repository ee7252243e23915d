#include "wire/certificate.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include "base/memory.h"

#define AUTHORITY_KEY_FILE "ca.key"
#define SECONDS_PER_DAY 86400L
#define VALID_DAYS 3650

struct identity {
    EVP_PKEY *key;
    X509 *certificate;
};

static bool add_extension(X509 *certificate, X509 *issuer, int id, const char *value)
{
    X509V3_CTX context;

    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);

    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, &context, id, value);
    bool is_added = extension && X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
    return is_added;
}

/* With no `hosts`, the identity is an authority and its own issuer. */
static bool issue(struct identity *identity, const struct identity *issuer, const char *name,
                  const char *hosts, long days)
{
    X509 *certificate = identity->certificate = memory_check(X509_new());
    uint32_t serial;

    identity->key = memory_check(EVP_EC_gen("P-256"));
    return RAND_bytes((uint8_t *)&serial, sizeof serial) == 1 &&
           X509_set_version(certificate, X509_VERSION_3) &&
           ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial + UINT64_C(1)) &&
           X509_gmtime_adj(X509_getm_notBefore(certificate), -2 * SECONDS_PER_DAY) &&
           X509_gmtime_adj(X509_getm_notAfter(certificate), days * SECONDS_PER_DAY) &&
           X509_set_pubkey(certificate, identity->key) &&
           X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_UTF8,
                                      (const uint8_t *)name, -1, -1, 0) &&
           X509_set_issuer_name(certificate, X509_get_subject_name(issuer->certificate)) &&
           add_extension(certificate, issuer->certificate, NID_basic_constraints,
                         hosts ? "CA:FALSE" : "critical,CA:TRUE") &&
           add_extension(certificate, issuer->certificate, NID_key_usage,
                         hosts ? "digitalSignature" : "critical,keyCertSign") &&
           add_extension(certificate, issuer->certificate, NID_subject_key_identifier, "hash") &&
           (!hosts ||
            (add_extension(certificate, issuer->certificate, NID_authority_key_identifier, "keyid") &&
             add_extension(certificate, issuer->certificate, NID_subject_alt_name, hosts))) &&
           X509_sign(certificate, issuer->key, EVP_sha256());
}

static bool open_authority(const char *folder, struct identity *authority)
{
    char *key_path = memory_printf("%s/" AUTHORITY_KEY_FILE, folder);
    char *certificate_path = memory_printf("%s/" AUTHORITY_FILE, folder);
    bool exists = access(certificate_path, F_OK) == 0;
    BIO *key_file = BIO_new_file(key_path, exists ? "r" : "w");
    BIO *certificate_file = BIO_new_file(certificate_path, exists ? "r" : "w");
    bool is_open = key_file && certificate_file;

    if (exists)
        is_open = is_open && PEM_read_bio_PrivateKey(key_file, &authority->key, NULL, NULL) &&
                  PEM_read_bio_X509(certificate_file, &authority->certificate, NULL, NULL);
    else
        is_open = is_open && issue(authority, authority, SERVER_NAME " authority", NULL, VALID_DAYS) &&
                  PEM_write_bio_PrivateKey(key_file, authority->key, NULL, NULL, 0, NULL, NULL) &&
                  PEM_write_bio_X509(certificate_file, authority->certificate);
    BIO_free(key_file);
    BIO_free(certificate_file);
    free(key_path);
    free(certificate_path);
    return is_open;
}

static int choose_protocol(SSL *tls, const uint8_t **chosen, uint8_t *chosen_size, const uint8_t *offered,
                           unsigned offered_size, void *context)
{
    static const uint8_t ours[] = "\7tds/8.0";

    (void)tls;
    (void)context;
    return SSL_select_next_proto((uint8_t **)chosen, chosen_size, ours, sizeof ours - 1, offered,
                                 offered_size) == OPENSSL_NPN_NEGOTIATED
               ? SSL_TLSEXT_ERR_OK
               : SSL_TLSEXT_ERR_ALERT_FATAL;
}

static void free_identity(struct identity *identity)
{
    EVP_PKEY_free(identity->key);
    X509_free(identity->certificate);
}

SSL_CTX *certificate_make_context(const struct settings *settings, struct error *error)
{
    const char *name = settings->certificate_name;
    char *hosts = name ? memory_printf("DNS:%s", name) : memory_copy_text("DNS:localhost,IP:127.0.0.1");
    SSL_CTX *context = memory_check(SSL_CTX_new(TLS_server_method()));
    struct identity authority = {0};
    struct identity server = {0};

    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    if (settings->encryption == ENCRYPTION_STRICT)
        SSL_CTX_set_alpn_select_cb(context, choose_protocol, NULL);
    else
        SSL_CTX_set_max_proto_version(context, TLS1_2_VERSION);
    if (!open_authority(settings->folder, &authority) ||
        !issue(&server, &authority, name ? name : "127.0.0.1", hosts,
               settings->is_certificate_expired ? -1 : VALID_DAYS) ||
        !SSL_CTX_use_certificate(context, server.certificate) ||
        !SSL_CTX_use_PrivateKey(context, server.key)) {
        error_set(error, ERROR_FAILED, "cannot make a certificate in %s: %s", settings->folder,
                  ERR_error_string(ERR_get_error(), NULL));
        SSL_CTX_free(context);
        context = NULL;
    }
    free_identity(&authority);
    free_identity(&server);
    free(hosts);
    return context;
}
