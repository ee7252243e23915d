"""Starts Azurite on 127.0.0.1, with TLS and without telemetry, and fills it from the folder blobs/.

Usage: azurite.py AZURITE_BLOB

In the current folder it leaves azurite.pem, the certificate to trust, and storage-token, a token that
Azurite accepts. When it is ready it prints the account's URL and a SAS.
"""

import base64
import hmac
import json
import os
import re
import ssl
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from urllib.parse import quote, urlencode

ACCOUNT = "account"
KEY = os.urandom(32)
VERSION = "2019-12-12"


def make_token() -> str:
    """Azurite looks at a token's claims, and not at its signature."""
    now = int(time.time())
    claims: dict[str, object] = {"aud": "https://storage.azure.com/", "iss": "https://sts.windows.net/tenant/"}
    claims.update(iat=now - 60, nbf=now - 60, exp=now + 3600)
    parts = [{"alg": "RS256", "typ": "JWT"}, claims]
    encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts]
    return ".".join([*encoded, "SecretOfTheStorageToken"])


def make_sas() -> str:
    fields = {"sp": "rwdlc", "ss": "b", "srt": "sco", "se": "2999-01-01T00:00:00Z", "sv": VERSION}
    signed = [ACCOUNT, fields["sp"], fields["ss"], fields["srt"], "", fields["se"], "", "", VERSION, ""]
    signature = base64.b64encode(hmac.digest(KEY, "\n".join(signed).encode(), "sha256")).decode()
    return urlencode({**fields, "sig": signature})


def start(program: str) -> tuple[subprocess.Popen, str]:
    certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=azurite"
    certify += " -addext subjectAltName=IP:127.0.0.1 -keyout azurite.key -out azurite.pem"
    subprocess.run(certify.split(), check=True, capture_output=True)

    options = "--disableTelemetry --blobHost 127.0.0.1 --blobPort 0 --inMemoryPersistence --silent"
    options += " --oauth basic --cert azurite.pem --key azurite.key"
    azurite = subprocess.Popen(
        ["setpriv", "--pdeathsig", "KILL", program, *options.split()],
        env={**os.environ, "AZURITE_ACCOUNTS": f"{ACCOUNT}:{base64.b64encode(KEY).decode()}"},
        stdout=subprocess.PIPE,
        text=True,
    )
    for line in azurite.stdout or []:
        if found := re.search(r"listens on (https://127\.0\.0\.1:\d+)", line):
            return azurite, f"{found[1]}/{ACCOUNT}"
    sys.exit("Azurite did not start")


def fill(account: str, token: str) -> None:
    secure = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile="azurite.pem"))
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), secure)
    headers = {"Authorization": f"Bearer {token}", "x-ms-version": VERSION, "x-ms-blob-type": "BlockBlob"}
    headers["Content-Type"] = "application/octet-stream"
    for path in sorted(Path("blobs").rglob("*")):
        url = f"{account}/{quote(str(path.relative_to('blobs')))}"
        if path.is_file():
            opener.open(urllib.request.Request(url, path.read_bytes(), headers, method="PUT")).close()
        elif path.parent.name == "blobs":
            url += "?restype=container"
            opener.open(urllib.request.Request(url, b"", headers, method="PUT")).close()


if __name__ == "__main__":
    process, account_url = start(sys.argv[1])
    storage_token = make_token()
    Path("storage-token").write_text(storage_token)
    fill(account_url, storage_token)
    print(account_url, make_sas(), flush=True)
    process.wait()
