/* A scene with a stand-in for Azure, which azure_stand_in.py describes. The environment points every
 * endpoint at it, so that no test can reach a real one. */
#ifndef PARBCP_TESTS_CLOUD_H
#define PARBCP_TESTS_CLOUD_H

#include "support/scene.h"

#define CLOUD_SUITE(name) TestSuite(name, .init = cloud_open, .fini = cloud_close)

/* Every secret holds the word that cloud_expect_no_secret looks for. */
#define CLOUD_SAS "sv=2022-11-02&sp=rwdl&sig=SecretSignature%2B%2F%3D"
#define CLOUD_CLIENT_SECRET "Secret~Of&The=Principal"
#define CLOUD_ASSERTION "Secret.Federated.Assertion"
#define CLOUD_SQL_TOKEN "Secret.Sql.Token"

void cloud_open(void);
void cloud_close(void);

/* The URL of the file blobs/PATH, without and with the SAS. */
const char *cloud_url(const char *path);
const char *cloud_signed(const char *path);

/* How many requests have shown this text. */
unsigned cloud_count_requests(const char *text);

/* Makes the test server accept the token in the file sql-token. `flag` is one more of its options, or NULL.
 */
void cloud_require_token(const char *flag);

/* As scene_run, on the direct transport and without the SQL login. */
#define cloud_run(...) scene_finish(cloud_start(-1, __VA_ARGS__))
#define cloud_start(input, ...) cloud_start_words(input, (const char *const[]){__VA_ARGS__, NULL})
struct started cloud_start_words(int input, const char *const *words);

/* Looks through what the run said and reported. */
void cloud_expect_no_secret(struct run run);
void cloud_expect_no_secret_in_ledger(void);

struct azurite {
    const char *account; /* its URL */
    const char *sas;
};

/* Starts Azurite with what blobs/ holds, or skips the test. Its certificate is azurite.pem. */
struct azurite cloud_start_azurite(void);

#endif
