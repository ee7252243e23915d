# shellcheck shell=bash
# What the witnesses share. Each line of samples.txt is a type and values for it.
witness=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
source "$witness/../common.sh"

# Starts a recording test server, and gives each type a nullable table and a NOT NULL one. Each table's rows
# are in $scratch/rows/TABLE, and $scratch/tables has a line "TABLE|DECLARATION" for each.
prepare_samples() {
    local sample nullability table count=0 statements=

    "$root/tools/install-packages" build witness
    configure
    compile parbcp tds-testserver
    make_scratch
    start_server --record
    mkdir "$scratch/rows"
    while IFS='|' read -ra sample; do
        for nullability in NULL 'NOT NULL'; do
            table=sample_$((++count))
            statements+="CREATE TABLE $table (marker tinyint NOT NULL, sample ${sample[0]} $nullability); "
            printf '1|%s\n' "${sample[@]:1}" >"$scratch/rows/$table"
            [[ $nullability != NULL ]] || echo '1|' >>"$scratch/rows/$table"
            echo "$table|${sample[0]} $nullability" >>"$scratch/tables"
        done
    done <"$witness/samples.txt"
    sql "$statements"
    rm "$scratch"/server/*.tds
}

# keep_recordings CLIENT NAME
# Moves the recordings so far to $scratch/CLIENT/NAME-*.tds.
keep_recordings() {
    local recording

    mkdir -p "$scratch/$1"
    for recording in "$scratch"/server/*.tds; do
        mv "$recording" "$scratch/$1/$2-${recording##*/}"
    done
}

# Leaves the recordings in $scratch/parbcp.
send_with_parbcp() {
    local table

    while IFS='|' read -r table _; do
        "$build/parbcp" load "$table" "$scratch/rows/$table" --ca-file "$ca_file" --connections 1 --quiet \
            --field-terminator '|' --quote '"' --skip-lines 0 --error-file "$scratch/rejects" >"$scratch/summary" ||
            fail "$table: $(<"$scratch/summary")"
        keep_recordings parbcp "$table"
    done <"$scratch/tables"
}
