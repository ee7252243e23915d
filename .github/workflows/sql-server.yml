# The end-to-end suite against Microsoft's SQL Server, over TLS with the certificate checked.
name: SQL Server

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  end-to-end:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        version: ["2022", "2025"]
        transport: [direct, freetds]
    env:
      PARBCP_TEST_TRANSPORT: ${{ matrix.transport }}
      IMAGE: mcr.microsoft.com/mssql/server:${{ matrix.version }}-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Make an authority and the server's certificate
        working-directory: ${{ runner.temp }}
        run: |
          mkdir tls
          openssl req -x509 -newkey rsa:2048 -noenc -days 2 -subj /CN=parbcp-test-authority \
              -keyout ca.key -out ca.pem
          openssl req -x509 -newkey rsa:2048 -noenc -days 2 -subj /CN=localhost -CA ca.pem -CAkey ca.key \
              -addext basicConstraints=CA:false -addext extendedKeyUsage=serverAuth \
              -addext subjectAltName=DNS:localhost,IP:127.0.0.1 -keyout tls/server.key -out tls/server.pem
          printf '%s\n' '[network]' 'tlscert = /tls/server.pem' 'tlskey = /tls/server.key' \
              'tlsprotocols = 1.2' 'forceencryption = 1' >mssql.conf
          # The container's user is mssql, 10001.
          sudo chown -R 10001 tls mssql.conf

      - name: Start SQL Server
        run: |
          MSSQL_SA_PASSWORD=Pw-1-$(openssl rand -hex 16)
          export MSSQL_SA_PASSWORD
          echo "::add-mask::$MSSQL_SA_PASSWORD"
          echo "SQLCMDPASSWORD=$MSSQL_SA_PASSWORD" >>"$GITHUB_ENV"
          docker run --detach --name sql-server --publish 127.0.0.1:1433:1433 \
              --env ACCEPT_EULA=Y --env MSSQL_PID=Developer --env MSSQL_SA_PASSWORD \
              --volume "$RUNNER_TEMP/tls:/tls:ro" --volume "$RUNNER_TEMP/mssql.conf:/var/opt/mssql/mssql.conf" "$IMAGE"

      - name: Build
        run: |
          tools/install-packages build test
          cmake -B build
          cmake --build build --parallel "$(nproc)" --target test-e2e tds-testserver

      - name: Create the database
        run: |
          for _ in {1..60}; do
              docker exec --env SQLCMDPASSWORD sql-server /opt/mssql-tools18/bin/sqlcmd -C -b -U sa \
                  -Q "IF DB_ID('parbcp') IS NULL CREATE DATABASE parbcp" && exit
              sleep 2
          done
          exit 1

      - name: Run the suite
        run: |
          PARBCP_TEST_SERVER=$(jq --null-input --compact-output '{host: "localhost", port: 1433, user: "sa",
              password: env.SQLCMDPASSWORD, database: "parbcp", ca_file: (env.RUNNER_TEMP + "/ca.pem")}')
          export PARBCP_TEST_SERVER
          env -u SQLCMDPASSWORD build/test-e2e --jobs 3 --verbose

      - name: Show the server's log
        if: failure()
        run: docker logs sql-server
