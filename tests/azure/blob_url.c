#include "azure/blob_url.h"

#include <criterion/criterion.h>

#include "azure/url.h"

Test(blob_url, the_container_the_name_and_the_query_come_apart_and_together_again)
{
    static const char *const cases[][4] = {
        {"https://a.blob.core.windows.net/c/x/a%20b é.dat?sv=1&sig=%2B", "https://a.blob.core.windows.net/c",
         "x/a b é.dat", "https://a.blob.core.windows.net/c/x/a%20b%20%C3%A9.dat?sv=1&sig=%2B"},
        {"https://a.blob.core.usgovcloudapi.net/c?sig=a/b", "https://a.blob.core.usgovcloudapi.net/c", "",
         "https://a.blob.core.usgovcloudapi.net/c?sig=a/b"},
        {"http://127.0.0.1:10000/account/c/x//y/", "http://127.0.0.1:10000/account/c", "x//y/",
         "http://127.0.0.1:10000/account/c/x//y/"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct blob_url url;
        struct error error;

        cr_assert(blob_url_parse(cases[i][0], &url, &error), "%s", error.message);

        char *spelled = blob_url_spell(&url, "");
        cr_expect_str_eq(url.container, cases[i][1]);
        cr_expect_str_eq(url.name, cases[i][2]);
        cr_expect_str_eq(spelled, cases[i][3]);
        free(spelled);
        blob_url_free(&url);
    }
}

Test(blob_url, one_that_is_malformed_or_would_travel_in_the_clear_is_refused_without_its_secret)
{
    static const char *const cases[][2] = {
        {"http://a.blob.core.windows.net/c/x?sig=secret", "use https"},
        {"http://127.0.0.1.example/a/c/x?sig=secret", "use https"},
        {"http://127.0.0.1:secret@a.example/c/x", "malformed"},
        {"https:///c/x?sig=secret", "malformed"},
        {"https://a.dfs.core.windows.net/c/x?sig=secret", ".blob. in place of .dfs."},
        {"https://a.blob.core.windows.net?sig=secret/c/x", "a Blob URL reads"},
        {"https://a.blob.core.windows.net/c/x%00y?sig=secret", "a Blob URL reads"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct blob_url url;
        struct error error;

        cr_assert(!blob_url_parse(cases[i][0], &url, &error), "%s", cases[i][0]);
        cr_expect(strstr(error.message, cases[i][1]) && !strstr(error.message, "secret"), "%s",
                  error.message);
    }
}

Test(blob_url, only_azure_and_this_machine_are_trusted_with_a_token_or_a_shared_sas)
{
    static const struct {
        const char *text;
        bool trusted;
    } cases[] = {
        {"https://a.blob.core.windows.net/c/x", true},
        {"https://A.privatelink.BLOB.core.usgovcloudapi.net:443/c/x", true},
        {"https://a.z12.blob.storage.azure.net/c/x", true},
        {"http://127.0.0.1:10000/a/c/x", true},
        {"https://files.example/c/x", false},
        {"https://a.blob.core.windows.net.example/c/x", false},
        {"https://files.example/a.blob.core.windows.net", false},
        {"https://files.example#.blob.core.windows.net/c/x", false},
        {"https://192.0.2.1/a/c/x", false},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct blob_url url;
        struct error error;

        cr_assert(blob_url_parse(cases[i].text, &url, &error), "%s", error.message);
        cr_expect_eq(blob_url_is_trusted(&url), cases[i].trusted, "%s", cases[i].text);
        blob_url_free(&url);
    }
}

Test(blob_url, signatures_are_hidden_and_other_text_is_not)
{
    struct buffer text = {0};

    buffer_append_text(&text, "\"x?sig=a%2Bb\" and y?sv=1&sig=c/d=&se=2 and config=e: sig=f&amp;sig=g");
    url_hide_signatures(&text);
    cr_expect_str_eq(buffer_text(&text),
                     "\"x?sig=*****\" and y?sv=1&sig=****&se=2 and config=e: sig=*&amp;sig=*");
    buffer_free(&text);
}
