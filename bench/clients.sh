# shellcheck shell=bash
# The programs that bench/run times. Each client_NAME function loads or parses $input once, under `timed`,
# and sets $counted to the number of rows that came out; or it sets $skipped to the reason why it cannot.
# shellcheck disable=SC2034,SC2154 # the variables are shared with bench/run

readonly compared_clients="parbcp freetds duckdb sqlbulkcopy freebcp"
readonly every_shape_clients="parbcp duckdb sqlbulkcopy"
readonly variant_clients="uring avx2 no-ledger bcp-in check zstd unzstd"

declare -rA client_labels=(
    [parbcp]="parbcp"
    [freetds]="parbcp --transport freetds"
    [mmap]="parbcp --io mmap"
    [uring]="parbcp --io uring"
    [avx2]="parbcp, AVX2 scanner"
    [bcp-in]="parbcp, bcp form"
    [check]="parbcp check"
    [no-ledger]="parbcp --no-ledger"
    [zstd]="parbcp, from zstd"
    [unzstd]="zstd -d alone"
    [duckdb]="DuckDB, parsing only"
    [sqlbulkcopy]="SqlBulkCopy"
    [freebcp]="freebcp"
)

export POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off

described() {
    jq -r "$1" <<<"$description"
}

is() {
    [[ $(described ".$1") == true ]]
}

installed() {
    command -v "$1" >/dev/null
}

# load_with_parbcp INPUT [OPTION...]
load_with_parbcp() {
    local -a words=(load "$table" "$@" --ca-file "$ca_file" -t "$(described .delimiter)")

    if [[ $(described .form) == unload ]]; then
        "$build/bench-generate" card "$shape" >layout
        words+=(--layout layout)
    fi
    ((bad_rows == 0)) || words+=(-m "$bad_rows" --rejects-ok)
    timed "$build/parbcp" "${words[@]}" --report report.json "${parbcp_options[@]}"
    (($(jq .rows_rejected report.json) == bad_rows)) || fail "parbcp did not reject $bad_rows rows: $(<report.json)"
    counted=$(count_rows "$table")
}

client_parbcp() { load_with_parbcp "$input"; }
client_freetds() { load_with_parbcp "$input" --transport freetds; }
client_mmap() { load_with_parbcp "$input" --io mmap; }
client_uring() { load_with_parbcp "$input" --io uring; }
client_no-ledger() { load_with_parbcp "$input" --no-ledger; }

client_avx2() {
    if grep -qw avx2 /proc/cpuinfo; then
        PARBCP_SCANNER=avx2 load_with_parbcp "$input"
    else
        skipped="this CPU has no AVX2"
    fi
}

client_bcp-in() {
    timed "$build/parbcp" "$table" in "$input" --ca-file "$ca_file" -t "$(described .delimiter)" -b 100000 -h TABLOCK
    counted=$(count_rows "$table")
}

client_check() {
    timed "$build/parbcp" check "$table" "$input" --ca-file "$ca_file" --rejects-ok --report report.json
    counted=$(jq .rows_accepted report.json)
}

compress_input() {
    if [[ -d $input ]]; then
        skipped="timed on single files only"
        return
    fi
    [[ -e $input.zst ]] || zstd --quiet --threads=0 "$input" -o "$input.zst"
}

client_zstd() {
    compress_input
    [[ $skipped ]] || load_with_parbcp "$input.zst"
}

# --test decodes everything, compares the frame's checksum, and writes nothing.
client_unzstd() {
    compress_input
    [[ $skipped ]] || timed zstd --quiet --decompress --test "$input.zst"
    counted=$good_rows
}

client_freebcp() {
    if [[ -d $input ]]; then
        skipped="takes one file per process"
    elif is quoted; then
        skipped="does not know quotes"
    elif is db2_dates; then
        skipped="does not read Db2 timestamps"
    else
        timed freebcp "$table" in "$input" -S testserver -U "$SQLCMDUSER" -P "$SQLCMDPASSWORD" -c \
            -t "$(described .delimiter)" -b 1000000 -A 16384 -h TABLOCK -m $((bad_rows + 1)) -e rejects
        counted=$(count_rows "$table")
    fi
}

# Counting each column's values makes DuckDB convert every one of them.
client_duckdb() {
    local files=$input options columns

    if ! installed duckdb; then
        skipped="not installed"
        return
    fi
    [[ -f $input ]] || files+="/*"
    columns=$(described '[.columns[] | .name + ": " + (.type | sub(".*char.*"; "varchar") | sub("^float"; "double")
                          | sub("datetime2.*"; "timestamp") | @sh)] | join(", ")')
    options="delim = '$(described .delimiter)', header = false, auto_detect = false, columns = {$columns}"
    if is quoted; then options+=", quote = '\"', escape = '\"'"; else options+=", quote = '', escape = ''"; fi
    if is db2_dates; then options+=", dateformat = '%Y%m%d', timestampformat = '%Y-%m-%d-%H.%M.%S.%f'"; fi
    ((bad_rows == 0)) || options+=", ignore_errors = true"

    timed duckdb -init /dev/null -batch -bail -csv -noheader -c "
        SET autoinstall_known_extensions = false; SET autoload_known_extensions = false; SET threads = 1;
        SELECT count(*), count(COLUMNS(*)) FROM read_csv('$files', $options)"
    counted=$(cut -d , -f 1 output)
}

# The script times the load itself, which leaves out starting PowerShell and compiling the reader.
client_sqlbulkcopy() {
    if ! installed pwsh; then
        skipped="PowerShell is not installed"
        return
    fi
    SSL_CERT_FILE=$ca_file timed pwsh -NoLogo -NoProfile -NonInteractive -File "$root/bench/sqlbulkcopy.ps1" \
        "$table" "$input" "$description"
    read -r cpu_ms wall_ms <output
    counted=$(count_rows "$table")
}

client_versions() {
    "$build/parbcp" --version | sed -n 1p
    tsql -C | sed -n 's/.*Version: freetds v/FreeTDS /p'
    if installed duckdb; then echo "DuckDB $(duckdb --version | cut -d ' ' -f 1)"; fi
    if installed pwsh; then echo "System.Data.SqlClient from $(pwsh -Version)"; fi
    echo "zstd $(zstd --quiet --version)"
}
