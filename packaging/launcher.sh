#!/bin/sh
# bin/parbcp of the tarball: starts the program with the C library and the other libraries that came with it.
top=$(readlink -f -- "$0") || exit 1
top=${top%/bin/*}

# Plug-ins must match their library, so the machine's own are not used.
export GCONV_PATH="$top/lib/gconv" HWLOC_PLUGINS_PATH=

# The authorities to trust are the machine's, and are kept where its distribution keeps them.
for store in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/ca-bundle.pem; do
    if [ -z "${SSL_CERT_FILE:-}" ] && [ -r "$store" ]; then
        export SSL_CERT_FILE="$store"
    fi
done

exec "$top/libexec/parbcp-loader" --library-path "$top/lib" "$top/libexec/parbcp" "$@"
